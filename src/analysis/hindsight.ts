import { firstPassOf, type Usage } from '../apis/outcome';
import { remembered } from '../log/maps';
import type { OutlinedRequest } from '../providers/outlined-request';
import type { Cached, Request } from './model';

/** What a model's usage shows anywhere in the log. */
export interface ModelUsage {
  /** Requests with a count of what they read. It matters only while none has read. */
  counted: number;
  reads: boolean;
  writes: boolean;
  /** It has logged a read of 0 as such, so an absent count does not mean 0. */
  logsZeroReads: boolean;
}

/** What the whole log shows, including the requests after the one being judged. */
export interface Hindsight {
  readonly usageByModel: ReadonlyMap<string | undefined, ModelUsage>;
  /** By `pauseKey`: the longest pause past an entry's lifetime that was still followed by a hit. */
  readonly survivedPauses: ReadonlyMap<string, number>;
}

/** With so many requests, a model that writes and never reads has a fault of its own, and not a run of misses. */
const TELLING_COUNT = 3;

export function usageByModelIn(requests: readonly OutlinedRequest[]): Hindsight['usageByModel'] {
  const byModel = new Map<string | undefined, ModelUsage>();
  for (const {
    exchange: { model, usage },
  } of requests) {
    if (!usage) continue;
    const seen = remembered(byModel, model, () => ({ counted: 0, reads: false, writes: false, logsZeroReads: false }));
    seen.reads ||= usage.cacheRead > 0;
    // A change here has the whole log judged again, so counting stops as soon as it no longer matters.
    seen.counted = seen.reads ? TELLING_COUNT : Math.min(TELLING_COUNT, seen.counted + 1);
    seen.writes ||= usage.cacheWrite > 0;
    seen.logsZeroReads ||= usage.cacheRead === 0;
  }
  return byModel;
}

export function neverReads(seen: ModelUsage | undefined): boolean {
  return seen !== undefined && !seen.reads && (!seen.writes || seen.counted >= TELLING_COUNT);
}

export function pauseKey({ exchange }: OutlinedRequest, lifetime: number): string {
  return `${lifetime} ${exchange.host} ${exchange.model}`;
}

export function survivedPausesIn(requests: readonly Request[]): Hindsight['survivedPauses'] {
  const pauses = new Map<string, number>();
  for (const request of requests) {
    const { idle = 0, previous, measured, verdict } = request;
    const cached = previous?.cached;
    if (!cached?.measured || idle <= cached.lifetime || verdict !== 'hit' || !measured) continue;
    // Within a wide slack, a read of just the system prompt passes for a hit, and proves nothing.
    if (!readsNearlyAll(measured, cached)) continue;
    const key = pauseKey(request, cached.lifetime);
    pauses.set(key, Math.max(idle, pauses.get(key) ?? 0));
  }
  return pauses;
}

const NEARLY_ALL = 0.95;

export function readsNearlyAll(usage: Usage, cached: Cached): boolean {
  return cached.tokens > 0 && firstPassOf(usage).cacheRead >= cached.tokens * NEARLY_ALL;
}
