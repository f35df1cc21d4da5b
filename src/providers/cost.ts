import type { Counts, ExtraPass, Usage } from '../apis/outcome';
import type { Rates } from './rates';

export const CHARGES = ['input', 'cacheWrite5m', 'cacheWrite1h', 'cacheRead', 'output'] as const;
export type Charge = (typeof CHARGES)[number];

/** The counts that a bill is made of. */
export type Charged = Counts & Pick<Usage, 'cacheWrite1h' | 'output' | 'freeTokens'>;

/** A pass that is billed on top of a request's own counts. */
export interface PricedPass {
  pass: ExtraPass;
  rates: Rates | undefined;
}

export function dollars(tokens: number, ratePerMillion: number): number {
  return (tokens * ratePerMillion) / 1e6;
}

/** The tokens that are billed at one rate. Undefined for an output count that the log lacks. */
export function tokensFor(charge: Charge, usage: Charged): number | undefined {
  // The free tokens are mostly the server's own preamble, so they are the first to be read from the cache.
  const { freeTokens = 0, cacheRead } = usage;
  if (charge === 'cacheRead') return Math.max(0, cacheRead - freeTokens);
  if (charge === 'input') return Math.max(0, usage.input - Math.max(0, freeTokens - cacheRead));
  const oneHour = Math.min(usage.cacheWrite1h ?? 0, usage.cacheWrite);
  if (charge === 'cacheWrite1h') return oneHour;
  return charge === 'cacheWrite5m' ? usage.cacheWrite - oneHour : usage[charge];
}

export function listCost(usage: Charged, rates: Rates): number {
  return CHARGES.reduce((sum, charge) => sum + dollars(tokensFor(charge, usage) ?? 0, rates[charge]), 0);
}

/** What a gateway says it charged, else the list price. An extra pass whose model has no price is left out. */
export function costOf(
  usage: Usage | undefined,
  rates: Rates | undefined,
  extras: readonly PricedPass[],
): number | undefined {
  if (usage?.billed !== undefined || !usage || !rates) return usage?.billed;
  return extras.reduce(
    (sum, extra) => sum + (extra.rates ? listCost(extra.pass, extra.rates) : 0),
    listCost(usage, rates),
  );
}

/** What reading `tokens` would have saved. Undefined where the prices know no discount for a read. */
export function lossOn(
  tokens: number | undefined,
  usage: Usage | undefined,
  rates: Rates | undefined,
): number | undefined {
  if (tokens === undefined || !usage || !rates || rates.cacheRead >= rates.input) return undefined;
  // A gateway that charges less than the list price cannot have lost as much.
  const paidShare = usage.billed === undefined ? 1 : Math.min(1, usage.billed / listCost(usage, rates));
  return costOfUnread(tokens, usage, rates, rates.cacheRead) * paidShare;
}

/**
 * What `tokens` cost, above the rate `less`. They are the first tokens after the read, and a prompt is billed in this order:
 * read, one-hour writes, five-minute writes, plain input.
 */
export function costOfUnread(tokens: number, usage: Usage, rates: Rates, less = 0): number {
  let rest = tokens;
  let cost = 0;
  for (const charge of ['cacheWrite1h', 'cacheWrite5m', 'input'] as const) {
    const paid = Math.min(rest, tokensFor(charge, usage) ?? 0);
    cost += dollars(paid, rates[charge] - less);
    rest -= paid;
  }
  return cost;
}

/** The sum of what is known, or undefined if there are values and none is known. */
export function sumKnown<T>(items: readonly T[], valueOf: (item: T) => number | undefined): number | undefined {
  let sum: number | undefined = items.length === 0 ? 0 : undefined;
  for (const item of items) {
    const value = valueOf(item);
    if (value !== undefined) sum = (sum ?? 0) + value;
  }
  return sum;
}
