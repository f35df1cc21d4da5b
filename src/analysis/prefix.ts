import { remembered } from '../log/maps';
import type { Block } from '../prompt/block';
import { blocksOf, commonLength } from '../prompt/block-list';
import { SEGMENTS } from '../prompt/dialect';
import { keyOf } from '../prompt/fingerprint';
import type { Outline } from '../prompt/outline';
import { PrefixHash } from './prefix-hash';

/** A breakpoint looks back this many positions, itself included. */
export const LOOKBACK = 20;

export function allBlocksOf({ tools, system, messages }: Outline): Block[] {
  return blocksOf(tools, system, messages);
}

/** The number of blocks before the messages. */
export function headLength({ tools, system }: Outline): number {
  return tools.length + system.length;
}

/** The number of blocks that a request asks to have cached. */
export function cachedLength(outline: Outline): number {
  return outline.breakpoints.at(-1)?.end ?? 0;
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
function startsPosition(blocks: readonly Block[], index: number): boolean {
  const kind = blocks[index]?.kind;
  return (kind !== 'tool_use' && kind !== 'tool_result') || blocks[index - 1]?.kind !== kind;
}

export function positionsBetween(blocks: readonly Block[], from: number, to: number): number {
  let positions = 0;
  for (let index = from; index < to; index++) if (startsPosition(blocks, index)) positions++;
  return positions;
}

const modelKeys = new Map<string, number>();

/** One prompt's prefixes, each named by its length in blocks. */
export class Prefixes {
  readonly blocks: Block[];
  private readonly keys: number[];
  private readonly sizes: number[];

  constructor(
    private readonly outline: Outline,
    model = '',
  ) {
    this.blocks = allBlocksOf(outline);
    this.keys = new Array<number>(this.blocks.length + 1);
    this.sizes = new Array<number>(this.blocks.length + 1);
    const hash = new PrefixHash();
    hash.add(remembered(modelKeys, model, () => keyOf(model)));
    const firstMessage = headLength(outline);
    for (let index = 0, size = 0; index < this.blocks.length; index++) {
      const block = this.blocks[index] as Block;
      if (index === firstMessage) hash.add(outline.settingsKey ?? 0);
      hash.add(block.key);
      this.keys[index + 1] = hash.value();
      this.sizes[index + 1] = size += block.size;
    }
  }

  keyAt(end: number): number {
    return this.keys[end] ?? 0;
  }

  sizeAt(end: number): number {
    return this.sizes[end] ?? 0;
  }

  /** The longest prefix that a breakpoint can reach and that `accept` takes, or 0. */
  longestInReach(accept: (end: number) => boolean): number {
    const reach = this.outline.rules.automatic ? Infinity : LOOKBACK;
    for (const breakpoint of this.outline.breakpoints.toReversed()) {
      for (let end = breakpoint.end, positions = 0; end > 0 && positions < reach; end--) {
        if (accept(end)) return end;
        if (startsPosition(this.blocks, end - 1)) positions++;
      }
    }
    return 0;
  }
}
