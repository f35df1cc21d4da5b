import { sizeOfAll, sizeUpTo } from '../prompt/block-list';
import type { Request } from './model';

/** The tokens by which a request's history is shorter than its predecessor's. Undefined unless both are in the log. */
export function freedTokensOf({ outline, previous }: Request): number | undefined {
  if (!outline || !previous?.outline || outline.cut || previous.outline.cut) return undefined;
  const kept = sizeUpTo(outline.messages, outline.blocksBeforeReply ?? outline.messages.length);
  return Math.max(0, Math.round((sizeOfAll(previous.outline.messages) - kept) * previous.tokensPerByte));
}
