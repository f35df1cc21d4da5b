import { promptTokensOf } from '../../apis/outcome';
import { type WholeLogFacts, neverReads } from '../whole-log-facts';
import type { Finding, Request } from '../model';
import { readableLength, sharedLength, sizeBetween } from '../prefix';
import { habitFinding, headKeyOf, isSoonAfter, type Repeat } from './habit';

/**
 * Requests to a model that never reads, although their prefix is stable, long enough, and marked where it has to be.
 */
export function findingsOfNeverCached(
  requests: readonly Request[],
  usageByModel: WholeLogFacts['usageByModel'],
): Finding[] {
  const repeats: Repeat[] = [];
  const latestByHead = new Map<string, Request>();
  for (const request of requests) {
    const { measured, outline, exchange, previous, rules } = request;
    if (!measured || request.failed || !neverReads(usageByModel.get(exchange.model))) continue;
    // A request with no predecessor is compared with the latest that has its tools and system prompt. But if it
    // writes an entry, it belongs to the `never-read` finding.
    const earlier =
      previous ?? (outline && measured.cacheWrite === 0 ? latestByHead.get(headKeyOf(request)) : undefined);
    latestByHead.set(headKeyOf(request), request);
    if (!earlier || earlier.exchange.model !== exchange.model || request.break || !isSoonAfter(request, earlier))
      continue;

    const tokens = Math.min(cacheableTokens(request, earlier), promptTokensOf(measured));
    if (tokens >= Math.max(rules.minimumTokens, rules.slack)) repeats.push({ request, earlier, tokens });
  }
  return habitFinding('never-cached', repeats);
}

/** The tokens that a request would have read from `earlier`, had the cache worked. */
function cacheableTokens({ outline, tokensPerByte, rules }: Request, earlier: Request): number {
  if (!outline || !earlier.outline) return earlier.measured ? promptTokensOf(earlier.measured) : 0;
  const end = readableLength(earlier.outline, rules, sharedLength(earlier.outline, outline));
  return outline.entryEnds.length === 0 ? 0 : Math.round(sizeBetween(outline, 0, end) * tokensPerByte);
}
