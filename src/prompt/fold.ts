const TWO_TO_32 = 2 ** 32;

/** The key of no blocks at all. Any well-mixed number would do. */
export const EMPTY_KEY = 0x9_e377_9b97_f4a7;

/** Folds one more well-mixed key into 52 bits that depend on the order of them all. */
export function fold(sofar: number, key: number): number {
  const low = Math.imul(Math.imul(sofar, 0x2c1b3c6d) ^ key, 0x9e3779b1);
  const high = Math.imul(((sofar / TWO_TO_32) << 11) ^ (key / TWO_TO_32) ^ (low >>> 7), 0x85ebca6b);
  return (high >>> 12) * TWO_TO_32 + ((low ^ (high >>> 3)) >>> 0);
}
