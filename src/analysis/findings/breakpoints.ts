import type { Finding, Request } from '../model';
import { cachedLength, sharedLength, sizeBetween } from '../prefix';
import { habitFinding, isSoonAfter, type Repeat } from './habit';

/** Prompts that repeat a long prefix which no breakpoint covers. */
export function findingsOfBreakpoints(requests: readonly Request[]): Finding[] {
  const unmarked: Repeat[] = [];
  const stalled: Repeat[] = [];
  const latestByHead = new Map<string, Request>();

  for (const request of requests) {
    const { outline, usage, exchange, previous } = request;
    if (!usage || !outline || request.failed) continue;
    const usesCache = usage.cacheRead + usage.cacheWrite > 0;
    const tailGrew = usage.input > (previous?.usage?.input ?? 0);
    if ((usesCache && !tailGrew) || outline.cut || request.rules.storesUnasked || !request.rules.honoursBreakpoints)
      continue;
    const marked = cachedLength(outline);
    const isUnmarked = marked === 0 && !usesCache;
    const head = isUnmarked ? `${exchange.model} ${outline.tools.hash} ${outline.system.hash}` : '';
    const earlier = previous ?? latestByHead.get(head);
    if (isUnmarked) latestByHead.set(head, request);
    if (
      !earlier?.outline ||
      earlier.exchange.model !== exchange.model ||
      request.break ||
      !isSoonAfter(request, earlier)
    )
      continue;

    const hasStalled = tailGrew && marked > 0 && marked === cachedLength(earlier.outline);
    if (!isUnmarked && !hasStalled) continue;
    const shared = sharedLength(earlier.outline, outline);
    const tokensFrom = (start: number): number =>
      Math.round(sizeBetween(outline, start, shared) * request.tokensPerByte);
    if (tokensFrom(0) < request.rules.minimumTokens) continue;
    (isUnmarked ? unmarked : stalled).push({ request, earlier, tokens: Math.min(usage.input, tokensFrom(marked)) });
  }
  return [...habitFinding('no-breakpoints', unmarked), ...habitFinding('stalled-breakpoint', stalled)];
}
