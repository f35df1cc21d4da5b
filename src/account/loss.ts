import { WORTHWHILE_SHARE } from '../analysis/minor';
import type { Totals } from '../analysis/model';

/** Tokens that one request paid for again. `wasted` is what they cost above a read, in dollars. */
export interface RequestLoss {
  wasted: number | undefined;
  lostTokens: number | undefined;
  estimated: boolean;
}

/** The losses of several requests, added up. */
export interface Loss extends RequestLoss {
  count: number;
  /** How many of them have no figure in dollars. */
  unpriced: number;
}

/** A sum stays unknown until one of its terms is known. */
export const plus = (sum: number | undefined, term: number | undefined): number | undefined =>
  term === undefined ? sum : (sum ?? 0) + term;

export const emptyLoss = (): Loss => ({
  count: 0,
  wasted: undefined,
  lostTokens: undefined,
  estimated: false,
  unpriced: 0,
});

export function addLoss(loss: Loss, part: RequestLoss | Loss): Loss {
  loss.count += 'count' in part ? part.count : 1;
  loss.unpriced += 'count' in part ? part.unpriced : Number(part.wasted === undefined);
  loss.wasted = plus(loss.wasted, part.wasted);
  loss.lostTokens = plus(loss.lostTokens, part.lostTokens);
  loss.estimated ||= part.estimated;
  return loss;
}

export const sumOfLosses = (losses: readonly (RequestLoss | Loss)[]): Loss => losses.reduce<Loss>(addLoss, emptyLoss());

/** For sorting: the greater loss first, by dollars and then by tokens. */
export function byLoss(a: RequestLoss | undefined, b: RequestLoss | undefined): number {
  return (b?.wasted ?? 0) - (a?.wasted ?? 0) || (b?.lostTokens ?? 0) - (a?.lostTokens ?? 0);
}

/** What a loss is measured against: the bill, and the prompt tokens that were not read. */
export interface BillSize {
  cost: number | undefined;
  paidTokens: number;
}

export const billSizeOf = ({ cost, input = 0, cacheWrite = 0 }: Totals): BillSize => ({
  cost,
  paidTokens: input + cacheWrite,
});

/** By dollars, or else by tokens. A loss of unknown size may be large. */
export function isLarge({ count, wasted, lostTokens, unpriced }: Loss, { cost = 0, paidTokens }: BillSize): boolean {
  if (count === 0) return false;
  if (wasted && wasted >= WORTHWHILE_SHARE * cost) return true;
  return unpriced > 0 && (lostTokens ?? Infinity) >= WORTHWHILE_SHARE * paidTokens;
}
