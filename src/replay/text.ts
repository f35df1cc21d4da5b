import { keyOf } from '../prompt/fingerprint';
import { EMPTY_KEY, fold } from '../prompt/fold';
import { pushAll } from '../util/maps';
import { LINE } from '../util/text';
import { type Block, type Line, OWN, sizeOf } from './draft';

/** The bytes that a text block has beside its text. */
const ENVELOPE_SIZE = 25;
/** A longer text is past a million tokens. It is taken in passages, since its lines would take many times its size. */
const MAX_LENGTH_BY_LINE = 8 * 1024 * 1024;
const PASSAGE = { usualLines: 1024, maxLength: 256 * 1024 };
const REPLY_KEY = keyOf('assistant');

/** Runs of lines, in the form of matches. A line's own text decides whether it ends one, so an edit shifts no others. */
function passagesIn(text: string): { 0: string; index: number }[] {
  const passages: { 0: string; index: number }[] = [];
  let [start, end]: [number | undefined, number] = [undefined, 0];
  for (const { 0: line, index } of text.matchAll(LINE)) {
    [start, end] = [start ?? index, index + line.length];
    if (keyOf(line) % PASSAGE.usualLines !== 0 && end - start < PASSAGE.maxLength) continue;
    passages.push({ 0: text.slice(start, end), index: start });
    start = undefined;
  }
  return start === undefined ? passages : [...passages, { 0: text.slice(start, end), index: start }];
}

/**
 * Empty lines at the very start belong to the first line, so that the lines hold the whole text. `similar` are the lines
 * of a text that is likely to be nearly the same, which need not be hashed or kept again.
 */
export function linesIn(text: string, level = OWN, similar: readonly Line[] = []): Line[] {
  const found = text.length > MAX_LENGTH_BY_LINE ? passagesIn(text) : [...text.matchAll(LINE)];
  return found.map(({ 0: line, index }, nth) => {
    const own = nth === 0 ? text.slice(0, index) + line : line;
    const [known, gap] = [similar[nth], text.slice(index + line.length, found[nth + 1]?.index)];
    if (known?.text === own && known.gap === gap) return known;
    const key = keyOf(own);
    return { text: own, gap, key, id: key, size: Buffer.byteLength(own) + gap.length, level, isFixedByItself: false };
  });
}

/** Goes on from the key of all that comes before the line. */
export const keyAfter = (before: number, { key, gap }: Line): number => fold(before, key + gap.length);

/** Equal for equal texts, whether they were logged or put together by a change. */
export function keyOfLines(lines: readonly Line[], assistant: boolean): number {
  return lines.reduce(keyAfter, assistant ? REPLY_KEY : EMPTY_KEY);
}

/** A block with another text in the place of this one. */
export function withLines(block: Block, lines: readonly Line[]): Block {
  const [key, size] = [keyOfLines(lines, block.assistant), sizeOf(lines) + ENVELOPE_SIZE];
  return { ...block, lines, key, size, isRewritten: true };
}

/** A block of text that takes the place of no logged one. */
export function addedText(lines: readonly Line[]): Block {
  return withLines({ key: 0, size: 0, kind: 'other', assistant: false, origin: undefined }, lines);
}

export function withGap(line: Line, gap: string): Line {
  return gap === line.gap ? line : { ...line, gap, size: line.size - line.gap.length + gap.length };
}

/** Puts runs of lines one after another, each on a line of its own, with no line break at the end. */
export function joined(runs: readonly (readonly Line[])[]): Line[] {
  const lines: Line[] = [];
  for (const [index, run] of runs.entries()) {
    pushAll(lines, run);
    const last = lines.pop() as Line;
    lines.push(withGap(last, index === runs.length - 1 ? '' : last.gap || '\n'));
  }
  return lines;
}

/**
 * Cuts a block before each of these lines. The last part keeps its breakpoint. The line breaks at a cut go to the part
 * after it, so that a part is the same whether or not anything follows it.
 */
export function splitBefore(block: Block, indexes: readonly number[]): Block[] {
  const { lines = [] } = block;
  const cuts = indexes.filter((index) => index > 0 && index < lines.length);
  if (cuts.length === 0) return [block];
  return [0, ...cuts].map((start, nth) => {
    const part = lines.slice(start, cuts[nth]);
    const [first, lead = ''] = [part[0] as Line, lines[start - 1]?.gap];
    part[0] = { ...first, text: lead + first.text, size: first.size + lead.length };
    if (nth === cuts.length) return withLines(block, part);
    return withLines({ ...block, mark: undefined }, part.with(-1, withGap(part.at(-1) as Line, '')));
  });
}

/** A run of lines with one level, or a whole block that has no text. */
export interface Run {
  readonly block: Block;
  readonly lines: readonly Line[] | undefined;
  /** The index of the line after it. */
  readonly end: number;
  readonly level: number;
  readonly size: number;
}

export function runsOf(block: Block): Run[] {
  const { lines, level = OWN, size } = block;
  if (!lines || block.kind !== 'other') return [{ block, lines: undefined, end: Infinity, level, size }];
  const runs: Run[] = [];
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    const own = (lines[start] as Line).level;
    while (lines[end]?.level === own) end++;
    const run = lines.slice(start, end);
    runs.push({ block, lines: run, end, level: own, size: sizeOf(run) });
  }
  return runs;
}
