import { crc32 } from 'node:zlib';
import type { Json } from './json';
import { remembered } from './maps';

/** A stretch of a line, with the array elements that it parsed to. */
export interface Stretch {
  /** Where its bytes are in the store. */
  readonly start: number;
  readonly length: number;
  readonly values: readonly Json[];
  /** How deep it sat. The depth limit was checked for that place only. */
  readonly depth: number;
  /** The stretches that have come after this one, latest first. */
  followers: Stretch[];
}

const BUDGET_BYTES = 24 * 1024 * 1024;
const OVERHEAD_BYTES = 400;
const MAX_FOLLOWERS = 6;
const SIGHTING_SLOTS = 1 << 18;

/** Stretches of earlier lines, found again by what they followed or by checksum. Bounded in size. */
export class ElementMemory {
  private byChecksum = new Map<number, Stretch>();
  private openings = new Map<number, Stretch[]>();
  private readonly sightings = new Int32Array(SIGHTING_SLOTS);
  /** One buffer for all stretches, used again after a trim: fresh memory is slow to get. */
  private readonly store = Buffer.allocUnsafeSlow(BUDGET_BYTES);
  private stored = 0;
  /** With the objects around the bytes. */
  private size = 0;

  /** Forgetting all at once is cheap, and what is still in use comes back within a line or two. */
  trim(): void {
    if (this.size <= BUDGET_BYTES) return;
    this.byChecksum = new Map();
    this.openings = new Map();
    this.size = this.stored = 0;
  }

  /** The stretches that have opened the nth array of a line. */
  openingsOf(place: number): Stretch[] {
    return remembered(this.openings, place, () => []);
  }

  /**
   * The known stretch with these bytes, or a new one. Unless `likelyToRepeat`, a new one is kept only
   * from its second sighting, so that a log in which nothing repeats is never copied.
   */
  recall(bytes: Buffer, depth: number, likelyToRepeat: boolean, parse: () => Json[]): Stretch | Json[] {
    const checksum = crc32(bytes) | 0;
    const known = this.byChecksum.get(checksum);
    if (known?.length === bytes.length && this.standsAt(known, bytes, 0, depth)) return known;

    const values = parse();
    const slot = checksum & (SIGHTING_SLOTS - 1);
    const seenBefore = this.sightings[slot] === checksum;
    this.sightings[slot] = checksum;
    if (!seenBefore && !likelyToRepeat) return values;
    this.size += bytes.length + OVERHEAD_BYTES;
    if (this.size > BUDGET_BYTES) return values;

    this.store.set(bytes, this.stored);
    const stretch = { start: this.stored, length: bytes.length, values, depth, followers: [] };
    this.stored += bytes.length;
    this.byChecksum.set(checksum, stretch);
    return stretch;
  }

  /** The first of `candidates` that stands at `at`. */
  matchAt(candidates: Stretch[], line: Buffer, at: number, depth: number): Stretch | undefined {
    for (const candidate of candidates) if (this.standsAt(candidate, line, at, depth)) return candidate;
    return undefined;
  }

  private standsAt({ start, length, depth: checked }: Stretch, line: Buffer, at: number, depth: number): boolean {
    const end = at + length;
    return end <= line.length && checked >= depth && this.store.compare(line, at, end, start, start + length) === 0;
  }
}

export function addFollower(followers: Stretch[], stretch: Stretch): void {
  const index = followers.indexOf(stretch);
  if (index >= 0) followers.splice(index, 1);
  if (followers.unshift(stretch) > MAX_FOLLOWERS) followers.pop();
}
