import { LRUCache } from 'lru-cache';
import type { Api } from '../apis/api';
import type { Segment, Ttl } from '../apis/terms';
import type { Json } from '../util/json';
import { type HashedBlock, type HashedItem, hashItem, type RecentCalls } from './block';
import { BlockList, BlockLists, sizeUpTo } from './block-list';

/** What a segment's items add up to. Each item's sums build on those of the item before it. */
export interface ItemSums {
  readonly blocks: number;
  readonly size: number;
  /** `end` counts blocks from the start of the segment. */
  readonly breakpoints: readonly { end: number; ttl: Ttl | undefined }[];
  readonly cut: boolean;
  readonly hasMedia: boolean;
  readonly hasCitations: boolean;
}

export interface SegmentOutline {
  readonly list: BlockList;
  readonly total: ItemSums;
  /** The sums of the first `count` items. Valid until the next segment is outlined. */
  sumsOf(count: number): ItemSums;
}

/** The latest segment of a conversation. Its next one is likely to differ only at the end. */
interface RecentSegment {
  items: readonly Json[];
  sums: ItemSums[];
  blocks: HashedBlock[];
  list: BlockList | undefined;
}

const NOTHING: ItemSums = { blocks: 0, size: 0, breakpoints: [], cut: false, hasMedia: false, hasCitations: false };
const noSegment = (): RecentSegment => ({ items: [], sums: [NOTHING], blocks: [], list: undefined });
const MAX_RECENT = 1024;
const MAX_RECENT_BYTES = 64 * 1024 * 1024;

/** Outlines one segment of each request. What the parser hands back again is not gone through again. */
export class SegmentOutliner {
  private readonly lists = new BlockLists();
  private readonly hashedItems = new WeakMap<object, HashedItem>();
  /** By conversation, or else by the key of the first block. */
  private readonly recentSegments = new LRUCache<number | string, RecentSegment>({
    max: MAX_RECENT,
    maxSize: MAX_RECENT_BYTES,
  });
  /** For a system prompt that is one string, which has no identity to go by. */
  private readonly hashedTexts = new LRUCache<string, HashedItem>({ max: 16, memoMethod: (text) => this.hash(text) });
  private readonly calls: RecentCalls = new LRUCache({ max: MAX_RECENT });

  constructor(
    private readonly segment: Segment,
    private readonly api: Api,
    private readonly masked: boolean,
  ) {}

  outline(items: readonly Json[], conversationId?: string): SegmentOutline {
    const recentKey = conversationId ?? this.firstKeyOf(items);
    const known = this.recentSegments.get(recentKey);
    const recent = known ?? noSegment();
    const { sums, blocks } = recent;

    let same = 0;
    while (same < items.length && items[same] === recent.items[same]) same++;
    let last = sums[same] as ItemSums;
    const sumsOf = (count: number): ItemSums => sums[count] ?? last;
    const isUnchanged = same === items.length && same === recent.items.length;
    if (isUnchanged && recent.list) return { list: recent.list, total: last, sumsOf };

    const keptBlocks = last.blocks;
    sums.length = same + 1;
    blocks.length = keptBlocks;
    for (let index = same; index < items.length; index++) {
      const hashed = this.hashedOnce(items[index] as Json);
      for (const block of hashed.blocks) blocks.push(block);
      sums.push((last = extended(last, hashed)));
    }

    const list = this.lists.of(blocks, last.cut, recent.list, keptBlocks);
    // Holding on to text costs time, so that is done only from a conversation's second request on.
    if (known) this.recentSegments.set(recentKey, { items, sums, blocks, list }, { size: last.size + 1 });
    else this.recentSegments.set(recentKey, noSegment(), { size: 1 });
    return { list, total: last, sumsOf };
  }

  /** For items that follow what the server holds. Its breakpoints were those of earlier requests, and do not count. */
  outlineAfter(
    held: { messages: BlockList; hasMedia: boolean; hasCitations: boolean } | undefined,
    items: readonly Json[],
  ): SegmentOutline {
    const { messages = new BlockList(), hasMedia = false, hasCitations = false } = held ?? {};
    const { length, cut } = messages;
    let last: ItemSums = {
      blocks: length,
      size: sizeUpTo(messages, length),
      breakpoints: [],
      cut,
      hasMedia,
      hasCitations,
    };
    const hashed = items.map((item) => this.hashedOnce(item));
    const sums = [last, ...hashed.map((item) => (last = extended(last, item)))];
    const list = this.lists.append(
      messages,
      hashed.flatMap((item) => item.blocks),
    );
    return { list, total: last, sumsOf: (count) => sums[count] ?? last };
  }

  private firstKeyOf(items: readonly Json[]): number {
    return items.length > 0 ? (this.hashedOnce(items[0] as Json).blocks[0]?.key ?? 0) : 0;
  }

  private hashedOnce(item: Json): HashedItem {
    if (typeof item === 'string') return this.hashedTexts.memo(item);
    if (typeof item !== 'object' || item === null) return this.hash(item);
    let hashed = this.hashedItems.get(item);
    if (!hashed) this.hashedItems.set(item, (hashed = this.hash(item)));
    return hashed;
  }

  private hash(item: Json): HashedItem {
    return hashItem(item, this.segment, this.api, this.masked, this.calls);
  }
}

function extended(sums: ItemSums, item: HashedItem): ItemSums {
  let { size, cut, breakpoints } = sums;
  for (const block of item.blocks) {
    size += block.size;
    cut ||= block.cut;
  }
  for (const { index, ttl } of item.breakpoints) breakpoints = [...breakpoints, { end: sums.blocks + index + 1, ttl }];
  return {
    blocks: sums.blocks + item.blocks.length,
    size,
    breakpoints,
    cut,
    hasMedia: sums.hasMedia || item.hasMedia,
    hasCitations: sums.hasCitations || item.hasCitations,
  };
}
