import { firstPassOf, type Usage } from '../apis/outcome';
import type { Exchange } from '../formats/exchange';
import type { OutlinedRequest } from '../providers/outlined-request';
import { remembered } from '../util/maps';
import { pauseKey, type SurvivedPauses } from './cache';
import type { CachedPrefix, Request } from './model';
import { hostsWithReadsInInput } from './reads-in-input';

/** What a model's usage shows anywhere in the log. */
export interface ModelUsage {
  /** Its requests that have usage, counted only up to `MIN_REQUESTS_WITHOUT_READ`. */
  counted: number;
  /** Whether any request read from the cache, and whether any wrote to it. */
  reads: boolean;
  writes: boolean;
  /** It has logged a read of 0 as such, so an absent count does not mean 0. */
  logsZeroReads: boolean;
  /** The hosts whose count of input includes the read, although their API says that it does not. */
  hostsWithReadsInInput?: ReadonlySet<string | undefined>;
}

/** What the whole log shows, including the requests after the one being judged. */
export interface WholeLogFacts {
  readonly usageByModel: ReadonlyMap<string | undefined, ModelUsage>;
  readonly survivedPauses: SurvivedPauses;
}

/** A model that writes entries is said never to read only after this many requests. Fewer could be ordinary misses. */
const MIN_REQUESTS_WITHOUT_READ = 3;

export function usageByModelIn(requests: readonly OutlinedRequest[]): WholeLogFacts['usageByModel'] {
  const byModel = new Map<string | undefined, ModelUsage>();
  const readsInInput = hostsWithReadsInInput(requests);
  for (const { exchange } of requests) {
    const { model, usage } = exchange;
    if (!usage) continue;
    const soFar = remembered(byModel, model, () => ({
      counted: 0,
      reads: false,
      writes: false,
      logsZeroReads: false,
      hostsWithReadsInInput: readsInInput.get(model),
    }));
    soFar.reads ||= usage.cacheRead > 0;
    // A change here has the whole log judged again, so counting stops as soon as it no longer matters.
    soFar.counted = soFar.reads ? MIN_REQUESTS_WITHOUT_READ : Math.min(MIN_REQUESTS_WITHOUT_READ, soFar.counted + 1);
    soFar.writes ||= usage.cacheWrite > 0;
    soFar.logsZeroReads ||= usage.cacheRead === 0;
  }
  return byModel;
}

export function neverReads(modelUsage: ModelUsage | undefined): boolean {
  if (!modelUsage || modelUsage.reads) return false;
  return !modelUsage.writes || modelUsage.counted >= MIN_REQUESTS_WITHOUT_READ;
}

export function survivedPausesIn(requests: readonly Request[]): WholeLogFacts['survivedPauses'] {
  const pauses = new Map<string, number>();
  for (const request of requests) {
    const { idle = 0, previous, measured, verdict } = request;
    const cached = previous?.cached;
    if (!cached?.measured || idle <= cached.lifetime || verdict !== 'hit' || !measured) continue;
    // With a wide slack, a read of only the system prompt counts as a hit. It does not show that the entry survived.
    if (!readsNearlyAll(measured, cached)) continue;
    const key = pauseKey(request, cached.lifetime);
    pauses.set(key, Math.max(idle, pauses.get(key) ?? 0));
  }
  return pauses;
}

const NEARLY_ALL = 0.95;

export function readsNearlyAll(usage: Usage, cached: CachedPrefix): boolean {
  return cached.tokens > 0 && firstPassOf(usage).cacheRead >= cached.tokens * NEARLY_ALL;
}

/** The logged usage, put right where the host's count of input includes the read. */
export function withReadOutOfInput(
  { usage, api, host }: Exchange,
  modelUsage: ModelUsage | undefined,
): Usage | undefined {
  if (!usage || !api.response.inputLeavesOutCache || !modelUsage?.hostsWithReadsInInput?.has(host)) return usage;
  return { ...usage, input: usage.input - usage.cacheRead };
}
