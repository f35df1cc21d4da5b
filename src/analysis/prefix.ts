import { SEGMENTS } from '../apis/terms';
import { remembered } from '../log/maps';
import type { HashedBlock } from '../prompt/block';
import { blockAt, commonLength, keyUpTo, sizeUpTo } from '../prompt/block-list';
import { keyOf } from '../prompt/fingerprint';
import { fold } from '../prompt/fold';
import type { Outline } from '../providers/outlined-request';

/** The number of blocks before the messages. */
export function headLength({ tools, system }: Outline): number {
  return tools.length + system.length;
}

export function wholeLength(outline: Outline): number {
  return headLength(outline) + outline.messages.length;
}

/** A block by its index through all segments. */
function blockOf({ tools, system, messages }: Outline, index: number): HashedBlock | undefined {
  return (
    blockAt(tools, index) ??
    blockAt(system, index - tools.length) ??
    blockAt(messages, index - tools.length - system.length)
  );
}

/** The size of the blocks from `from` up to `to`, counted through all segments. */
export function sizeBetween(outline: Outline, from: number, to: number): number {
  return Math.max(0, sizeBefore(outline, to) - sizeBefore(outline, from));
}

function sizeBefore(outline: Outline, end: number): number {
  let size = 0;
  for (const segment of SEGMENTS) {
    const count = Math.min(end, outline[segment].length);
    size += sizeUpTo(outline[segment], count);
    end -= count;
  }
  return size;
}

/** The number of blocks that a request asks to have cached. */
export function cachedLength(outline: Outline): number {
  return outline.entryEnds.at(-1)?.end ?? 0;
}

/** The number of blocks, through all segments, that two prompts have in common from the start. */
export function sharedLength(a: Outline, b: Outline): number {
  let shared = 0;
  for (const segment of SEGMENTS) {
    if (segment === 'messages' && a.settingsKey !== b.settingsKey) break;
    const common = commonLength(a[segment], b[segment]);
    shared += common;
    if (common < Math.max(a[segment].length, b[segment].length)) break;
  }
  return shared;
}

/** Adjacent tool calls, or tool results, are one position. */
function startsPosition(outline: Outline, index: number): boolean {
  const kind = blockOf(outline, index)?.kind;
  return (kind !== 'tool-call' && kind !== 'tool-result') || blockOf(outline, index - 1)?.kind !== kind;
}

export function positionsBetween(outline: Outline, from: number, to: number): number {
  let positions = 0;
  for (let index = from; index < to; index++) if (startsPosition(outline, index)) positions++;
  return positions;
}

/** The longest prefix that a breakpoint can reach and that `accept` takes, or 0. */
export function longestInReach(outline: Outline, lookback: number, accept: (end: number) => boolean): number {
  for (const breakpoint of outline.entryEnds.toReversed()) {
    for (let end = breakpoint.end, positions = 0; end > 0 && positions < lookback; end--) {
      if (accept(end)) return end;
      if (startsPosition(outline, end - 1)) positions++;
    }
  }
  return 0;
}

const modelKeys = new Map<string, number>();

/** Gives the cache's key for a prompt's prefix of any length. */
export function prefixKeys({ tools, system, messages, settingsKey = 0 }: Outline, model = ''): (end: number) => number {
  const beforeTools = remembered(modelKeys, model, () => keyOf(model));
  const beforeSystem = fold(beforeTools, keyUpTo(tools, tools.length));
  const beforeMessages = fold(fold(beforeSystem, keyUpTo(system, system.length)), settingsKey);
  const head = tools.length + system.length;
  return (end) => {
    if (end > head) return fold(beforeMessages, keyUpTo(messages, end - head));
    return end > tools.length
      ? fold(beforeSystem, keyUpTo(system, end - tools.length))
      : fold(beforeTools, keyUpTo(tools, end));
  };
}

/** The greatest number of blocks, from the start, that fit in this size. */
export function blocksWithin(outline: Outline, size: number): number {
  let [low, high] = [0, wholeLength(outline)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (sizeBefore(outline, middle) <= size) low = middle;
    else high = middle - 1;
  }
  return low;
}
