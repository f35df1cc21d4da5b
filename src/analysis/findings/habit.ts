import { dollars, lossOn, sumKnown } from '../../providers/cost';
import type { Finding, Habit, Request } from '../model';

const MIN_REQUESTS = 3;
/** Less than this is a cent or two, and not worth a reader's time. */
const MIN_TOKENS_AT_STAKE = 5000;

/** A request that paid in full for tokens which an earlier one had sent. */
export interface Repeat {
  request: Request;
  earlier: Request;
  tokens: number;
}

/** A finding that needs no break, if the repeats add up to one. */
export function habitFinding(cause: Habit, repeats: readonly Repeat[]): Finding[] {
  const involved = new Set(repeats.flatMap(({ earlier, request }) => [earlier, request]));
  const [first, ...others] = [...involved].sort((a, b) => a.number - b.number);
  const lostTokens = sumKnown(repeats, ({ tokens }) => tokens) ?? 0;
  if (!first || involved.size < MIN_REQUESTS || lostTokens < MIN_TOKENS_AT_STAKE) return [];

  const wasted = sumKnown(repeats, ({ request: { usage, rates }, tokens }) => {
    if (!usage || !rates) return undefined;
    if (cause === 'never-read') return lossOn(tokens, usage, rates);
    return dollars(tokens, rates.input - rates.cacheRead);
  });
  const saving = wasted === undefined || cause === 'never-read' ? wasted : Math.max(0, wasted - writePremium(repeats));
  return [{ cause, requests: [first, ...others], lostTokens, wasted: saving, saving, estimated: true }];
}

/** Tokens that go uncached today would have to be written once before they could be read. */
function writePremium(repeats: readonly Repeat[]): number {
  const repeated = new Map(repeats.map(({ request, tokens }) => [request, tokens]));
  const premium = sumKnown(repeats, ({ request: { rates }, earlier, tokens }) => {
    const written = Math.max(0, tokens - (repeated.get(earlier) ?? 0));
    return rates && dollars(written, rates.cacheWrite5m - rates.input);
  });
  return premium ?? 0;
}

/** Whether an entry written by `earlier` could still have been there. */
export function isSoonAfter(request: Request, earlier: Request): boolean {
  const gap = (request.exchange.time ?? 0) - (earlier.exchange.time ?? Infinity);
  return gap <= (earlier.cached?.lifetime ?? Infinity);
}
