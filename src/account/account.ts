import type { Request } from '../analysis/model';
import { type Charge, type Charged, costOfUnread, dollars, listCost, tokensFor } from '../providers/cost';
import type { Rates } from '../providers/rates';

export const PARTS = ['output', 'firstSent', 'read', 'paidAgain'] as const;

/** Dollars by what they paid for. Each billed token is in one part, so the parts add up to the bill. */
export type Account = Record<(typeof PARTS)[number], number>;

/** Splits a gateway's charge for a model whose rates are unknown. */
const USUAL_RATES: Rates = { input: 1, cacheWrite5m: 1.25, cacheWrite1h: 2, cacheRead: 0.1, output: 5 };

/** Undefined if the request has no cost. */
export function accountOf(
  { cost, usage, rates = USUAL_RATES, extraPasses }: Request,
  paidAgainTokens = 0,
): Account | undefined {
  if (cost === undefined || !usage) return undefined;
  const passes = [{ pass: usage, rates }, ...extraPasses];
  const sumOf = (costOfPass: (pass: Charged, own: Rates) => number): number =>
    passes.reduce((sum, one) => sum + (one.rates ? costOfPass(one.pass, one.rates) : 0), 0);
  const costFor = (charge: Charge): number => sumOf((pass, own) => dollars(tokensFor(charge, pass) ?? 0, own[charge]));

  // A gateway's charge is split in proportion to the list price.
  const share = cost / (sumOf(listCost) || 1);
  const [output, read] = [costFor('output') * share, costFor('cacheRead') * share];
  const paidAgain = costOfUnread(paidAgainTokens, usage, rates) * share;
  return { output, firstSent: cost - output - read - paidAgain, read, paidAgain };
}

/** A sum stays unknown until one of its terms is known. */
export function addAccounts(sum: Account | undefined, term: Account | undefined): Account | undefined {
  if (!sum || !term) return sum ?? term;
  return {
    output: sum.output + term.output,
    firstSent: sum.firstSent + term.firstSent,
    read: sum.read + term.read,
    paidAgain: sum.paidAgain + term.paidAgain,
  };
}
