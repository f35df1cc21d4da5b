import type { Json } from '../../util/json';
import { pushAll } from '../../util/maps';

/** What is written in the place of one element of a list. */
export interface Written {
  readonly values: readonly Json[];
  /** The index of that element. Undefined if the logged list has none. */
  readonly index: number | undefined;
}

/**
 * The written elements, with the logged ones that are no block, such as a deferred tool. Those at either end of the list
 * stay there, and the others stay in front of the block that they preceded. If that block is gone, they go to the end
 * of the list, or with `leavesWithBlock` are left out too.
 */
export function refilled(
  logged: readonly Json[],
  roleAt: (index: number) => 'block' | 'kept' | 'dropped',
  written: readonly Written[],
  leavesWithBlock = false,
): Json[] {
  const before = new Map<number | undefined, Json[]>();
  let list: Json[] | undefined;
  let waiting: Json[] = [];
  for (const [index, element] of logged.entries()) {
    const role = roleAt(index);
    if (role === 'kept') waiting.push(element);
    if (role !== 'block') continue;
    if (list) before.set(index, waiting);
    list ??= waiting;
    waiting = [];
  }
  if (!list) [list, waiting] = [waiting, []];

  for (const { values, index } of written) {
    pushAll(list, before.get(index) ?? []);
    before.delete(index);
    pushAll(list, values);
  }
  return [...list, ...(leavesWithBlock ? [] : [...before.values()].flat()), ...waiting];
}
