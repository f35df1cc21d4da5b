import { basename, dirname, extname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import { askIn } from '../../apis/ask';
import { messagesApi } from '../../apis/messages';
import { readResponse } from '../../apis/response';
import { flag, text, time } from '../../log/fields';
import { asString, dig, type JsonObject } from '../../log/json';
import type { Span } from '../../log/line-file';
import type { RecordFile } from '../../log/record-file';
import { amend, type Exchange, type ExchangeWithBody, type Format, type Reader } from '../exchange';
import { logsIn } from '../folders';
import { BODY_FIELDS } from '../plain';
import { RequestBuilder } from './request-builder';

const Row = z.object({
  type: z.string(),
  subtype: text,
  uuid: text,
  parentUuid: text,
  logicalParentUuid: text,
  sessionId: text,
  agentId: text,
  isSidechain: flag,
  isMeta: flag,
  timestamp: time,
  id: text,
  hash: text,
  shapeHash: text,
  querySource: text,
  requestRef: text,
  requestSessionId: text,
});

type Row = z.output<typeof Row>;

/** What a row inherits from its parent row. It stands in for the requests that older versions do not record. */
type Lineage = NonNullable<Exchange['history']> & { askedAt: number | undefined };

const MAIN_THREAD = /^(sdk|repl_main_thread|agent:)/;

class TranscriptReader implements Reader {
  private readonly builder: RequestBuilder;
  private readonly byRequestId = new Map<string | undefined, Exchange>();
  private readonly byMessageId = new Map<string | undefined, Exchange>();
  private readonly lineages = new Map<string | undefined, Lineage>();
  private latest: Exchange | undefined;
  private subagents: string[] = [];

  constructor(private readonly file: RecordFile) {
    this.builder = new RequestBuilder(file);
  }

  read(record: JsonObject, span: Span): ExchangeWithBody | undefined {
    const row = Row.parse(record);
    const lineage = this.lineageOf(row, record);
    if (row.type === 'api-request') return this.readRequest(row, record, span);
    if (row.type === 'assistant') return this.readAssistantRow(row, record, span, lineage);
    if (row.type === 'user') this.builder.messages.addUserRow(span);
    if (row.type === 'api-request-blob' && row.hash) this.builder.messages.addBlob(row.hash, span);
    if (row.type === 'api-request-shape' && row.shapeHash) this.builder.addShape(row.shapeHash, span);
    if (row.subtype === 'api_error' && this.latest && !this.latest.usage) amend(this.latest, { failed: true });
    return undefined;
  }

  bodyAt(span: Span): JsonObject | undefined {
    const record = this.file.recordAt(span);
    return record.type === 'api-request' ? this.builder.build(record, span).body : undefined;
  }

  *join(): Generator<void, boolean> {
    const before = this.subagents;
    const folder = this.file.source.beside((path) => join(dirname(path), basename(path, extname(path)), 'subagents'));
    this.subagents = folder ? logsIn(folder) : [];
    yield;
    return !isDeepStrictEqual(before, this.subagents);
  }

  related(): string[] {
    return this.subagents;
  }

  private readRequest(row: Row, record: JsonObject, span: Span): ExchangeWithBody {
    const { body, whole } = this.builder.build(record, span);
    this.latest = {
      span,
      api: messagesApi,
      time: row.timestamp,
      model: asString(body.model),
      conversationId: conversationOf(row),
      side: !MAIN_THREAD.test(row.querySource ?? 'sdk'),
      redacted: !whole,
    };
    this.byRequestId.set(row.id, this.latest);
    return { exchange: this.latest, body };
  }

  /** A response takes one row a content block, and each repeats its usage. */
  private readAssistantRow(row: Row, record: JsonObject, span: Span, lineage: Lineage): ExchangeWithBody | undefined {
    const messageId = asString(dig(record, 'message', 'id'));
    const model = asString(dig(record, 'message', 'model'));
    this.builder.messages.addAssistantRow(messageId, span);
    const outcome = readResponse(record.message);
    const copiedFromFork = row.requestSessionId !== undefined && row.requestSessionId !== row.sessionId;
    if (copiedFromFork || model === '<synthetic>') return undefined;

    const known = this.byRequestId.get(row.requestRef) ?? this.byMessageId.get(messageId);
    const exchange: Exchange = known ?? {
      span,
      api: messagesApi,
      time: lineage.askedAt ?? row.timestamp,
      model,
      conversationId: conversationOf(row),
      history: lineage,
    };
    amend(exchange, { ...outcome, usage: outcome.usage ?? exchange.usage });
    if (messageId !== undefined) this.byMessageId.set(messageId, exchange);
    this.remember(row, { previousLine: exchange.span.line, compacted: false, ask: undefined, askedAt: undefined });
    return known ? undefined : { exchange, body: undefined };
  }

  private lineageOf(row: Row, record: JsonObject): Lineage {
    const parent = this.lineages.get(row.parentUuid ?? row.logicalParentUuid);
    const isUser = row.type === 'user';
    const lineage = {
      previousLine: parent?.previousLine,
      compacted: parent?.compacted === true || row.subtype === 'compact_boundary',
      ask: (isUser && !row.isMeta ? askIn([record.message ?? null], messagesApi) : undefined) ?? parent?.ask,
      askedAt: isUser ? row.timestamp : parent?.askedAt,
    };
    this.remember(row, lineage);
    return lineage;
  }

  private remember({ uuid }: Row, lineage: Lineage): void {
    if (uuid !== undefined) this.lineages.set(uuid, lineage);
  }
}

/** Old versions keep sub-agents in the parent's file with no id. Their rows' parents tell them apart. */
function conversationOf({ sessionId = '', agentId, isSidechain }: Row): string | undefined {
  return agentId ?? (isSidechain ? undefined : sessionId);
}

export const claudeCode: Format = {
  name: 'Claude Code',
  recognises: (record) =>
    typeof record.type === 'string' &&
    ['sessionId', 'parentUuid', 'leafUuid', 'messageId'].some((field) => field in record) &&
    (record.type === 'api-request' || !['messages', ...BODY_FIELDS].some((field) => field in record)),
  open: (file) => new TranscriptReader(file),
};
