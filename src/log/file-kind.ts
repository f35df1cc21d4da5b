/** So much of a file's start tells its kind. */
export const HEAD_BYTES = 4096;

/** `spread` is one JSON array, pretty-printed records, or an envelope. */
export type FileKind = 'lines' | 'gzip' | 'zstd' | 'utf-16le' | 'utf-16be' | 'spread' | UnreadableKind;
/** A store is read only in its place, not from a pipe or a compressed file. */
export type UnreadableKind = 'empty' | 'archive' | 'store';

export function needsConversion(kind: FileKind): boolean {
  return kind === 'gzip' || kind === 'zstd' || kind === 'spread' || kind === 'utf-16le' || kind === 'utf-16be';
}

/** One document that holds a log's records in arrays, and may be too large to parse whole. */
export interface Envelope {
  /** Matches the start of the document. */
  start: RegExp;
  /** The name of those arrays. */
  field: string;
  isYaml?: boolean;
  /** The envelope says something of its records, so it is taken off only if the document is too large for a line. */
  isOnlyForSize?: boolean;
}

export function envelopeOf(head: Buffer, envelopes: readonly Envelope[]): Envelope | undefined {
  const text = head.toString('utf8', 0, HEAD_BYTES).trimStart();
  return envelopes.find(({ start }) => start.test(text));
}

/** As the first bytes spell in Latin-1. */
const SIGNS: [RegExp, FileKind][] = [
  /* eslint-disable no-control-regex -- these are the bytes in question */
  [/^\x1f\x8b/, 'gzip'],
  [/^(\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)/, 'zstd'],
  [/^SQLite format 3\0/, 'store'],
  [/^(PK\x03\x04|\xfd7zXZ|BZh\d1AY|7z\xbc\xaf|.{257}ustar[\0 ])/s, 'archive'],
  [/^(\xff\xfe|[{[]\0.\0)/s, 'utf-16le'],
  [/^(\xfe\xff|\0[{[]\0)/, 'utf-16be'],
  /* eslint-enable no-control-regex */
];

/** A log may start with a banner that only looks like one of these: `[{…}] ready`. */
const ARRAY = /^\[\s*(?:\]$|\{(?![^\n]*\] *\w[^\n"]*\n))/;
/** Without an indent, a record on the next line shows that the first was only cut short. */
const PRETTY_PRINTED = /^\{\s*\n(?:[ \t]+"|"(?![^\n]*\n\{"))/;

export function kindOf(head: Buffer, envelopes: readonly Envelope[] = []): FileKind {
  const bytes = head.toString('latin1', 0, HEAD_BYTES);
  const sign = SIGNS.find(([pattern]) => pattern.test(bytes));
  if (sign) return sign[1];
  const text = head.toString('utf8', 0, HEAD_BYTES).trim();
  if (text === '' && head.length < HEAD_BYTES) return 'empty';
  return ARRAY.test(text) || PRETTY_PRINTED.test(text) || envelopeOf(head, envelopes) ? 'spread' : 'lines';
}

export function unreadableKindOf(head: Buffer): UnreadableKind | undefined {
  const kind = kindOf(head);
  if (kind === 'lines' || kind === 'spread') return undefined;
  // One layer of packing has been taken off by now.
  return kind === 'empty' || kind === 'store' ? kind : 'archive';
}
