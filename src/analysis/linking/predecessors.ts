import { blockAt } from '../../prompt/block-list';
import type { Outline, OutlinedRequest } from '../../providers/outlined-request';
import type { UndoLog } from '../undo-log';
import type { LinkedRequest, NumberedRequest } from '../model';
import { measuredScaleOf } from '../token-scale';
import { isOutlined, OverlapIndex, plainlyContinues } from './overlap-index';

/** Gives each request its predecessor, conversation and turn. Requests must come in order of start time. */
export class Linker {
  private readonly finder: PredecessorFinder;
  private readonly latestById = new Map<string | undefined, LinkedRequest>();
  private readonly turnOpeners = new Map<string, LinkedRequest>();
  /** Failed requests that opened a conversation or a turn, by their messages: their retries belong with them. */
  private readonly failedAttempts = new Map<string, LinkedRequest>();

  constructor(private readonly undoLog: UndoLog) {
    this.finder = new PredecessorFinder(undoLog);
  }

  link(request: NumberedRequest): LinkedRequest {
    const { exchange, rules, outline, number, line, revision, failed } = request;
    const { conversationId, turnId, side, history } = exchange;
    const previous = this.finder.find(request);
    const retried = this.attemptRetriedBy(request, previous);
    // Any earlier request of the same conversation.
    const sameConversation = this.latestById.get(conversationId) ?? retried ?? previous;
    const conversationLine = sameConversation?.conversationLine ?? line;

    const turnKey = turnId === undefined ? undefined : `${conversationLine} ${turnId}`;
    const startsTurn = !side && (outline?.ask ?? history?.ask) !== undefined;
    // Any earlier request of the same turn. Without a turn id, a turn starts whenever the user says something.
    const sameTurnByContent = retried ?? (startsTurn ? undefined : (previous ?? sameConversation));
    const sameTurn = turnKey ? this.turnOpeners.get(turnKey) : sameTurnByContent;
    const linked: LinkedRequest = {
      exchange,
      rules,
      outline,
      number,
      line,
      revision,
      failed,
      previousNumber: previous?.number,
      conversationLine,
      turnLine: sameTurn?.turnLine ?? line,
      turnStart: sameTurn?.turnStart ?? outline?.messages.length ?? 0,
      measuredScale: measuredScaleOf(request),
    };

    const { undoLog } = this;
    if (!failed) this.finder.add(linked);
    if (conversationId !== undefined) undoLog.put(this.latestById, conversationId, linked);
    if (turnKey && !sameTurn) undoLog.put(this.turnOpeners, turnKey, linked);
    if (outline && (failed || retried))
      undoLog.put(this.failedAttempts, outline.messages.hash, failed ? linked : undefined);
    return linked;
  }

  private attemptRetriedBy(
    { outline, exchange }: NumberedRequest,
    previous: LinkedRequest | undefined,
  ): LinkedRequest | undefined {
    // The hash is made when it is first asked for, and most logs have no failed request.
    const attempt = outline && this.failedAttempts.size > 0 && this.failedAttempts.get(outline.messages.hash);
    const isRetry =
      attempt &&
      attempt.previousNumber === previous?.number &&
      attempt.exchange.conversationId === exchange.conversationId;
    return isRetry ? attempt : undefined;
  }
}

/** Whether the first prompt has the second one's last reply, in the same place. */
function sharesLastReply(outline: Outline, { messages, blocksBeforeReply = 0 }: Outline): boolean {
  return blockAt(messages, blocksBeforeReply)?.key === blockAt(outline.messages, blocksBeforeReply)?.key;
}

/** The agents that share a session are told apart by their tools. */
function agentKeyOf({ exchange, outline }: Pick<OutlinedRequest, 'exchange' | 'outline'>): string {
  return `${exchange.sessionId} ${outline?.tools.hash}`;
}

/** Knows the requests so far that can be predecessors. docs/verdicts.md gives the order in which they are tried. */
class PredecessorFinder {
  private readonly latestById = new Map<string | undefined, LinkedRequest>();
  private readonly latestOfAgent = new Map<string, LinkedRequest>();
  private readonly byLine = new Map<number | undefined, LinkedRequest>();
  private readonly byReply = new Map<string | undefined, LinkedRequest | 'ambiguous'>();
  private readonly overlap: OverlapIndex;

  constructor(private readonly undoLog: UndoLog) {
    this.overlap = new OverlapIndex(undoLog);
  }

  add(request: LinkedRequest): void {
    const { conversationId, side, replyKey } = request.exchange;
    const { undoLog, byReply } = this;
    undoLog.put(this.byLine, request.line, request);
    if (side) return;
    if (conversationId !== undefined) undoLog.put(this.latestById, conversationId, request);
    if (request.exchange.sessionId !== undefined) undoLog.put(this.latestOfAgent, agentKeyOf(request), request);
    if (replyKey !== undefined) undoLog.put(byReply, replyKey, byReply.has(replyKey) ? 'ambiguous' : request);
    if (isOutlined(request)) this.overlap.add(request);
  }

  find({ exchange, outline }: NumberedRequest): LinkedRequest | undefined {
    const { conversationId, side, history } = exchange;
    const latest = this.latestById.get(conversationId);
    if (!outline) return this.byLine.get(history?.previousLine);
    const named = this.byLine.get(outline.held?.previousLine);
    if (named) return named;
    if (conversationId === undefined || side) {
      const hasHistory = outline.blocksBeforeReply !== undefined && exchange.sessionId !== undefined;
      return (
        this.byContent(outline) ?? (hasHistory ? this.latestOfAgent.get(agentKeyOf({ exchange, outline })) : undefined)
      );
    }
    if (!latest?.outline || outline.messages.cut || latest.outline.messages.cut) return latest;
    // The usual case: the latest request's messages, its reply, and something new.
    if (outline.blocksBeforeReply === latest.outline.messages.length && sharesLastReply(outline, latest.outline))
      return latest;

    // A rewind or a fork goes on from an earlier request than the latest.
    const earlier = this.byContent(outline);
    const isFork =
      earlier?.exchange.conversationId === conversationId &&
      earlier.outline &&
      plainlyContinues(outline, earlier.outline);
    return isFork ? earlier : latest;
  }

  private byContent(outline: Outline): LinkedRequest | undefined {
    const replied = this.byReply.get(outline.replyKey);
    return replied && replied !== 'ambiguous' ? replied : this.overlap.bestFor(outline);
  }
}
