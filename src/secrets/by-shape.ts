import { matchesOf, type Range } from './ranges';

/** In escaped text, `\n` and `%20` end in a letter or digit that is not part of the next word. */
const WORD_START = String.raw`(?:(?<![A-Za-z\d\\%])|(?<=\\[nrt]|%[\dA-F]{2}|\\u[\da-f]{4})|(?<=\\)(?![nrtu]))`;

const PREFIXES = '(?:sk-|gh[pousr]_|github_pat_|xox[abprs]-|A[KS]IA|AIza|eyJ)';
/** The prefix stays in sight, to tell what kind of key it is. Finding it first, and then looking back, is faster. */
const KNOWN_PREFIX = new RegExp(String.raw`${PREFIXES}(?<=${WORD_START}${PREFIXES})([\w.-]{16}[\w.-]*)`, 'dg');
/** A prefix that says what follows, as in `glpat-…`, `whsec_…` and `rk_live_…`. */
const DESCRIPTIVE_PREFIX = /(?:pat|key|token|sec|secret|sk|_live|_test)[_-]([A-Za-z\d]{20}[\w-]*)/dg;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----([^]*?)(?:-----|$)/dg;
/** An RSA key of 8,192 bits takes about 6,400 characters. */
export const MAX_PRIVATE_KEY_LENGTH = 8192;
/** A letter after a backslash is an escape, and no part of the word. */
const LONG_WORD = /(?:^|[^\w+/\\-]|\\[\w+/-])([\w+/-]{32}[\w+/-]*)/dg;

/** Shorter runs are mostly ids, and longer ones are data, such as the signature of a thinking block. */
const KEY_LENGTH = { min: 32, max: 180 };
/** These often are the very value that broke the cache, so they have to stay readable. */
const ID_PREFIX = /^(?:(?:srv|mcp)?toolu|call|msg|req|resp|chatcmpl|gen-|sha\d)/;
const ID_NAME =
  /(?:(?:\b|_)id|Id|ID|hash|nonce|digest|checksum|cursor|etag|base64|sha\d{1,3}|h1)[\\"' ]{0,3}[:=,][\\"' ]{0,3}$/;
/**
 * How often a text has to switch between lower case, upper case and digits to count as random. Random keys do so at 44%
 * of their characters, and names in camel case at under 20%.
 */
const MIN_SWITCHES = 0.26;

function looksRandom(run: string): boolean {
  if (run.length < KEY_LENGTH.min || ID_PREFIX.test(run)) return false;
  const count = (pattern: RegExp): number => run.match(pattern)?.length ?? 0;
  // Hashes and UUIDs have one case.
  if (Math.min(count(/[a-z]/g), count(/[A-Z]/g)) < run.length / 7) return false;
  return count(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g) >= run.length * MIN_SWITCHES;
}

/** A slash may be part of a key, or divide a path that has a key for one of its steps. */
function randomParts(text: string, [start, end]: Range): Range[] {
  if (end - start > KEY_LENGTH.max || ID_NAME.test(text.slice(Math.max(0, start - 20), start))) return [];
  const run = text.slice(start, end);
  const isInUrl = run.startsWith('//') || (text[start - 1] === '.' && /^[a-z]{2,6}\//.test(run));
  if (!isInUrl && looksRandom(run)) return [[start, end]];
  return matchesOf(run, /([^/]+)/dg)
    .filter((step) => looksRandom(run.slice(...step)))
    .map(([from, to]) => [start + from, start + to]);
}

/** Finds credentials by their own look, with no name beside them. */
export function* secretsByShape(text: string): Generator<Range> {
  yield* matchesOf(text, KNOWN_PREFIX);
  for (const range of matchesOf(text, DESCRIPTIVE_PREFIX))
    if (/\d/.test(text.slice(range[0], range[0] + 20))) yield range;
  for (const [start, end] of matchesOf(text, PRIVATE_KEY)) {
    // Code and prose also mention the first line, with no key after it.
    const body = text.slice(start, Math.min(end, start + MAX_PRIVATE_KEY_LENGTH));
    if (/^(?:\s|\\{1,2}[nr]){0,40}(?:[\w+/-]{16}|Proc-Type|Version)/.test(body)) yield [start, start + body.length];
  }
  for (const range of matchesOf(text, LONG_WORD)) yield* randomParts(text, range);
}
