import type { Break } from './model';

/** A loss below this many tokens is too small to act on. */
export const MINOR_TOKENS = 1000;

export function isMinorBreak({ lostTokens }: Break): boolean {
  return lostTokens !== undefined && lostTokens < MINOR_TOKENS;
}

/** A loss that nobody is sure to be able to fix is worth a reader's time only from this share of the bill on. */
export const WORTHWHILE_SHARE = 0.05;
