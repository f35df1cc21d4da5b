import { firstPassOf } from '../../apis/outcome';
import { groupBy } from '../../util/maps';
import { lacksBreakpoints } from '../breakpoints';
import type { Differ } from '../divergences/differ';
import { MINOR_TOKENS } from '../minor';
import type { Divergence, Finding, LatentFinding, Request } from '../model';
import { cachedLength, headLength, sharedLength, sizeBetween } from '../prefix';
import { keyOfDivergence } from './key';

/** A change that would break the cache, and happened to lose nothing. */
interface LatentChange {
  earlier: Request;
  request: Request;
  divergence: Divergence;
}

/** One finding for each such change, unless one of the `others` is about that change already. */
export function latentFindings(
  requests: readonly Request[],
  others: readonly Finding[],
  differ: Differ,
): LatentFinding[] {
  const known = new Set(others.map((finding) => finding.key));
  const byKey = groupBy(latentChangesIn(requests, differ), ({ divergence }) => keyOfDivergence(divergence));
  return [...byKey].flatMap(([key, group]): LatentFinding[] => {
    const [example] = group;
    if (known.has(key)) return [];
    return [
      {
        kind: 'latent',
        key,
        cause: example.divergence.cause,
        blame: 'prompts',
        requests: group.map((change) => change.request) as [Request],
        example,
        lostTokens: 0,
        wasted: 0,

        estimated: false,
        isMinor: false,
        because: whyNothingWasLost(group),
      },
    ];
  });
}

function latentChangesIn(requests: readonly Request[], differ: Differ): LatentChange[] {
  const usesCache = requests.some(({ usage }) => usage?.cacheRead);
  return requests.flatMap((request) => {
    const { previous, outline } = request;
    if (!outline || !previous?.outline || !previous.cached || request.failed || request.break) return [];
    // With no breakpoint, compare only up to the last reply. The newest message may hold a note that is meant to
    // change.
    const head = headLength(previous.outline);
    const end = cachedLength(previous.outline) || head + (previous.outline.blocksBeforeReply ?? 0);
    const shared = sharedLength(previous.outline, outline);
    if (previous.exchange.model === request.exchange.model && shared >= end) return [];
    // A small loss near the end of the messages stays small. One before them grows with the conversation.
    const isHarmless = previous.cached.tokens > 0 && shared >= head && !readPast(request, shared);
    if (isHarmless || isSideRequest(request, usesCache)) return [];
    return differ.divergences(previous, request, end).map((divergence) => ({ earlier: previous, request, divergence }));
  });
}

/** Whether it read well past a change, from an entry that no request of this log had written. */
function readPast({ measured, outline, tokensPerByte, rules, readFrom }: Request, shared: number): boolean {
  if (!measured || !outline || outline.cut || readFrom !== undefined) return false;
  return (
    firstPassOf(measured).cacheRead >
    sizeBetween(outline, 0, shared + 1) * tokensPerByte + Math.max(rules.step, MINOR_TOKENS)
  );
}

function whyNothingWasLost(changes: readonly [LatentChange, ...LatentChange[]]): LatentFinding['because'] {
  const [{ earlier, request, divergence }] = changes;
  if (earlier.cached?.tokens) {
    const before = earlier.outline
      ? sizeBetween(earlier.outline, 0, divergence.blocksBefore) + (divergence.offset ?? 0)
      : 0;
    return (request.usage?.cacheRead ?? 0) > before * earlier.tokensPerByte + MINOR_TOKENS
      ? 'read-from-elsewhere'
      : 'little-behind';
  }
  const isLongEnough = changes.some(
    ({ earlier: one }) => (one.outline?.size ?? 0) * one.tokensPerByte >= one.rules.minimumTokens,
  );
  return isLongEnough && lacksBreakpoints(earlier) ? 'no-breakpoints' : 'too-short';
}

/**
 * Whether a request is for a title, a summary or the like. Where the log does not say so, one with no tools and no
 * growing history is taken for that, provided that other requests do use the cache.
 */
function isSideRequest({ exchange, outline, previous }: Request, usesCache: boolean): boolean {
  if (exchange.side === true || exchange.compactsHistory === true) return true;
  return (
    usesCache && outline?.tools.length === 0 && (outline.messageCount ?? 0) <= (previous?.outline?.messageCount ?? 0)
  );
}
