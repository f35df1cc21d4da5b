const PRIME_1 = 0x9e3779b185ebca87n;
const PRIME_2 = 0xc2b2ae3d27d4eb4fn;
const PRIME_3 = 0x165667b19e3779f9n;
const PRIME_4 = 0x85ebca77c2b2ae63n;
const PRIME_5 = 0x27d4eb2f165667c5n;
const STRIPE_BYTES = 32;

const wrapped = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotated = (value: bigint, bits: bigint): bigint => wrapped(value << bits) | (value >> (64n - bits));

/** Spelled out in one piece, since the engine then works on plain 64-bit integers, which is many times faster. */
function mixed(lane: bigint, input: bigint): bigint {
  const sum = BigInt.asUintN(64, lane + BigInt.asUintN(64, input * PRIME_2));
  return BigInt.asUintN(64, (BigInt.asUintN(64, sum << 31n) | BigInt.asUintN(64, sum >> 33n)) * PRIME_1);
}

/** XXH64 with a seed of 0, which is zstd's checksum. The libraries for it start asynchronously, or are too slow. */
export class Xxh64 {
  private readonly lanes = BigUint64Array.of(PRIME_1 + PRIME_2, PRIME_2, 0n, -PRIME_1);
  /** The bytes after the last whole stripe. */
  private rest = Buffer.alloc(0);
  private length = 0;

  update(more: Uint8Array): void {
    const { lanes } = this;
    const bytes = Buffer.allocUnsafeSlow(this.rest.length + more.length);
    bytes.set(more, this.rest.copy(bytes));
    const end = bytes.length - (bytes.length % STRIPE_BYTES);
    const words = new BigUint64Array(bytes.buffer, 0, end / 8);
    for (let at = 0; at < words.length; at++) lanes[at & 3] = mixed(lanes[at & 3] as bigint, words[at] as bigint);
    this.rest = bytes.subarray(end);
    this.length += more.length;
  }

  digest(): bigint {
    const { lanes, rest, length } = this;
    let hash = PRIME_5;
    if (length >= STRIPE_BYTES) {
      hash = [1n, 7n, 12n, 18n].reduce((sum, bits, index) => sum + rotated(lanes[index] as bigint, bits), 0n);
      for (const lane of lanes) hash = (wrapped(hash) ^ mixed(0n, lane)) * PRIME_1 + PRIME_4;
    }
    hash = wrapped(hash + BigInt(length));
    let at = 0;
    for (; at + 8 <= rest.length; at += 8)
      hash = wrapped(rotated(hash ^ mixed(0n, rest.readBigUInt64LE(at)), 27n) * PRIME_1 + PRIME_4);
    for (; at + 4 <= rest.length; at += 4)
      hash = wrapped(rotated(hash ^ wrapped(BigInt(rest.readUInt32LE(at)) * PRIME_1), 23n) * PRIME_2 + PRIME_3);
    for (const byte of rest.subarray(at))
      hash = wrapped(rotated(hash ^ wrapped(BigInt(byte) * PRIME_5), 11n) * PRIME_1);
    hash = wrapped((hash ^ (hash >> 33n)) * PRIME_2);
    hash = wrapped((hash ^ (hash >> 29n)) * PRIME_3);
    return hash ^ (hash >> 32n);
  }
}
