const TWO_TO_32 = 2 ** 32;

/** Folds keys that are already well mixed into 52 bits that depend on their order. */
export class PrefixHash {
  private low = 1;
  private high = 1;

  add(key: number): void {
    const low = Math.imul(this.low ^ key, 0x9e3779b1);
    const high = Math.imul(this.high ^ (key / TWO_TO_32) ^ (low >>> 16), 0x85ebca6b);
    this.low = low ^ (high >>> 15);
    this.high = high ^ (low << 7);
  }

  value(): number {
    return (this.high >>> 12) * TWO_TO_32 + (this.low >>> 0);
  }
}
