import { crc32 } from 'node:zlib';
import type { Json } from './json';
import { remembered } from './maps';

/** One or more array elements from an earlier line: their bytes, and what they parsed to. */
export interface KnownElements {
  /** Where its bytes are in the store. */
  readonly start: number;
  readonly length: number;
  readonly values: readonly Json[];
  /** How deep it sat. The depth limit was checked for that place only. */
  readonly depth: number;
  /** What has come after these elements in earlier lines, latest first. */
  followers: KnownElements[];
}

/** The large budget is only for logs whose conversations do not fit in the small one together. */
const BUDGET_BYTES = { small: 24 * 1024 * 1024, large: 128 * 1024 * 1024 };
/** The budget is too small when this part of it went to elements that had been forgotten. */
const MAX_RETURNED_PART = 0.25;
const OVERHEAD_BYTES = 400;
const MAX_FOLLOWERS = 6;
const SEEN_SLOTS = 1 << 18;

/** Array elements of earlier lines, found again by what they followed or by checksum. Bounded in size. */
export class ElementMemory {
  private byChecksum = new Map<number, KnownElements>();
  private firstElements = new Map<number, KnownElements[]>();
  /** Checksums of bytes that have come before. A new one may overwrite an older one. */
  private readonly seenChecksums = new Int32Array(SEEN_SLOTS);
  /** The same for bytes that have been kept, including those forgotten since. */
  private readonly keptChecksums = new Int32Array(SEEN_SLOTS);
  /** One buffer for all their bytes, used again after a trim: fresh memory is slow to get. */
  private store = Buffer.allocUnsafeSlow(BUDGET_BYTES.small);
  private stored = 0;
  /** With the objects around the bytes. */
  private size = 0;
  /** The part of `size` that had been kept before, and forgotten. */
  private returnedSize = 0;

  /** Forgetting all at once is cheap, and what is still in use comes back within a line or two. */
  trim(): void {
    const budget = this.store.length;
    if (this.size <= budget) return;
    if (budget < BUDGET_BYTES.large && this.returnedSize > budget * MAX_RETURNED_PART) return this.enlarge();
    this.byChecksum = new Map();
    this.firstElements = new Map();
    this.size = this.returnedSize = this.stored = 0;
  }

  private enlarge(): void {
    const larger = Buffer.allocUnsafeSlow(BUDGET_BYTES.large);
    this.store.copy(larger, 0, 0, this.stored);
    this.store = larger;
  }

  /** What the nth array of a line has started with so far. */
  firstElementsOf(arrayIndex: number): KnownElements[] {
    return remembered(this.firstElements, arrayIndex, () => []);
  }

  /**
   * The known elements with these bytes, or else what `parse` gives. Unless `likelyToRepeat`, new ones are
   * kept only when they come a second time, so that a log in which nothing repeats is never copied.
   */
  recall(bytes: Buffer, depth: number, likelyToRepeat: boolean, parse: () => Json[]): KnownElements | Json[] {
    const checksum = crc32(bytes) | 0;
    const known = this.byChecksum.get(checksum);
    if (known?.length === bytes.length && this.isAt(known, bytes, 0, depth)) return known;

    const values = parse();
    const slot = checksum & (SEEN_SLOTS - 1);
    const seenBefore = this.seenChecksums[slot] === checksum;
    this.seenChecksums[slot] = checksum;
    if (!seenBefore && !likelyToRepeat) return values;
    const size = bytes.length + OVERHEAD_BYTES;
    this.size += size;
    if (this.size > this.store.length) return values;

    if (this.keptChecksums[slot] === checksum) this.returnedSize += size;
    this.keptChecksums[slot] = checksum;
    this.store.set(bytes, this.stored);
    const added = { start: this.stored, length: bytes.length, values, depth, followers: [] };
    this.stored += bytes.length;
    this.byChecksum.set(checksum, added);
    return added;
  }

  /** The first of `candidates` whose bytes are at `at`. */
  matchAt(candidates: KnownElements[], line: Buffer, at: number, depth: number): KnownElements | undefined {
    for (const candidate of candidates) if (this.isAt(candidate, line, at, depth)) return candidate;
    return undefined;
  }

  private isAt({ start, length, depth: checked }: KnownElements, line: Buffer, at: number, depth: number): boolean {
    const end = at + length;
    return end <= line.length && checked >= depth && this.store.compare(line, at, end, start, start + length) === 0;
  }
}

export function addFollower(followers: KnownElements[], known: KnownElements): void {
  const index = followers.indexOf(known);
  if (index >= 0) followers.splice(index, 1);
  if (followers.unshift(known) > MAX_FOLLOWERS) followers.pop();
}
