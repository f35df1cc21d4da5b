import { LRUCache } from 'lru-cache';
import type { Json } from '../log/json';
import { type Block, type Digest, digest, type Ttl } from './block';
import { type BlockList, BlockLists } from './block-list';
import type { Dialect, Segment } from './dialect';

/** What a segment's items add up to. Each item's sums build on those of the item before it. */
export interface Sums {
  readonly blocks: number;
  readonly size: number;
  /** `end` counts blocks from the start of the segment. */
  readonly markers: readonly { end: number; ttl: Ttl | undefined }[];
  readonly cut: boolean;
  readonly hasMedia: boolean;
  readonly hasCitations: boolean;
}

export interface SegmentOutline {
  readonly list: BlockList;
  readonly total: Sums;
  /** The sums of the first `count` items. Valid until the next segment is outlined. */
  sumsOf(count: number): Sums;
}

/** The last segment that began with some item. The next one that does is likely to differ only at its end. */
interface Trail {
  items: readonly Json[];
  sums: Sums[];
  blocks: Block[];
  list: BlockList | undefined;
}

const NOTHING: Sums = { blocks: 0, size: 0, markers: [], cut: false, hasMedia: false, hasCitations: false };
const emptyTrail = (): Trail => ({ items: [], sums: [NOTHING], blocks: [], list: undefined });
const MAX_TRAILS = 256;
const MAX_TRAILED_BYTES = 16 * 1024 * 1024;

/** Outlines one segment of each request. What the parser hands back again is not gone through again. */
export class SegmentOutliner {
  private readonly lists = new BlockLists();
  private readonly digests = new WeakMap<object, Digest>();
  /** By the key of the first block. */
  private readonly trails = new LRUCache<number, Trail>({ max: MAX_TRAILS, maxSize: MAX_TRAILED_BYTES });
  /** For a system prompt that is one string, which has no identity to go by. */
  private readonly digestsOfTexts = new LRUCache<string, Digest>({ max: 16, memoMethod: (text) => this.digest(text) });

  constructor(
    private readonly segment: Segment,
    private readonly dialect: Dialect,
    private readonly redacted: boolean,
  ) {}

  outline(items: readonly Json[]): SegmentOutline {
    const first = items.length > 0 ? this.digestOf(items[0] as Json) : undefined;
    const firstKey = first?.blocks[0]?.key ?? 0;
    const known = this.trails.get(firstKey);
    const trail = known ?? emptyTrail();
    const { sums, blocks } = trail;

    let same = 0;
    // Unlike ===, this need not fetch the objects.
    while (same < items.length && Object.is(items[same], trail.items[same])) same++;
    let last = sums[same] as Sums;
    const keptBlocks = last.blocks;
    sums.length = same + 1;
    blocks.length = keptBlocks;
    for (let index = same; index < items.length; index++) {
      const digested = this.digestOf(items[index] as Json);
      for (const block of digested.blocks) blocks.push(block);
      sums.push((last = extended(last, digested)));
    }

    const list = this.lists.of(blocks, last.cut, trail.list, keptBlocks);
    // Holding on to text costs time, so the first sighting is only noted.
    if (known) this.trails.set(firstKey, { items, sums, blocks, list }, { size: last.size + 1 });
    else this.trails.set(firstKey, emptyTrail(), { size: 1 });
    return { list, total: last, sumsOf: (count) => sums[count] ?? last };
  }

  private digestOf(item: Json): Digest {
    if (typeof item === 'string') return this.digestsOfTexts.memo(item);
    if (typeof item !== 'object' || item === null) return this.digest(item);
    let digested = this.digests.get(item);
    if (!digested) this.digests.set(item, (digested = this.digest(item)));
    return digested;
  }

  private digest(item: Json): Digest {
    return digest(item, this.segment, this.dialect, this.redacted);
  }
}

function extended(sums: Sums, { blocks, markers, hasMedia, hasCitations }: Digest): Sums {
  return {
    blocks: sums.blocks + blocks.length,
    size: blocks.reduce((size, block) => size + block.size, sums.size),
    markers: markers.reduce((all, { index, ttl }) => [...all, { end: sums.blocks + index + 1, ttl }], sums.markers),
    cut: sums.cut || blocks.some((block) => block.cut),
    hasMedia: sums.hasMedia || hasMedia,
    hasCitations: sums.hasCitations || hasCitations,
  };
}
