import { firstPassOf, promptTokensOf } from '../apis/outcome';
import type { Exchange } from '../formats/exchange';
import type { OutlinedRequest } from '../providers/outlined-request';
import type { LinkedRequest } from './model';
import { type WholeLogFacts, withReadOutOfInput } from './whole-log-facts';

/** Real prompts run from 2.7 to 3.9 characters a token. */
const DEFAULT_TOKENS_PER_BYTE = 1 / 3.5;

/** A number of tokens that is estimated from bytes can be wrong by this factor. */
export const SCALING_ERROR = 1.25;
/** If usage has no cache counts and fewer tokens per byte than this, it counts only the uncached end of the prompt. */
const MIN_TOKENS_PER_BYTE = 1 / 8;

/** The tokens of the whole prompt, if the log tells them. */
function measuredTokens({ usage, partialUsage: partial }: Exchange, bytes: number): number | undefined {
  if (usage) {
    const isNotPromptSize = usage.passes === 'not-itemised' || usage.unloggedWrite === 'apart';
    return isNotPromptSize ? undefined : promptTokensOf(firstPassOf(usage));
  }
  const tokens = partial?.prompt ?? (partial?.cacheWrite ? undefined : partial?.input);
  return (tokens ?? 0) >= bytes * MIN_TOKENS_PER_BYTE ? tokens : undefined;
}

/** A request's scale is its tokens per byte. This gives it by the request's own usage. */
export function measuredScaleOf({ exchange, outline }: OutlinedRequest): number | undefined {
  const tokens = measuredTokens(exchange, outline?.size ?? 0);
  return tokens && outline?.size && !outline.cut ? tokens / outline.size : undefined;
}

/**
 * Each request's tokens per byte: by its own usage, else by the nearest in its conversation, else by its model's.
 * An earlier request is preferred to a later one, so that old estimates do not change as a log grows.
 */
export function scalesOf(requests: readonly LinkedRequest[], facts: WholeLogFacts): number[] {
  const measured = requests.map((request) => correctedScaleOf(request, facts));
  const ofConversation = nearestScales(requests, measured, (request) => request.conversationLine);
  if (!ofConversation.includes(undefined)) return ofConversation as number[];
  // A request with no predecessor, such as one for a title, is not typical of the model's prompts.
  const ofModel = nearestScales(
    requests,
    measured,
    (request) => request.exchange.model,
    (request) => request.previousNumber !== undefined,
  );
  return ofConversation.map((scale, index) => scale ?? ofModel[index] ?? DEFAULT_TOKENS_PER_BYTE);
}

/** The usage as it was logged may have counted the read twice. */
function correctedScaleOf({ exchange, measuredScale }: LinkedRequest, facts: WholeLogFacts): number | undefined {
  const [logged, usage] = [exchange.usage, withReadOutOfInput(exchange, facts.usageByModel.get(exchange.model))];
  const isCorrected = measuredScale && logged && usage && usage !== logged;
  return isCorrected ? (measuredScale * promptTokensOf(usage)) / promptTokensOf(logged) : measuredScale;
}

/** Each request's own scale, else that of the latest typical request before it in its group, else the group's first. */
function nearestScales(
  requests: readonly LinkedRequest[],
  measured: readonly (number | undefined)[],
  groupOf: (request: LinkedRequest) => unknown,
  isTypical: (request: LinkedRequest) => boolean = () => true,
): (number | undefined)[] {
  const scales = [...measured];
  if (!scales.includes(undefined)) return scales;
  const latest = new Map<unknown, number>();
  const first = new Map<unknown, number>();
  requests.forEach((request, index) => {
    const [group, scale] = [groupOf(request), scales[index]];
    if (scale === undefined) scales[index] = latest.get(group);
    else if (!latest.has(group)) {
      first.set(group, scale);
      latest.set(group, scale);
    } else if (isTypical(request)) latest.set(group, scale);
  });
  return requests.map((request, index) => scales[index] ?? first.get(groupOf(request)));
}
