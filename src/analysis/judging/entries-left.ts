import { promptTokensOf, type Usage } from '../../apis/outcome';
import { HOUR } from '../../log/durations';
import type { CacheRules } from '../../providers/cache-rules';
import type { ModelUsage } from '../hindsight';
import type { Cached, LinkedRequest, Metering, Request } from '../model';
import { cachedLength } from '../prefix';
import type { CacheVisit } from './cache-model';

/** Stores the request's entries in the model of the cache, and returns what its successor can expect to read. */
export function leaveEntries(
  { outline, rules }: LinkedRequest,
  { usage, measured, blocksRead = 0 }: Metering,
  previous: Request | undefined,
  visit: CacheVisit | undefined,
  seen: ModelUsage | undefined,
): Cached | undefined {
  const byUsage = usage && (measured || rules.isPredictable) ? cachedTokensBy(usage, rules, seen) : undefined;
  const bySize = outline && visit?.tokensBetween(0, cachedLength(outline));
  const tokens = byUsage ?? (bySize !== undefined && !measured && bySize < rules.minimumTokens ? 0 : bySize);
  if (tokens === undefined) return undefined;

  // With the breakpoints out of sight, the kind of write tells the lifetime. A pure read keeps it.
  const wroteHours = usage?.cacheWrite ? usage.cacheWrite1h === usage.cacheWrite : previous?.cached?.lifetime === HOUR;
  const asksHour = rules.honoursBreakpoints && (wroteHours || outline?.entryEnds.at(-1)?.ttl === '1h');
  const cached = {
    tokens,
    measured: usage?.source !== 'estimated' && byUsage !== undefined,
    lifetime: asksHour ? HOUR : rules.lifetime,
  };
  const entry = visit?.store(blocksRead, cached);
  return { tokens, measured: cached.measured, key: entry?.key, lifetime: entry?.lifetime ?? cached.lifetime };
}

/** The size of the entry that a request leaves, by its usage. Undefined where server tools have blurred it. */
function cachedTokensBy(usage: Usage, rules: CacheRules, seen: ModelUsage | undefined): number | undefined {
  if (usage.passes === 'not-itemised') return undefined;
  const counts = usage.passes?.last ?? usage;
  // A cache that stores unasked often counts no writes, and then holds the whole prompt.
  if (!rules.storesUnasked || (seen?.writes && counts.cacheRead + counts.cacheWrite > 0))
    return counts.cacheRead + counts.cacheWrite;
  const prompt = promptTokensOf(counts);
  return prompt >= rules.minimumTokens || counts.cacheRead > 0 ? prompt : 0;
}
