import { hash } from 'node:crypto';
import type { Block } from './block';

const CHUNK = 32;

/** A segment's blocks, in chunks that are shared with other requests. The last may run on past `length`. */
export interface BlockList {
  readonly chunks: readonly (readonly Block[])[];
  readonly length: number;
  /** Eight hex digits of the MD5 of the blocks' keys. */
  readonly hash: string;
  readonly cut: boolean;
}

/** The blocks' keys come apart from them, since fetching each from its block is slow. */
interface Filling {
  blocks: readonly Block[];
  keys: readonly number[];
  cut: boolean;
}

/** Makes block lists, so that memory follows what is new in each request and not its whole length. */
export class BlockLists {
  private readonly chunksByFirstKey = new Map<number, Block[]>();

  /** The first `kept` blocks are known to be those of `earlier`. */
  of({ blocks, keys, cut }: Filling, earlier: BlockList | undefined, kept: number): BlockList {
    if (earlier?.length === kept && kept === blocks.length) return earlier;
    const chunks = earlier?.chunks.slice(0, Math.floor(kept / CHUNK)) ?? [];
    while (chunks.length * CHUNK < blocks.length) chunks.push(this.chunkOf(blocks, chunks.length * CHUNK));
    // A copy has no room to spare, which counts when every request keeps one.
    return {
      chunks: chunks.slice(),
      length: blocks.length,
      hash: hash('md5', new Float64Array(keys)).slice(0, 8),
      cut,
    };
  }

  private chunkOf(blocks: readonly Block[], start: number): Block[] {
    const length = Math.min(CHUNK, blocks.length - start);
    const firstKey = (blocks[start] as Block).key;
    const known = this.chunksByFirstKey.get(firstKey) ?? [];
    let same = 0;
    while (same < length && isSame(known[same], blocks[start + same] as Block)) same++;
    if (same === length) return known;

    const chunk = same === known.length ? known : known.slice(0, same);
    for (let index = same; index < length; index++) chunk.push(blocks[start + index] as Block);
    this.chunksByFirstKey.set(firstKey, chunk);
    return chunk;
  }
}

function isSame(known: Block | undefined, block: Block): boolean {
  return known === block || (known?.key === block.key && known.cut === block.cut);
}

export function blockAt(list: BlockList, index: number): Block | undefined {
  return index < list.length ? list.chunks[Math.floor(index / CHUNK)]?.[index % CHUNK] : undefined;
}

export function blocksOf(...lists: BlockList[]): Block[] {
  const blocks = new Array<Block>(lists.reduce((sum, list) => sum + list.length, 0));
  let next = 0;
  for (const { chunks, length } of lists) {
    const end = next + length;
    for (const chunk of chunks) {
      for (let index = 0; index < chunk.length && next < end; index++) blocks[next++] = chunk[index] as Block;
    }
  }
  return blocks;
}

/** How many blocks two lists have in common from their start. */
export function commonLength(a: BlockList, b: BlockList): number {
  const limit = Math.min(a.length, b.length);
  let index = 0;
  while (index < limit && a.chunks[index / CHUNK] === b.chunks[index / CHUNK]) index += CHUNK;
  while (index < limit && blockAt(a, index)?.key === blockAt(b, index)?.key) index++;
  return Math.min(index, limit);
}

export function sizeOf(blocks: readonly Block[], from = 0, to = blocks.length): number {
  let size = 0;
  for (let index = from; index < to; index++) size += blocks[index]?.size ?? 0;
  return size;
}
