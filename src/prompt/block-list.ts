import { pushAll } from '../util/maps';
import type { HashedBlock } from './block';
import { EMPTY_KEY, fold } from './fold';

const CHUNK = 32;

/** Blocks that are shared with other requests, with the key and the size of each start of them. */
interface Chunk {
  readonly blocks: HashedBlock[];
  readonly keys: number[];
  readonly sizes: number[];
}

/** A chunk in its place, after blocks with this key and size. */
interface Link {
  readonly chunk: Chunk;
  readonly key: number;
  readonly size: number;
}

/** A segment's blocks. Its links and its last chunk may run on past `length`, for a longer list that shares them. */
export class BlockList {
  constructor(
    readonly links: Link[] = [],
    readonly length = 0,
    readonly cut = false,
  ) {}

  /** Eight hex digits of the key of all its blocks. */
  get hash(): string {
    return (keyUpTo(this, this.length) >>> 0).toString(16).padStart(8, '0');
  }
}

/** Makes block lists, so that time and memory follow what is new in each request and not its whole length. */
export class BlockLists {
  private readonly chunksByFirstKey = new Map<number, Chunk>();

  /** The first `kept` blocks are known to be those of `earlier`. */
  of(blocks: readonly HashedBlock[], cut: boolean, earlier: BlockList | undefined, kept: number): BlockList {
    if (earlier?.length === kept && kept === blocks.length) return earlier;
    const links = earlier?.links.slice(0, Math.floor(kept / CHUNK)) ?? [];
    for (let start = links.length * CHUNK; start < blocks.length; start += CHUNK) {
      const known = earlier?.links[links.length];
      const chunk = this.chunkOf(blocks, start);
      const key = keyUpTo({ links }, start);
      links.push(
        known?.chunk === chunk && known.key === key ? known : { chunk, key, size: sizeUpTo({ links }, start) },
      );
    }
    // Every request keeps its list, so its memory counts. An array that grew by `push` reserves unused slots, and
    // `slice` makes a copy without them.
    const isShared = earlier?.links.length === links.length && links.every((link, at) => link === earlier.links[at]);
    return new BlockList(isShared ? earlier.links : links.slice(), blocks.length, cut);
  }

  /** A list with more blocks after it, in time that does not depend on its length. */
  append(list: BlockList, added: readonly HashedBlock[]): BlockList {
    let { links } = list;
    const firstLink = Math.floor(list.length / CHUNK);
    const blocks = [...(links[firstLink]?.chunk.blocks.slice(0, list.length % CHUNK) ?? []), ...added];
    for (let start = 0, index = firstLink; start < blocks.length; start += CHUNK, index++) {
      const chunk = this.chunkOf(blocks, start, links[index]?.chunk);
      if (chunk === links[index]?.chunk) continue;
      // Another list has gone on from here with other blocks.
      if (index < links.length) links = links.slice(0, index);
      links.push({ chunk, key: keyUpTo({ links }, index * CHUNK), size: sizeUpTo({ links }, index * CHUNK) });
    }
    return new BlockList(links, list.length + added.length, list.cut || added.some((block) => block.cut));
  }

  private chunkOf(blocks: readonly HashedBlock[], start: number, likely?: Chunk): Chunk {
    const length = Math.min(CHUNK, blocks.length - start);
    const firstKey = (blocks[start] as HashedBlock).key;
    const known = likely ?? this.chunksByFirstKey.get(firstKey);
    let same = 0;
    while (same < length && isSame(known?.blocks[same], blocks[start + same] as HashedBlock)) same++;
    if (known && same === length) return known;

    const chunk: Chunk = same === known?.blocks.length ? known : { blocks: [], keys: [], sizes: [] };
    for (let index = chunk.blocks.length; index < length; index++) {
      const block = blocks[start + index] as HashedBlock;
      chunk.blocks.push(block);
      chunk.keys.push(fold(chunk.keys.at(-1) ?? EMPTY_KEY, block.key));
      chunk.sizes.push((chunk.sizes.at(-1) ?? 0) + block.size);
    }
    this.chunksByFirstKey.set(firstKey, chunk);
    return chunk;
  }
}

function isSame(known: HashedBlock | undefined, block: HashedBlock): boolean {
  return known === block || (known?.key === block.key && known.cut === block.cut);
}

const linkOf = ({ links }: Pick<BlockList, 'links'>, index: number): Link => links[Math.floor(index / CHUNK)] as Link;

export function blockAt(list: BlockList, index: number): HashedBlock | undefined {
  return index >= 0 && index < list.length ? linkOf(list, index).chunk.blocks[index % CHUNK] : undefined;
}

/** Equal for lists whose first `count` blocks are. */
export function keyUpTo(list: Pick<BlockList, 'links'>, count: number): number {
  if (count === 0) return EMPTY_KEY;
  const { chunk, key } = linkOf(list, count - 1);
  return fold(key, chunk.keys[(count - 1) % CHUNK] as number);
}

export function sizeUpTo(list: Pick<BlockList, 'links'>, count: number): number {
  if (count === 0) return 0;
  const { chunk, size } = linkOf(list, count - 1);
  return size + (chunk.sizes[(count - 1) % CHUNK] as number);
}

export function blocksOf(list: BlockList): HashedBlock[] {
  const blocks: HashedBlock[] = [];
  for (const { chunk } of list.links) pushAll(blocks, chunk.blocks);
  blocks.length = list.length;
  return blocks;
}

/** How many blocks two lists have in common from their start. */
export function commonLength(a: BlockList, b: BlockList): number {
  const limit = Math.min(a.length, b.length);
  if (a.links === b.links) return limit;
  let index = 0;
  while (index < limit && linkOf(a, index).chunk === linkOf(b, index).chunk) index += CHUNK;
  while (index < limit && blockAt(a, index)?.key === blockAt(b, index)?.key) index++;
  return Math.min(index, limit);
}

export const keyOfAll = (list: BlockList): number => keyUpTo(list, list.length);

export const sizeOfAll = (list: BlockList): number => sizeUpTo(list, list.length);
