import type { OutlinedRequest } from '../../providers/outlined-request';
import { pauseKey } from '../cache';
import { headLength, sizeBetween } from '../prefix';
import { readsNearlyAll } from '../whole-log-facts';
import type { Explanation, Miss } from './miss';

/** The pause was longer than the entry's lifetime, and nothing shows that the entry was still there. */
export function expired(miss: Miss): Explanation | undefined {
  const { idle, request, previous, facts } = miss;
  const lifetime = previous.cached?.lifetime;
  if (idle === undefined || lifetime === undefined || idle <= lifetime) return undefined;

  // The log lacks a row in this pause. It may have been a request, which would have kept the entry alive.
  if (request.exchange.history?.hasGap) return undefined;
  const longestSurvived = facts.survivedPauses.get(pauseKey(request, lifetime)) ?? 0;
  if (idle <= longestSurvived || readShowsLiveEntry(miss)) return undefined;
  // Some providers often keep an entry past its lifetime. Until they no longer do, a change is the likelier cause.
  if (idle <= request.rules.longestLifetime && divergenceExplainsRead(miss)) return undefined;

  const isPromised = isLifetimePromised(request);
  return { cause: 'expired', circumstance: { kind: 'expired', idle, lifetime, isPromised } };
}

/** An agent's own backend does not make the promises of the provider's API. */
export function isLifetimePromised({ rules, exchange }: OutlinedRequest): boolean {
  return rules.promisesLifetime && exchange.history?.likelyLifetime === undefined;
}

function readShowsLiveEntry({ request: { outline }, metering, previous: { cached } }: Miss): boolean {
  if (!metering.measured || !cached || !readsNearlyAll(metering.measured, cached)) return false;
  // Another conversation can keep the tools and the system prompt alive, so only a read of messages is proof.
  return outline === undefined || (metering.blocksRead ?? Infinity) > headLength(outline);
}

/** A divergence loses only what follows it. It cannot explain a read of 0 if enough to be cached comes before it. */
function divergenceExplainsRead({ request, metering, previous, divergences: [first] }: Miss): boolean {
  if (!first) return false;
  const sizeBefore = previous.outline ? sizeBetween(previous.outline, 0, first.blocksBefore) : 0;
  return metering.measured?.cacheRead !== 0 || sizeBefore * previous.tokensPerByte < request.rules.minimumTokens;
}
