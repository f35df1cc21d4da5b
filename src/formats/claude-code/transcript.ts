import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { askIn } from '../../apis/ask';
import { messagesApi } from '../../apis/messages';
import { readResponse } from '../../apis/response';
import { type Problem, problemWith } from '../../log/faults';
import type { Records, Span } from '../../log/record-source';
import { asTime } from '../../util/fields';
import { asString, dig, type JsonObject } from '../../util/json';
import { remembered } from '../../util/maps';
import { hasBodyField } from '../call';
import { type Description, Titles } from '../description';
import { amend, type Exchange, type ExchangeWithBody, type Format, type Reader } from '../exchange';
import { isClosed } from '../folders';
import type { History } from '../history';
import { type LinkedRow, type Note, type Parent, RowTree } from '../row-tree';
import { Conversation } from './conversation';
import { RequestBuilder } from './request-builder';
import { subagentFolderOf, subagentLogsIn } from './sub-agents';

const MAIN_QUERY_SOURCE = /^(sdk|repl_main_thread|agent:)/;
/** What Claude Code writes as the user's words without sending a request. */
const SENDS_NOTHING = /^(<(command-name|local-command-|bash-)|\[Request interrupted)/;

class TranscriptReader implements Reader {
  private readonly builder: RequestBuilder;
  private readonly byRequestId = new Map<string | undefined, Exchange>();
  private readonly byMessageId = new Map<string | undefined, Exchange>();
  /** It stands in for the requests that older versions do not record. */
  private readonly tree = new RowTree();
  private readonly conversations = new Map<string | undefined, Conversation>();
  private readonly titles = new Titles();
  private project: string | undefined;
  private isSubAgent: boolean | undefined;
  private clearedAt: number | undefined;
  private latest: Exchange | undefined;
  /** It has rows that were copied from a parent session. */
  private isFork = false;
  private subagents: string[] = [];
  private closedFolder: string | undefined;

  constructor(private readonly records: Records) {
    this.builder = new RequestBuilder(records);
  }

  read(record: JsonObject, span: Span): ExchangeWithBody | undefined {
    this.project ??= asString(record.cwd);
    const { type, hash, shapeHash } = record;
    if (type === 'api-request') return this.readRequest(record, span);
    if (type === 'assistant') return this.readAssistantRow(record, span);
    if (type === 'user') this.readUserRow(record, span);
    else if (type === 'api-request-blob' && typeof hash === 'string') this.builder.messages.addBlob(hash, span);
    else if (type === 'api-request-shape' && typeof shapeHash === 'string') this.builder.addShape(shapeHash, span);
    else this.readOtherRow(record);
    return undefined;
  }

  bodyAt(span: Span): JsonObject | undefined {
    const record = this.records.recordAt(span);
    return record.type === 'api-request' ? this.builder.build(record, span).body : undefined;
  }

  *join(): Generator<void, boolean> {
    const before = this.subagents;
    const folder = this.records.beside(subagentFolderOf);
    this.subagents = folder ? subagentLogsIn(folder) : [];
    this.closedFolder = folder && this.subagents.length === 0 && isClosed(folder) ? folder : undefined;
    yield;
    return !isDeepStrictEqual(before, this.subagents);
  }

  losses(): Problem[] {
    return this.closedFolder ? [problemWith({ name: basename(this.closedFolder), fault: 'forbidden' }, 1)] : [];
  }

  related(): string[] {
    return this.subagents;
  }

  describe(): Description {
    return {
      agent: claudeCode.name,
      title: this.titles.best,
      project: this.project,
      isSubAgent: this.isSubAgent,
      sinceLastReply: this.tree.sinceLastReply(),
      clearedAt: this.clearedAt,
    };
  }

  private readRequest(record: JsonObject, span: Span): ExchangeWithBody | undefined {
    const id = asString(record.id);
    // A resume can append old rows again.
    if (this.byRequestId.has(id)) return undefined;
    const { body, whole } = this.builder.build(record, span);
    const compacted = this.tree.sinceLastReply()?.compacted;
    this.latest = {
      span,
      id,
      api: messagesApi,
      time: asTime(record.timestamp),
      model: asString(body.model),
      conversationId: conversationOf(record),
      side: !MAIN_QUERY_SOURCE.test(asString(record.querySource) ?? 'sdk'),
      masked: !whole,
      history: compacted ? { previousLine: undefined, ask: undefined, compacted } : undefined,
    };
    this.byRequestId.set(id, this.latest);
    return { exchange: this.latest, body };
  }

  /** A response takes one row a content block, and each repeats its usage. */
  private readAssistantRow(record: JsonObject, span: Span): ExchangeWithBody | undefined {
    const { message, requestSessionId } = record;
    this.isSubAgent ??= record.isSidechain === true;
    const id = asString(dig(message, 'id'));
    const model = asString(dig(message, 'model'));
    this.builder.messages.addAssistantRow(id, message, span);
    const isCopy = typeof requestSessionId === 'string' && requestSessionId !== record.sessionId;
    const known = this.byRequestId.get(asString(record.requestRef)) ?? this.byMessageId.get(id);
    const startsReply = model !== '<synthetic>' && !isCopy && !this.byMessageId.has(id);
    const added = startsReply ? this.conversationIn(record).takeAdditions() : undefined;
    const row = this.addToTree(record, {});
    if (model === '<synthetic>') {
      row.note.waits = true;
      return undefined;
    }
    const outcome = readResponse(message);
    if (isCopy) {
      row.note.copiedUsage = outcome.usage;
      this.isFork = true;
      return undefined;
    }

    const exchange: Exchange = known ?? {
      span,
      api: messagesApi,
      model,
      conversationId: conversationOf(record),
      ...this.tree.leadingTo(row, asTime(record.timestamp)),
    };
    if (!known && exchange.history) this.addHints(exchange.history, record, added);
    if (known && this.isFork && !known.usage)
      amend(known, { inheritedTokens: this.tree.leadingTo(row, undefined).inheritedTokens });
    amend(
      exchange,
      Object.assign(outcome, { usage: outcome.usage ?? exchange.usage, id: id ?? asString(record.uuid) }),
    );
    if (id !== undefined) this.byMessageId.set(id, exchange);
    row.note.request = exchange;
    return known ? undefined : { exchange, body: undefined };
  }

  private addHints(history: History, reply: JsonObject, added: History['added']): void {
    Object.assign(history, this.conversationIn(reply).endAt(reply), { added });
    if (typeof reply.effort === 'string') history.settings = { effort: reply.effort };
  }

  private readUserRow(record: JsonObject, span: Span): void {
    this.builder.messages.addUserRow(record.message, span);
    const ask = record.isMeta === true ? undefined : askIn([record.message ?? null], messagesApi);
    const compacted = record.isCompactSummary === true;
    if (!compacted) this.titles.noteUserWords(ask);
    if (ask?.startsWith('<command-name>/clear<')) this.clearedAt = asTime(record.timestamp);
    this.addToTree(record, { ask, compacted, inputAt: asTime(record.timestamp), waits: SENDS_NOTHING.test(ask ?? '') });
  }

  private readOtherRow(record: JsonObject): void {
    const { subtype } = record;
    if (subtype === 'api_error' && this.latest && !this.latest.usage) amend(this.latest, { failed: true });
    this.titles.name('user', asString(record.customTitle));
    this.titles.name('agent', asString(record.aiTitle));
    if (subtype === 'compact_boundary') this.builder.messages.forgetText();
    if (record.uuid === undefined) return;
    this.addToTree(record, {
      compacted: subtype === 'compact_boundary',
      resultsCleared: subtype === 'microcompact_boundary',
      waits: subtype === 'api_error',
    });
  }

  private addToTree(record: JsonObject, note: Note): LinkedRow {
    const conversation = this.conversationIn(record);
    // A row that comes again stays where it was first written. Its copy gets no id and no conversation,
    // so no row leads to it.
    if (!conversation.isNew(record)) return this.tree.add(note, undefined, parentOf(record), null);
    conversation.note(record);
    return this.tree.add(note, asString(record.uuid), parentOf(record), conversationOf(record) ?? null);
  }

  private conversationIn(record: JsonObject): Conversation {
    return remembered(this.conversations, conversationOf(record), () => new Conversation());
  }
}

/** A row without a parent starts afresh, as after `/clear`. Hooks name rows that were never written. */
function parentOf({ type, subtype, parentUuid, logicalParentUuid }: JsonObject): Parent {
  const id = asString(parentUuid) ?? asString(logicalParentUuid);
  if (subtype === 'compact_boundary') return { kind: 'latest', id };
  return id === undefined ? { kind: 'none' } : { kind: 'named', id, mayBeUnwritten: type === 'progress' };
}

/** Old versions keep sub-agents in the parent's file with no id. Their rows' parents tell them apart. */
function conversationOf({ sessionId, agentId, isSidechain }: JsonObject): string | undefined {
  return asString(agentId) ?? (isSidechain === true ? undefined : (asString(sessionId) ?? ''));
}

export const claudeCode: Format = {
  name: 'Claude Code',
  writesMessagesOnce: true,
  recognises: (record) =>
    typeof record.type === 'string' &&
    ('sessionId' in record || 'parentUuid' in record || 'leafUuid' in record || 'messageId' in record) &&
    (record.type === 'api-request' || !hasBodyField(record)),
  open: (records) => new TranscriptReader(records),
};
