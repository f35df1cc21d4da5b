import type { FileFaultReason } from './faults';
import type { LineFile } from './line-file';

const END_BYTES = 4096;

/** Signs of a file that no line of JSON can be read from, as its first bytes spell in Latin-1. */
const ENCODINGS: [RegExp, FileFaultReason][] = [
  /* eslint-disable no-control-regex -- these are the bytes in question */
  [/^\x1f\x8b/, 'gzip'],
  [/^(\xff\xfe|\xfe\xff|[{[]\0.\0|\0[{[]\0)/s, 'utf-16'],
  /* eslint-enable no-control-regex */
];

/** Both ends count, since a log may start with a banner that only looks like one of these. */
const LAYOUTS: [RegExp, FileFaultReason][] = [
  [/^\[\s*[{\]].*\]$/s, 'array'],
  [/^\{\s*\n\s*".*\n\}$/s, 'pretty-printed'],
];

/** Why the file as a whole is not JSON Lines, if its ends show that. */
export function wrongKindOf(file: LineFile): FileFaultReason | undefined {
  const head = file.read(0, END_BYTES);
  const match = (signs: typeof LAYOUTS, text: string): FileFaultReason | undefined =>
    signs.find(([sign]) => sign.test(text))?.[1];
  const tail = file.read(Math.max(0, (file.stats?.size ?? 0) - END_BYTES), END_BYTES);
  const text = `${head.toString().trim()}${tail.toString().trimEnd()}`;
  if (text === '' && head.length < END_BYTES) return 'empty';
  return match(ENCODINGS, head.toString('latin1')) ?? match(LAYOUTS, text);
}
