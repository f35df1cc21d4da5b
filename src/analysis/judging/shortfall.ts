import { firstPassOf, promptTokensOf, type Usage } from '../../apis/outcome';
import type { LinkedRequest, Metering, Request } from '../model';
import { cachedLength, sharedLength, sizeBetween, wholeLength } from '../prefix';
import { SCALING_ERROR } from '../token-scale';
import type { CacheAccess } from './cache-model';

/** A request and its predecessor, before it is known whether anything was lost. */
export interface RequestPair {
  request: LinkedRequest;
  metering: Metering;
  previous: Request;
  access: CacheAccess | undefined;
}

/** Tokens that the predecessor cached, and that the request did not read. */
export interface Shortfall {
  /** Undefined where the log has too little even for an estimate. */
  tokens: number | undefined;
  /**
   * How it is known.
   * - `counted`: the log has the usage of both requests.
   * - `read-less`: the size of the predecessor's entry is an estimate, but the logged read is 0, or less than that
   *   entry is sure to hold.
   * - `predicted`: only the cache rules say so. That is a break only if a cause is found.
   */
  basis: 'counted' | 'read-less' | 'predicted';
}

/** Undefined if the request lost nothing, or no more than healthy requests to its provider do. */
export function shortfallOf(pair: RequestPair): Shortfall | undefined {
  const { measured, usage } = pair.metering;
  const { cached } = pair.previous;
  if (cached?.tokens === 0) return undefined;
  if (!usage || !cached) return predictedShortfall(pair, undefined);

  const { cacheRead, cacheWrite, input } = firstPassOf(usage);
  // A prompt that has become shorter cannot have lost more than it paid for.
  const unreadTokens = Math.min(cached.tokens - cacheRead, cacheWrite + input);
  const basis = measured ? basisOf(measured, pair) : 'predicted';
  if (basis === 'predicted') return predictedShortfall(pair, unreadTokens);

  const { step, slack } = pair.request.rules;
  const isLoss = unreadTokens > slack || (unreadTokens > step && stoppedAtAChange(pair, cacheRead));
  return isLoss ? { tokens: unreadTokens, basis } : undefined;
}

function basisOf({ cacheRead }: Usage, { request, previous }: RequestPair): Shortfall['basis'] {
  if (previous.cached?.measured) return 'counted';
  const leastHealthyRead = Math.max(1, leastCachedBy(previous) / SCALING_ERROR - request.rules.slack);
  return cacheRead < leastHealthyRead ? 'read-less' : 'predicted';
}

/** The fewest tokens that a request's entry can hold, where its size is an estimate. */
function leastCachedBy({ measured, usage, previous, verdict }: Request): number {
  if (!measured || !usage) return 0;
  // Its counts add up several passes over the prompt. All that is sure is that it hit its own predecessor's entry.
  if (measured.passes === 'not-itemised')
    return verdict === 'hit' && previous?.cached?.measured ? previous.cached.tokens : 0;
  // The whole prompt is counted, and only the part after the last breakpoint is estimated. Allow twice that estimate.
  const upToLastBreakpoint = measured.unloggedWrite === 'in-input' ? promptTokensOf(usage) - 2 * usage.input : 0;
  return Math.max(firstPassOf(measured).cacheRead, upToLastBreakpoint);
}

/** Whether the log shows a change within what the predecessor cached, which the read did not get past. */
function stoppedAtAChange(
  { request: { exchange, outline, rules }, metering, previous }: RequestPair,
  read: number,
): boolean {
  if (exchange.model !== previous.exchange.model) return true;
  const { compacted, resultsCleared, edited } = exchange.history ?? {};
  if (!outline || !previous.outline) return [compacted, resultsCleared, edited].includes(true);
  const shared = sharedLength(previous.outline, outline);
  if (shared >= cachedLength(previous.outline)) return false;
  return read <= sizeBetween(outline, 0, shared + 1) * metering.tokensPerByte * SCALING_ERROR + rules.step;
}

/**
 * For a pair in which some usage is estimated. Subtracting an estimate from a count would find losses that are not
 * there, so the cache rules decide whether anything was lost, and the sizes of the blocks say how much.
 */
function predictedShortfall(
  { request, metering, previous, access }: RequestPair,
  unreadTokens: number | undefined,
): Shortfall | undefined {
  const { blocksRead, measured, usage } = metering;
  if (!access || blocksRead === undefined || !request.outline || !previous.outline) {
    // Without both prompts the rules can say nothing. Only a logged read can show that nothing was lost.
    const tokens = measured ? unreadTokens : undefined;
    return tokens !== undefined && tokens <= request.rules.slack ? undefined : { tokens, basis: 'predicted' };
  }
  const entryEnd = cachedLength(previous.outline);
  const shared = sharedLength(previous.outline, request.outline);
  const isUnchanged = shared >= entryEnd;
  if (isUnchanged && Math.max(access.predictedRead, blocksRead) >= entryEnd) return undefined;
  // A read that goes past the change has found some other request's entry.
  if (!isUnchanged && blocksRead > shared) return undefined;

  const isExact =
    unreadTokens !== undefined && unreadTokens > 0 && previous.cached?.measured && access.isMeasuredAt(blocksRead);
  const { outline: earlier, rules, tokensPerByte } = previous;
  const cachedUpTo = (end: number): number =>
    Math.min(sizeBetween(earlier, 0, end) * tokensPerByte, rules.maximumTokens);
  const bySize = Math.round(Math.max(0, cachedUpTo(entryEnd) - cachedUpTo(blocksRead)));
  const paid = usage ? usage.cacheWrite + usage.input : access.tokensBetween(blocksRead, wholeLength(request.outline));
  const tokens = isExact ? unreadTokens : Math.min(bySize, paid);
  return tokens > request.rules.step ? { tokens, basis: 'predicted' } : undefined;
}
