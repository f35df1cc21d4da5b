import { firstPassOf } from '../../apis/outcome';
import { blockAt } from '../../prompt/block-list';
import { isLocal, isOnThisMachine } from '../../providers';
import { cacheKeyFieldIn } from '../../providers/cache-rules';
import type { Remedy } from '../../providers/remedy';
import { MINUTE } from '../../util/durations';
import type { MissPattern, Request } from '../model';
import { cachedLength, headLength, sizeBetween } from '../prefix';

/** One miss shows no pattern. */
const MIN_MISSES = 2;
/** Requests this close together are taken to be under way at once. */
const AT_ONCE = MINUTE;
/** A size that is estimated from bytes is hardly ever so wrong that the true one is less than this share of it. */
const SURE_SHARE = 0.8;

/**
 * The first pattern that all these misses fit. A miss is any request that read less than its host's rules promise,
 * with or without a predecessor. `requests` are all those of the log.
 */
export function patternOf(misses: readonly Request[], requests: readonly Request[]): MissPattern | undefined {
  const wrongApi = remedyFor(misses, 'other-api');
  if (wrongApi) return { ...wrongApi, isInRequests: true };
  if (misses.length < MIN_MISSES) return undefined;
  return shownByRequests(misses, requests) ?? crowding(misses, requests) ?? lastResort(misses);
}

/** The remedy of this kind, if the host of every miss has it. */
function remedyFor<Kind extends Remedy['kind']>(
  misses: readonly Request[],
  kind: Kind,
): (Remedy & { kind: Kind }) | undefined {
  const ofHost = ({ rules }: Request): (Remedy & { kind: Kind }) | undefined =>
    rules.remedies.find((remedy): remedy is Remedy & { kind: Kind } => remedy.kind === kind);
  return misses[0] && misses.every(ofHost) ? ofHost(misses[0]) : undefined;
}

/** Patterns for which the requests that missed hold the evidence. */
function shownByRequests(misses: readonly Request[], requests: readonly Request[]): MissPattern | undefined {
  const hits = requests.filter(({ verdict }) => verdict === 'hit');
  const gateway = remedyFor(misses, 'pass-markers-on');
  if (gateway && misses.every(storesLessThanMarked))
    return { ...gateway, lost: lostMarkerOf(misses), isInRequests: false };
  if (misses.every(addsSystemMessage) && !hits.some(addsSystemMessage))
    return { kind: 'system-message', isInRequests: false };

  const oneKey = remedyFor(misses, 'one-cache-key');
  const hasSeveralUsers = new Set(misses.map(({ outline }) => outline?.userKey)).size > 1;
  if (oneKey && hasSeveralUsers && misses.every(namesAnotherUser)) return { ...oneKey, isInRequests: true };

  if (!pinnedTokensOf(misses)) return undefined;
  const removal = remedyFor(misses, 'remove-markers');
  return removal ? { ...removal, isInRequests: true } : addingMarkers(misses);
}

function crowding(misses: readonly Request[], requests: readonly Request[]): MissPattern | undefined {
  const crowdedBy = (isRival: (miss: Request, other: Request) => boolean): boolean =>
    misses.every((miss) => {
      for (let index = miss.previous?.number ?? Infinity; index < miss.number - 1; index++) {
        const other = requests[index] as Request;
        if (other.conversationLine !== miss.conversationLine && isRival(miss, other)) return true;
      }
      return false;
    });
  if (crowdedBy(sharesLocalServer)) return { kind: 'crowded-server', isInRequests: false };
  const field = cacheKeyFieldIn(misses[0]?.exchange.api);
  return field && crowdedBy(sharesKey) ? { kind: 'crowded-key', field, isInRequests: false } : undefined;
}

/** What is worth a try at this host, although nothing in the log points to it. */
function lastResort(misses: readonly Request[]): MissPattern | undefined {
  const tokens = pinnedTokensOf(misses);
  if (tokens) return { kind: 'pinned', tokens, isInRequests: false };
  const remedy =
    remedyFor(misses, 'remove-markers') ??
    (misses.every(showsOwnFields) ? remedyFor(misses, 'ask-retention') : undefined) ??
    remedyFor(misses, 'best-effort');
  return remedy ? { ...remedy, isInRequests: false } : addingMarkers(misses);
}

function addingMarkers(misses: readonly Request[]): MissPattern | undefined {
  const remedy = remedyFor(misses, 'add-markers');
  return remedy && misses.every(showsOwnFields) ? { ...remedy, isInRequests: false } : undefined;
}

/** Without the body as it was sent, a field that is advised may be there already. */
const showsOwnFields = ({ outline, exchange }: Request): boolean => outline !== undefined && !exchange.normalised;

/** The size of the read, if it is the same for all. */
function pinnedTokensOf(misses: readonly Request[]): number | undefined {
  const tokens = misses[0]?.usage?.cacheRead;
  return misses.every(({ usage }) => usage?.cacheRead === tokens) ? tokens : undefined;
}

/** What was read and written ends well before the last breakpoint, so the host never saw that one. */
function storesLessThanMarked({ outline, measured, rules, tokensPerByte }: Request): boolean {
  if (!outline || outline.cut || !measured || measured.unloggedWrite) return false;
  const { cacheRead, cacheWrite } = firstPassOf(measured);
  const marked = Math.min(sizeBetween(outline, 0, cachedLength(outline)) * tokensPerByte, rules.maximumTokens);
  return cacheRead + cacheWrite < marked * SURE_SHARE && marked * SURE_SHARE >= rules.minimumTokens;
}

function lostMarkerOf(misses: readonly Request[]): 'all' | 'last' | 'on-system-message' {
  if (misses.every(({ usage }) => !usage?.cacheRead && !usage?.cacheWrite)) return 'all';
  const isOnSystemMessage = ({ outline }: Request): boolean | undefined =>
    outline && blockAt(outline.messages, cachedLength(outline) - headLength(outline) - 1)?.instructs;
  return misses.every(isOnSystemMessage) ? 'on-system-message' : 'last';
}

function namesAnotherUser({ outline, previous }: Request): boolean {
  return outline?.userKey !== undefined && !outline.cacheKey && outline.userKey !== previous?.outline?.userKey;
}

function addsSystemMessage({ outline, previous }: Request): boolean {
  for (
    let index = previous?.outline?.messages.length ?? Infinity;
    outline && index < outline.messages.length;
    index++
  ) {
    if (blockAt(outline.messages, index)?.instructs) return true;
  }
  return false;
}

function sharesLocalServer({ exchange: { host, model = '' } }: Request, other: Request): boolean {
  return isLocal(host, model) || (isOnThisMachine(host) && other.exchange.host === host);
}

function sharesKey({ outline, exchange }: Request, other: Request): boolean {
  return (
    outline?.cacheKey !== undefined &&
    outline.cacheKey.name === other.outline?.cacheKey?.name &&
    (exchange.time ?? Infinity) - (other.exchange.time ?? 0) <= AT_ONCE
  );
}
