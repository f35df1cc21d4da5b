import { firstPassOf, promptTokensOf } from '../../apis/outcome';
import type { LinkedRequest, Metering, Request } from '../model';
import { cachedLength, sharedLength, sizeBetween, wholeLength } from '../prefix';
import type { CacheVisit } from './cache-model';

/** A request beside its predecessor, before any cause is looked for. */
export interface Pair {
  request: LinkedRequest;
  metering: Metering;
  previous: Request;
  visit: CacheVisit | undefined;
}

/** Tokens that the predecessor cached, and that the request did not read. */
export interface Shortfall {
  /** Undefined where the log has too little even for an estimate. */
  tokens: number | undefined;
  /**
   * `counted`: both requests have usage. `read-less`: the predecessor's entry has an estimated size, but this one
   * read nothing, or less than that entry is sure to hold. `predicted`: the rules say so, which is a break only if a fault can be named.
   */
  basis: 'counted' | 'read-less' | 'predicted';
}

/** A size in tokens that is scaled from bytes can be this far off. */
const SCALING_ERROR = 1.25;

/** Undefined if the request lost nothing, or no more than healthy requests to its provider do. */
export function shortfallOf(pair: Pair): Shortfall | undefined {
  const { measured, usage } = pair.metering;
  const { cached } = pair.previous;
  if (cached?.tokens === 0) return undefined;
  const counts = usage && firstPassOf(usage);
  const byCounts = counts && cached && Math.min(cached.tokens - counts.cacheRead, counts.cacheWrite + counts.input);

  const { step, slack } = pair.request.rules;
  const readLess =
    measured && cached && measured.cacheRead < Math.max(1, leastCachedBy(pair.previous) / SCALING_ERROR - slack);
  const basis = measured && cached?.measured ? 'counted' : readLess ? 'read-less' : undefined;
  if (!basis || byCounts === undefined) return predictedShortfall(pair, byCounts);
  const isLoss = byCounts > slack || (byCounts > step && stoppedAtAChange(pair, counts?.cacheRead ?? 0));
  return isLoss ? { tokens: byCounts, basis } : undefined;
}

/** What an entry holds at the least, where its size is an estimate. */
function leastCachedBy({ measured, usage, previous, verdict }: Request): number {
  if (!measured || !usage) return 0;
  // The reads of several passes are added up, so only the entry that it went on from is sure.
  if (measured.passes === 'not-itemised')
    return verdict === 'hit' && previous?.cached?.measured ? previous.cached.tokens : 0;
  // The prompt is counted, and only the part after the last breakpoint is estimated.
  const allButTheTail = measured.unloggedWrite === 'in-input' ? promptTokensOf(usage) - 2 * usage.input : 0;
  return Math.max(firstPassOf(measured).cacheRead, allButTheTail);
}

/** Whether the log shows a change within what the predecessor cached, which the read did not get past. */
function stoppedAtAChange({ request: { exchange, outline, rules }, metering, previous }: Pair, read: number): boolean {
  if (exchange.model !== previous.exchange.model) return true;
  if (!outline || !previous.outline)
    return exchange.history?.compacted === true || exchange.history?.resultsCleared === true;
  const shared = sharedLength(previous.outline, outline);
  if (shared >= cachedLength(previous.outline)) return false;
  return read <= sizeBetween(outline, 0, shared + 1) * metering.tokensPerByte * SCALING_ERROR + rules.step;
}

/** An estimate is too rough to be set against a count, so the rules decide, and the sizes of the blocks give the amount. */
function predictedShortfall(
  { request, metering, previous, visit }: Pair,
  byCounts: number | undefined,
): Shortfall | undefined {
  const { blocksRead, measured, usage } = metering;
  if (!visit || blocksRead === undefined || !request.outline || !previous.outline) {
    const isCounted = byCounts !== undefined && measured !== undefined;
    return isCounted && byCounts <= request.rules.slack
      ? undefined
      : { tokens: isCounted ? byCounts : undefined, basis: 'predicted' };
  }
  const entryEnd = cachedLength(previous.outline);
  const shared = sharedLength(previous.outline, request.outline);
  const isIntact = shared >= entryEnd;
  if (isIntact ? Math.max(visit.predictedRead, blocksRead) >= entryEnd : blocksRead > shared) return undefined;

  const isExact = byCounts !== undefined && byCounts > 0 && previous.cached?.measured && visit.isMeasuredAt(blocksRead);
  const bySize = Math.round(sizeBetween(previous.outline, blocksRead, entryEnd) * previous.tokensPerByte);
  const paid = usage ? usage.cacheWrite + usage.input : visit.tokensBetween(blocksRead, wholeLength(request.outline));
  const tokens = isExact ? byCounts : Math.min(bySize, paid);
  return tokens > request.rules.step ? { tokens, basis: 'predicted' } : undefined;
}
