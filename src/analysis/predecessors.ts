import { blockAt } from '../prompt/block-list';
import type { Outline } from '../prompt/outline';
import type { Journal } from './journal';
import type { Request } from './model';
import { isOutlined, OverlapIndex, plainlyContinues } from './overlap-index';

/** Gives each request its predecessor, conversation and turn. Requests must come in order of start time. */
export class Linker {
  private readonly finder: PredecessorFinder;
  private readonly latestById = new Map<string | undefined, Request>();
  private readonly turnOpeners = new Map<string, Request>();
  /** Failed requests that opened a conversation or a turn, by their messages: their retries belong with them. */
  private readonly failedAttempts = new Map<string, Request>();

  constructor(private readonly journal: Journal) {
    this.finder = new PredecessorFinder(journal);
  }

  link(request: Request): void {
    const { conversationId, turnId, side, history } = request.exchange;
    const previous = (request.previous = this.finder.find(request));
    if (!request.failed) this.finder.add(request);

    const retried = this.attemptRetriedBy(request);
    const neighbour = this.latestById.get(conversationId) ?? retried ?? previous;
    if (conversationId !== undefined) this.journal.put(this.latestById, conversationId, request);
    request.opener = neighbour?.opener ?? request;

    if (turnId !== undefined) {
      const key = `${request.opener.line} ${turnId}`;
      request.turnOpener = this.turnOpeners.get(key) ?? request;
      this.journal.put(this.turnOpeners, key, request.turnOpener);
    } else {
      const asks = !side && (request.outline?.ask ?? history?.ask) !== undefined;
      request.turnOpener = (retried ?? (asks ? undefined : (previous ?? neighbour)))?.turnOpener ?? request;
    }
  }

  private attemptRetriedBy(request: Request): Request | undefined {
    const { outline, previous, exchange, failed } = request;
    if (!outline) return undefined;
    const attempt = this.failedAttempts.get(outline.messages.hash);
    const isRetry =
      attempt && attempt.previous === previous && attempt.exchange.conversationId === exchange.conversationId;
    if (failed || isRetry) this.journal.put(this.failedAttempts, outline.messages.hash, failed ? request : undefined);
    return isRetry ? attempt : undefined;
  }
}

function sharesLastReply(outline: Outline, { messages, stem = 0 }: Outline): boolean {
  return blockAt(messages, stem)?.key === blockAt(outline.messages, stem)?.key;
}

class PredecessorFinder {
  private readonly latestById = new Map<string | undefined, Request>();
  private readonly byLine = new Map<number | undefined, Request>();
  /** Null where two requests got the same reply. */
  private readonly byReply = new Map<string | undefined, Request | null>();
  private readonly overlap: OverlapIndex;

  constructor(private readonly journal: Journal) {
    this.overlap = new OverlapIndex(journal);
  }

  add(request: Request): void {
    const { conversationId, side, replyKey } = request.exchange;
    const { journal, byReply } = this;
    journal.put(this.byLine, request.line, request);
    if (side) return;
    if (conversationId !== undefined) journal.put(this.latestById, conversationId, request);
    if (replyKey !== undefined) journal.put(byReply, replyKey, byReply.has(replyKey) ? null : request);
    if (isOutlined(request)) this.overlap.add(request);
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
    return this.byReply.get(outline.replyKey) ?? this.overlap.bestFor(outline);
  }
}
