import type { Segment } from '../apis/terms';
import type { HashedBlock } from '../prompt/block';
import { blockAt, type BlockList, commonLength, keyUpTo, sizeUpTo } from '../prompt/block-list';
import { keyOf } from '../prompt/fingerprint';
import { fold } from '../prompt/fold';
import { type CacheRules, segmentsUnder } from '../providers/cache-rules';
import type { Outline, OutlinedRequest } from '../providers/outlined-request';
import { remembered } from '../util/maps';
import type { Prefixes } from './cache';

// In this file a prompt is one list of blocks: its segments, in the order in which its host reads them. Lengths,
// indexes and ends count blocks in that list, and sizes are in bytes.

/** A segment as the cache sees it. */
export function cachedBlocksOf(outline: Outline, segment: Segment): BlockList {
  return segment === 'system' ? outline.cachedSystem : outline[segment];
}

const firstOf = (outline: Outline): BlockList => (outline.systemComesFirst ? outline.cachedSystem : outline.tools);
const secondOf = (outline: Outline): BlockList => (outline.systemComesFirst ? outline.tools : outline.cachedSystem);

/** The number of blocks before a segment. */
export function startOf(outline: Outline, segment: Segment): number {
  if (segment === 'messages') return headLength(outline);
  return segment === segmentsUnder(outline)[0] ? 0 : firstOf(outline).length;
}

/** The size of a field that the host puts behind the messages. No other size in this file includes it. */
export function neverCachedSize({ system, cachedSystem }: Outline): number {
  return Math.max(0, sizeUpTo(system, system.length) - sizeUpTo(cachedSystem, cachedSystem.length));
}

/** The length of a prompt's head, which is its tools and its system prompt. */
export function headLength({ tools, system }: Outline): number {
  return tools.length + system.length;
}

export function wholeLength(outline: Outline): number {
  return headLength(outline) + outline.messages.length;
}

function blockOf(outline: Outline, index: number): HashedBlock | undefined {
  const first = firstOf(outline);
  return (
    blockAt(first, index) ??
    blockAt(secondOf(outline), index - first.length) ??
    blockAt(outline.messages, index - headLength(outline))
  );
}

/** The size of the blocks from index `from` up to, but not including, `to`. */
export function sizeBetween(outline: Outline, from: number, to: number): number {
  return Math.max(0, sizeBefore(outline, to) - sizeBefore(outline, from));
}

function sizeBefore(outline: Outline, end: number): number {
  const first = firstOf(outline);
  const second = secondOf(outline);
  const inFirst = Math.min(end, first.length);
  const inSecond = Math.min(end - inFirst, second.length);
  const inMessages = Math.min(end - inFirst - inSecond, outline.messages.length);
  return sizeUpTo(first, inFirst) + sizeUpTo(second, inSecond) + sizeUpTo(outline.messages, inMessages);
}

/** The number of blocks that a request asks to have cached. */
export function cachedLength(outline: Outline): number {
  return outline.entryEnds.at(-1)?.end ?? 0;
}

/** The length of the longest entry of a prompt that lies within its first `limit` blocks, or 0. */
export function entryEndWithin(outline: Outline, limit: number): number {
  return outline.entryEnds.findLast(({ end }) => end <= limit)?.end ?? 0;
}

/** How much of a cached prompt can be read by a later one that shares its first `shared` blocks. */
export function readableLength(outline: Outline, rules: CacheRules, shared: number): number {
  return rules.readsAnyPrefix ? shared : entryEndWithin(outline, shared);
}

/** The number of blocks that two prompts have in common from the start. */
export function sharedLength(a: Outline, b: Outline): number {
  let shared = 0;
  for (const segment of segmentsUnder(a)) {
    if (segment === 'messages' && a.settingsKey !== b.settingsKey) break;
    const common = commonLength(cachedBlocksOf(a, segment), cachedBlocksOf(b, segment));
    shared += common;
    if (common < Math.max(a[segment].length, b[segment].length)) break;
  }
  return shared;
}

/** A breakpoint looks back by positions. Each block is one, but a run of tool calls or of tool results is only one. */
export function startsPosition(block: Pick<HashedBlock, 'kind'> | undefined, before: typeof block): boolean {
  return (block?.kind !== 'tool-call' && block?.kind !== 'tool-result') || before?.kind !== block.kind;
}

const startsPositionAt = (outline: Outline, index: number): boolean =>
  startsPosition(blockOf(outline, index), blockOf(outline, index - 1));

export function positionsBetween(outline: Outline, from: number, to: number): number {
  let positions = 0;
  for (let index = from; index < to; index++) if (startsPositionAt(outline, index)) positions++;
  return positions;
}

const keysByName = new Map<string, number>();

/** A prompt as the cache sees it, with a place after each block. */
export function prefixesOf(outline: Outline, model: string | undefined): Prefixes {
  return {
    entryEnds: outline.entryEnds,
    keyAt: prefixKeys(outline, model),
    positionsAt: (end) => Number(startsPositionAt(outline, end - 1)),
  };
}

export function keyOfName(name = ''): number {
  return remembered(keysByName, name, () => keyOf(name));
}

/** Returns a function that gives the cache's key for the prompt's first `end` blocks. */
function prefixKeys(outline: Outline, model = ''): (end: number) => number {
  const { messages, settingsKey = 0 } = outline;
  const first = firstOf(outline);
  const second = secondOf(outline);
  const beforeFirst = keyOfName(model);
  const beforeSecond = fold(beforeFirst, keyUpTo(first, first.length));
  const beforeMessages = fold(fold(beforeSecond, keyUpTo(second, second.length)), settingsKey);
  const head = headLength(outline);
  return (end) => {
    if (end > head) return fold(beforeMessages, keyUpTo(messages, end - head));
    return end > first.length
      ? fold(beforeSecond, keyUpTo(second, end - first.length))
      : fold(beforeFirst, keyUpTo(first, end));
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

/**
 * Identifies a request's prompt. A diff tab stores it, to notice if the log has been replaced and that line now holds
 * another.
 */
export function stampOf({ outline }: OutlinedRequest): string {
  return outline ? outline.tools.hash + outline.system.hash + outline.messages.hash : '';
}
