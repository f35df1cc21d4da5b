import { type Exchange, promptTokensOf } from '../formats/exchange';
import type { Request } from './model';

/** Real prompts run from 2.7 to 3.9 characters a token. */
const DEFAULT_TOKENS_PER_BYTE = 1 / 3.5;

/** With no cache counts beside it, a smaller input is only the uncached end of its prompt. */
const MIN_TOKENS_PER_BYTE = 1 / 8;

function measuredTokens({ usage, sizes }: Exchange, bytes: number): number | undefined {
  if (!usage) return (sizes?.prompt ?? 0) >= bytes * MIN_TOKENS_PER_BYTE ? sizes?.prompt : undefined;
  return usage.passes === 'not-itemised' ? undefined : promptTokensOf(usage.passes?.first ?? usage);
}

/** Scales each request by its own usage, else by the nearest in its conversation, else by its model's. */
export function scaleRequests(requests: readonly Request[]): void {
  const scaleOf = ({ exchange, outline }: Request): number | undefined => {
    const tokens = measuredTokens(exchange, outline?.size ?? 0);
    return tokens && outline?.size && !outline.cut ? tokens / outline.size : undefined;
  };

  const ofConversation = new Map<Request, number>();
  const ofModel = new Map<string | undefined, number>();
  for (const request of requests) {
    const scale = scaleOf(request);
    if (scale === undefined) continue;
    if (!ofConversation.has(request.opener)) ofConversation.set(request.opener, scale);
    if (!ofModel.has(request.exchange.model) || request.previous) ofModel.set(request.exchange.model, scale);
  }
  for (const request of requests) {
    const own = scaleOf(request);
    if (own !== undefined) ofConversation.set(request.opener, own);
    request.tokensPerByte =
      ofConversation.get(request.opener) ?? ofModel.get(request.exchange.model) ?? DEFAULT_TOKENS_PER_BYTE;
  }
}
