import { withoutSecrets } from './secrets';

/** Numbers, times, hashes and single short words. They are most of the texts in a report, and hold no credential. */
const PLAINLY_HARMLESS = /^(?:\w{0,19}|[\da-fTZ :.-]*)$/;

/**
 * Masks every text in data that is about to leave: a report, an answer to the editor, or what the overview stores.
 * The code before it needs to mask only a text that it cuts, since the piece of a key is no longer recognised.
 *
 * `ownPaths` are files that the user chose or that were found on disk. They stay whole, so that they can be opened.
 * The data is not changed: the parts that hold a credential are copied.
 */
export function masked<T>(data: T, ownPaths?: ReadonlySet<string>): T {
  if (typeof data === 'string')
    return PLAINLY_HARMLESS.test(data) || ownPaths?.has(data) ? data : (withoutSecrets(data) as T);
  if (typeof data !== 'object' || data === null) return data;
  if (data instanceof Map) return new Map(masked([...data], ownPaths)) as T;
  if (data instanceof Set) return new Set(masked([...data], ownPaths)) as T;
  let result = data;
  for (const key of Object.keys(data) as (keyof T)[]) {
    const value = masked(data[key], ownPaths);
    if (Object.is(value, data[key])) continue;
    if (result === data) result = Object.assign(Array.isArray(data) ? [] : {}, data);
    (result as T)[key] = value;
  }
  return result;
}
