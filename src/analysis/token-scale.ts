import { firstPassOf, promptTokensOf } from '../apis/outcome';
import type { Exchange } from '../formats/exchange';
import type { OutlinedRequest } from '../providers/outlined-request';
import type { LinkedRequest } from './model';

/** Real prompts run from 2.7 to 3.9 characters a token. */
const DEFAULT_TOKENS_PER_BYTE = 1 / 3.5;

/** With no cache counts beside it, a smaller input is only the uncached end of its prompt. */
const MIN_TOKENS_PER_BYTE = 1 / 8;

function measuredTokens({ usage, partialUsage: partial }: Exchange, bytes: number): number | undefined {
  if (usage) {
    const isBlurred = usage.passes === 'not-itemised' || usage.unloggedWrite === 'apart';
    return isBlurred ? undefined : promptTokensOf(firstPassOf(usage));
  }
  const tokens = partial?.prompt ?? (partial?.cacheWrite ? undefined : partial?.input);
  return (tokens ?? 0) >= bytes * MIN_TOKENS_PER_BYTE ? tokens : undefined;
}

export function measuredScaleOf({ exchange, outline }: OutlinedRequest): number | undefined {
  const tokens = measuredTokens(exchange, outline?.size ?? 0);
  return tokens && outline?.size && !outline.cut ? tokens / outline.size : undefined;
}

/**
 * Each request's tokens per byte: by its own usage, else by the nearest in its conversation, else by its model's.
 * An earlier one comes before a later one, so that old estimates stand still while a log grows.
 */
export function scalesOf(requests: readonly LinkedRequest[]): number[] {
  const ofConversation = nearestScales(requests, (request) => request.conversationLine);
  if (!ofConversation.includes(undefined)) return ofConversation as number[];
  // A call on its own, such as a title, says less about the model's usual prompts.
  const ofModel = nearestScales(
    requests,
    (request) => request.exchange.model,
    (request) => request.previousNumber !== undefined,
  );
  return ofConversation.map((scale, index) => scale ?? ofModel[index] ?? DEFAULT_TOKENS_PER_BYTE);
}

/** For each request without a scale of its own: the latest telling one in its group so far, else the group's first. */
function nearestScales(
  requests: readonly LinkedRequest[],
  groupOf: (request: LinkedRequest) => unknown,
  isTelling: (request: LinkedRequest) => boolean = () => true,
): (number | undefined)[] {
  const scales = requests.map((request) => request.measuredScale);
  if (!scales.includes(undefined)) return scales;
  const latest = new Map<unknown, number>();
  const first = new Map<unknown, number>();
  requests.forEach((request, index) => {
    const [group, scale] = [groupOf(request), scales[index]];
    if (scale === undefined) scales[index] = latest.get(group);
    else if (!latest.has(group)) {
      first.set(group, scale);
      latest.set(group, scale);
    } else if (isTelling(request)) latest.set(group, scale);
  });
  return requests.map((request, index) => scales[index] ?? first.get(groupOf(request)));
}
