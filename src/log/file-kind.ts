import type { FileFaultReason } from './faults';
import type { LineFile } from './line-file';

const HEAD_BYTES = 4096;

/** Signs of a file that no line of JSON can be read from, as its first bytes spell in Latin-1. */
const ENCODINGS: [RegExp, FileFaultReason][] = [
  /* eslint-disable no-control-regex -- these are the bytes in question */
  [/^\x1f\x8b/, 'gzip'],
  [/^(\xff\xfe|\xfe\xff|[{[]\0.\0|\0[{[]\0)/s, 'utf-16'],
  /* eslint-enable no-control-regex */
];

const LAYOUTS: [RegExp, FileFaultReason][] = [
  [/^\[\s*[{\]]/, 'array'],
  [/^\{\s*\n\s*"/, 'pretty-printed'],
];

/** Why the file as a whole is not JSON Lines, if its start shows that. */
export function wrongKindOf(file: LineFile): FileFaultReason | undefined {
  const head = file.read(0, HEAD_BYTES);
  const match = (signs: typeof LAYOUTS, text: string): FileFaultReason | undefined =>
    signs.find(([sign]) => sign.test(text))?.[1];
  const text = head.toString().trim();
  if (text === '' && head.length < HEAD_BYTES) return 'empty';
  return match(ENCODINGS, head.toString('latin1')) ?? match(LAYOUTS, text);
}
