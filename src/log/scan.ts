import { LineFault, MAX_DEPTH } from './faults';

export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_ARRAY = 0x5b;
export const CLOSE_ARRAY = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
export const BACKSLASH = 0x5c;
export const NEWLINE = 0x0a;

export function isSpace(byte: number | undefined): boolean {
  return byte === 0x20 || byte === 0x09 || byte === 0x0d || byte === NEWLINE;
}

export function lengthOfByteOrderMark(bytes: Buffer): number {
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
}

// These functions only find where a value ends. Whether it is valid is left to JSON.parse.

export function skipSpace(bytes: Buffer, at: number): number {
  while (at < bytes.length && isSpace(bytes[at])) at++;
  return at;
}

/** Names and short values are cheaper to walk than to hand to a native search. */
const WALKED_BYTES = 48;

export function endOfString(bytes: Buffer, start: number): number {
  let at = start + 1;
  while (at < bytes.length) {
    for (const stop = Math.min(at + WALKED_BYTES, bytes.length); at < stop; at++) {
      if (bytes[at] === QUOTE) return at + 1;
      if (bytes[at] === BACKSLASH) at++;
    }
    const quote = bytes.indexOf(QUOTE, at);
    if (quote < 0) break;
    let backslashes = 0;
    while (bytes[quote - 1 - backslashes] === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
    at = quote + 1;
  }
  throw new LineFault('cut-off');
}

/** Where the array element at `start` ends, given that it sits inside `depth` containers. */
export function endOfElement(bytes: Buffer, start: number, depth: number): number {
  let open = 0;
  for (let at = start; at < bytes.length;) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      at = endOfString(bytes, at);
      if (open === 0) return at;
      continue;
    }
    if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      if (depth + ++open > MAX_DEPTH) throw new LineFault('too-deep');
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      if (open === 0) return at;
      if (--open === 0) return at + 1;
    } else if (byte === COMMA && open === 0) return at;
    at++;
  }
  throw new LineFault('cut-off');
}
