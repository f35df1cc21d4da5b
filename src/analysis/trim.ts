import { commonLength, sizeOfAll, sizeUpTo } from '../prompt/block-list';
import type { Request } from './model';

/** The tokens by which a request's history is shorter than its predecessor's. Undefined unless both are in the log. */
export function freedTokensOf({ outline, previous }: Request): number | undefined {
  if (!outline || !previous?.outline || outline.cut || previous.outline.cut) return undefined;
  const kept = sizeUpTo(outline.messages, outline.blocksBeforeReply ?? outline.messages.length);
  return Math.max(0, Math.round((sizeOfAll(previous.outline.messages) - kept) * previous.tokensPerByte));
}

/** A trim that frees this much for each byte that it has to cache again is as deep as the advice for trims would make it. */
export const DEEP = 0.75;

/** Whether a request replaced its history by a summary, or trimmed about as much as it has to cache again. */
export function isDeepTrim({ outline, previous, exchange }: Request): boolean {
  if (exchange.history?.compacted) return true;
  if (!outline || !previous?.outline || outline.cut || previous.outline.cut) return false;
  const [{ messages, blocksBeforeReply = messages.length }, earlier] = [outline, previous.outline.messages];
  const kept = sizeUpTo(messages, blocksBeforeReply);
  const unchanged = sizeUpTo(messages, Math.min(blocksBeforeReply, commonLength(earlier, messages)));
  return sizeOfAll(earlier) - kept >= DEEP * (kept - unchanged);
}
