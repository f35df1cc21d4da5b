import type { Comparer } from '../divergences/comparer';
import type { Finding, Request } from '../model';
import { cachedLength, headLength, sharedLength, sizeBetween, wholeLength } from '../prefix';
import { habitFinding, headKeyOf, isSoonAfter, type Repeat } from './habit';

/** Prompts that repeat a long prefix which no breakpoint covers. `unmarked` are such repeats that are already known. */
export function findingsOfBreakpoints(requests: readonly Request[], unmarked: Repeat[], comparer: Comparer): Finding[] {
  const stalled: Repeat[] = [];
  const latestByHead = new Map<string, Request>();

  for (const request of requests) {
    const { outline, usage, exchange, previous, rules } = request;
    if (!usage || !outline || request.failed || outline.cut || rules.storesUnasked || !rules.honoursBreakpoints)
      continue;
    const usesCache = usage.cacheRead + usage.cacheWrite > 0;
    const tailGrew = usage.input > (previous?.usage?.input ?? 0);
    if (usesCache && !tailGrew) continue;
    const marked = cachedLength(outline);
    const isUnmarked = marked === 0 && !usesCache;
    const head = isUnmarked ? headKeyOf(request) : '';
    const earlier = previous ?? latestByHead.get(head);
    if (isUnmarked) latestByHead.set(head, request);
    if (!earlier?.outline || earlier.exchange.model !== exchange.model) continue;
    if (request.break || !isSoonAfter(request, earlier)) continue;

    const hasStalled = tailGrew && marked > 0 && marked === cachedLength(earlier.outline);
    if (!isUnmarked && !hasStalled) continue;
    const shared = sharedLength(earlier.outline, outline);
    // A changing value on top would hide the missing breakpoints, although both need fixing.
    const headChanged =
      isUnmarked && shared < headLength(outline) && outline.size * request.tokensPerByte >= rules.minimumTokens;
    const size = headChanged
      ? comparer.alikeSize(earlier, request, wholeLength(earlier.outline))
      : sizeBetween(outline, 0, shared);
    if (size * request.tokensPerByte < rules.minimumTokens) continue;
    const tokens = Math.round((size - sizeBetween(outline, 0, marked)) * request.tokensPerByte);
    (isUnmarked ? unmarked : stalled).push({ request, earlier, tokens: Math.min(usage.input, Math.max(0, tokens)) });
  }
  const once = [...new Map(unmarked.map((repeat) => [repeat.request, repeat])).values()];
  return [...habitFinding('no-breakpoints', once), ...habitFinding('stalled-breakpoint', stalled)];
}
