import { blockAt } from '../prompt/block-list';
import type { Outline } from '../prompt/outline';
import type { Request } from './model';
import { isOutlined, OverlapIndex, plainlyContinues } from './overlap-index';

/** Gives each request its predecessor, conversation and turn. */
export function linkRequests(requests: readonly Request[]): void {
  markRetriedAsFailed(requests);
  const finder = new PredecessorFinder();
  const latestById = new Map<string | undefined, Request>();
  const turnOpeners = new Map<string, Request>();
  /** Failed requests that opened a conversation or a turn, by their messages: their retries belong with them. */
  const failedAttempts = new Map<string | undefined, Request>();

  for (const request of requests) {
    const { conversationId, turnId, side, history } = request.exchange;
    const previous = (request.previous = finder.find(request));
    if (!request.failed) finder.add(request);

    const attempt = request.outline && failedAttempts.get(request.outline.messages.hash);
    const retried =
      attempt?.previous === previous && attempt?.exchange.conversationId === conversationId ? attempt : undefined;
    if (request.failed && request.outline) failedAttempts.set(request.outline.messages.hash, request);
    else if (retried) failedAttempts.delete(request.outline?.messages.hash);

    const neighbour = latestById.get(conversationId) ?? retried ?? previous;
    if (conversationId !== undefined) latestById.set(conversationId, request);
    request.opener = neighbour?.opener ?? request;

    if (turnId !== undefined) {
      const key = `${request.opener.line} ${turnId}`;
      request.turnOpener = turnOpeners.get(key) ?? request;
      turnOpeners.set(key, request.turnOpener);
    } else {
      const asks = !side && (request.outline?.ask ?? history?.ask) !== undefined;
      request.turnOpener = (retried ?? (asks ? undefined : (previous ?? neighbour)))?.turnOpener ?? request;
    }
  }
}

/** A log without outcomes does not show a failure. The same prompt sent again within the turn does. */
function markRetriedAsFailed(requests: readonly Request[]): void {
  const latestOfTurn = new Map<string, Request>();
  for (const request of requests) {
    const { turnId, conversationId, side } = request.exchange;
    if (turnId === undefined || side) continue;
    const key = `${conversationId} ${turnId}`;
    const earlier = latestOfTurn.get(key);
    if (earlier && !earlier.exchange.usage && repeats(request.outline, earlier.outline)) earlier.failed = true;
    latestOfTurn.set(key, request);
  }
}

function repeats(a: Outline | undefined, b: Outline | undefined): boolean {
  return a !== undefined && a.messages.hash === b?.messages.hash && a.messageCount !== undefined;
}

function sharesLastReply(outline: Outline, { messages, stem = 0 }: Outline): boolean {
  return blockAt(messages, stem)?.key === blockAt(outline.messages, stem)?.key;
}

class PredecessorFinder {
  private readonly latestById = new Map<string | undefined, Request>();
  private readonly byLine = new Map<number | undefined, Request>();
  /** Null where two requests got the same reply. */
  private readonly byReply = new Map<string | undefined, Request | null>();
  private readonly overlap = new OverlapIndex();
  /** Indexing waits until a request needs it, which in a log with ids may be never. */
  private unindexed: Request[] = [];

  add(request: Request): void {
    const { conversationId, side, replyKey } = request.exchange;
    this.byLine.set(request.line, request);
    if (side) return;
    if (conversationId !== undefined) this.latestById.set(conversationId, request);
    if (replyKey !== undefined) this.byReply.set(replyKey, this.byReply.has(replyKey) ? null : request);
    this.unindexed.push(request);
  }

  find({ exchange, outline }: Request): Request | undefined {
    const { conversationId, side, history } = exchange;
    const latest = this.latestById.get(conversationId);
    if (!outline) return this.byLine.get(history?.previousLine);
    if (conversationId === undefined || side) return this.byContent(outline);
    if (!latest?.outline || outline.messages.cut || latest.outline.messages.cut) return latest;
    // The usual case: the latest request's messages, its reply, and something new.
    if (outline.stem === latest.outline.messages.length && sharesLastReply(outline, latest.outline)) return latest;

    // A rewind or a fork goes on from an earlier request than the latest.
    const earlier = this.byContent(outline);
    const isFork =
      earlier?.exchange.conversationId === conversationId &&
      earlier.outline &&
      plainlyContinues(outline, earlier.outline);
    return isFork ? earlier : latest;
  }

  private byContent(outline: Outline): Request | undefined {
    for (const request of this.unindexed) if (isOutlined(request)) this.overlap.add(request);
    this.unindexed = [];
    return this.byReply.get(outline.replyKey) ?? this.overlap.bestFor(outline);
  }
}
