import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { Json } from '../util/json';
import { remembered } from '../util/maps';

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
  /** A later line has had these bytes again. */
  hasRepeated: boolean;
}

/** The large budget is only for logs whose conversations do not fit in the small one together. */
const BUDGET_BYTES = { small: 24 * 1024 * 1024, large: 128 * 1024 * 1024 };
/** The budget is too small when this part of it went to elements that had been forgotten. */
const MAX_RETURNED_PART = 0.25;
/** Keeping new elements is worth its time while this part of the budget is used again. */
const MIN_REPEATED_PART = 0.05;
/** The objects around an element's bytes, here and in later stages. */
const OVERHEAD_BYTES = 800;
const MAX_FOLLOWERS = 6;
const SEEN_SLOTS = 1 << 18;
/** Parsing an element takes several times its size, so a huge one is not parsed again each time that it is compared. */
const HUGE = { bytes: 8 * 1024 * 1024, kept: 3 };

/** Array elements of earlier lines, found again by what they followed or by checksum. Bounded in size. */
export class ElementMemory {
  /** The latest long strings outside arrays that have repeated, such as a system prompt. */
  longStrings: KnownElements[] = [];
  private byChecksum = new Map<number, KnownElements>();
  /** Their bytes would fill the store, so these are known by a hash. */
  private readonly huge = new LRUCache<string, Json[], () => Json[]>({
    max: HUGE.kept,
    memoMethod: (_hash, _stale, { context: parse }) => parse(),
  });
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
  /** The part of `size` that has repeated. */
  private repeatedSize = 0;
  /** False in a log in which next to nothing repeats. It is then not copied in vain. */
  private isWorthKeeping = true;

  /** Forgetting all at once is cheap, and what is still in use comes back within a line or two. */
  trim(): void {
    const budget = this.store.length;
    if (this.size <= budget) return;
    if (budget < BUDGET_BYTES.large && this.returnedSize > budget * MAX_RETURNED_PART) return this.enlarge();
    this.isWorthKeeping = this.repeatedSize > budget * MIN_REPEATED_PART;
    this.byChecksum = new Map();
    this.firstElements = new Map();
    this.longStrings = [];
    this.size = this.returnedSize = this.repeatedSize = this.stored = 0;
  }

  forgetHuge(): void {
    this.huge.clear();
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
   * kept only when they come a second time.
   */
  recall(bytes: Buffer, depth: number, likelyToRepeat: boolean, parse: () => Json[]): KnownElements | Json[] {
    if (bytes.length >= HUGE.bytes) return this.huge.memo(hash('sha1', bytes), { context: parse });
    const checksum = crc32(bytes) | 0;
    const known = this.byChecksum.get(checksum);
    if (known?.length === bytes.length && this.isAt(known, bytes, 0, depth)) return known;

    const values = parse();
    const slot = checksum & (SEEN_SLOTS - 1);
    const seenBefore = this.seenChecksums[slot] === checksum;
    this.seenChecksums[slot] = checksum;
    if (!seenBefore && !(likelyToRepeat && this.isWorthKeeping)) return values;
    const size = bytes.length + OVERHEAD_BYTES;
    this.size += size;
    if (this.size > this.store.length) return values;

    if (this.keptChecksums[slot] === checksum) this.returnedSize += size;
    this.keptChecksums[slot] = checksum;
    this.store.set(bytes, this.stored);
    const added = { start: this.stored, length: bytes.length, values, depth, followers: [], hasRepeated: false };
    this.stored += bytes.length;
    this.byChecksum.set(checksum, added);
    return added;
  }

  /** The first of `candidates` whose bytes are at `at`. */
  matchAt(candidates: KnownElements[], line: Buffer, at: number, depth: number): KnownElements | undefined {
    for (const candidate of candidates) if (this.isAt(candidate, line, at, depth)) return candidate;
    return undefined;
  }

  private isAt(known: KnownElements, line: Buffer, at: number, depth: number): boolean {
    const { start, length } = known;
    const end = at + length;
    // Checking the last byte first is cheap, and saves a full comparison where it differs.
    if (end > line.length || known.depth < depth || line[end - 1] !== this.store[start + length - 1]) return false;
    if (this.store.compare(line, at, end, start, start + length) !== 0) return false;
    if (!known.hasRepeated) this.repeatedSize += length + OVERHEAD_BYTES;
    return (known.hasRepeated = true);
  }
}

export function addFollower(followers: KnownElements[], known: KnownElements): void {
  const index = followers.indexOf(known);
  if (index >= 0) followers.splice(index, 1);
  if (followers.unshift(known) > MAX_FOLLOWERS) followers.pop();
}
