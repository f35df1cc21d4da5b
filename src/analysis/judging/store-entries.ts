import { promptTokensOf, type Usage } from '../../apis/outcome';
import { type CacheRules, lifetimeOfTtl } from '../../providers/cache-rules';
import type { ModelUsage } from '../whole-log-facts';
import type { CachedPrefix, LinkedRequest, Metering, Request } from '../model';
import { cachedLength } from '../prefix';
import type { CacheAccess } from './cache-model';

/** Stores the request's entries in the model of the cache, and returns what its successor can expect to read. */
export function storeEntries(
  { outline, rules }: LinkedRequest,
  { usage, measured, blocksRead = 0 }: Metering,
  previous: Request | undefined,
  access: CacheAccess | undefined,
  modelUsage: ModelUsage | undefined,
): CachedPrefix | undefined {
  const byUsage = usage && (measured || rules.isPredictable) ? cachedTokensBy(usage, rules, modelUsage) : undefined;
  const bySize = outline && access && Math.min(access.tokensBetween(0, cachedLength(outline)), rules.maximumTokens);
  const isTooShort = !measured && bySize !== undefined && bySize < rules.minimumTokens;
  const tokens = byUsage ?? (isTooShort ? 0 : bySize);
  if (tokens === undefined) return undefined;

  // The log may lack the breakpoints. Then the kind of write tells the lifetime, and a request that only reads
  // keeps it.
  const longer = rules.longerLifetime;
  const hasLongerWrite = usage?.cacheWrite
    ? usage.cacheWrite1h === usage.cacheWrite
    : previous?.cached?.lifetime === longer?.lifetime;
  const cached = {
    tokens,
    measured: usage?.source !== 'estimated' && byUsage !== undefined,
    lifetime: lifetimeOfTtl(rules, hasLongerWrite ? longer?.ttl : outline?.entryEnds.at(-1)?.ttl),
  };
  const entry = access?.store(blocksRead, cached);
  return { tokens, measured: cached.measured, key: entry?.key, lifetime: entry?.lifetime ?? cached.lifetime };
}

/** The size of the entry that a request leaves, by its usage. Undefined if the counts add up several passes. */
function cachedTokensBy(usage: Usage, rules: CacheRules, modelUsage: ModelUsage | undefined): number | undefined {
  if (usage.passes === 'not-itemised') return undefined;
  const counts = usage.passes?.last ?? usage;
  // A cache that stores unasked often counts no writes, and then holds the whole prompt.
  if (!rules.storesUnasked || (modelUsage?.writes && counts.cacheRead + counts.cacheWrite > 0))
    return counts.cacheRead + counts.cacheWrite;
  const prompt = promptTokensOf(counts);
  return prompt >= rules.minimumTokens || counts.cacheRead > 0 ? prompt : 0;
}
