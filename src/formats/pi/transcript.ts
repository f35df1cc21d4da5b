import type { Api } from '../../apis/api';
import { askIn } from '../../apis/ask';
import { chatCompletionsApi } from '../../apis/chat-completions';
import { converseApi } from '../../apis/converse';
import { geminiApi } from '../../apis/gemini';
import { messagesApi } from '../../apis/messages';
import { responsesApi } from '../../apis/responses';
import { asTime } from '../../util/fields';
import { asString, dig, type JsonObject } from '../../util/json';
import type { Span } from '../../log/record-source';
import { Additions, sizeOf } from '../additions';
import { hasBodyField } from '../call';
import { type Description, Titles } from '../description';
import type { Exchange, ExchangeWithBody, Format, Reader } from '../exchange';
import { toUsage } from '../openclaw/usage';
import { type LinkedRow, type Note, type Parent, ROW_BEFORE, RowTree } from '../row-tree';
import { replyIn } from './reply';

/** By pi's names for them. */
const APIS: [RegExp, Api][] = [
  [/^anthropic/, messagesApi],
  [/responses$/, responsesApi],
  [/^google/, geminiApi],
  [/^bedrock/, converseApi],
];

/** The rows are the same, so only the place tells OpenClaw's from pi's. */
const IN_OPENCLAW = /[/\\]agents[/\\][^/\\]+[/\\]sessions[/\\][^/\\]+$|openclaw-agent\.sqlite/;

class TranscriptReader implements Reader {
  private readonly tree = new RowTree();
  private readonly titles = new Titles();
  private readonly additions = new Additions();
  private sessionId = '';
  private project: string | undefined;
  /** A fork begins with copies of its parent's rows, which keep their times. */
  private forkedAt = -Infinity;
  /** Of the latest reply, for the rows that have usage and do not name these. */
  private route: Pick<Exchange, 'api' | 'model'> = { api: messagesApi };
  private keepsWarm: boolean | undefined;

  constructor(private readonly agent: string) {}

  read(record: JsonObject, span: Span): ExchangeWithBody | undefined {
    const call = this.callIn(record, span);
    const { history, failed } = call?.exchange ?? {};
    // The next request goes on from the one before a failed one, so it has the same additions.
    if (history && !failed) history.added = this.additions.take();
    if (!failed) this.noteAdditions(record);
    return call;
  }

  private noteAdditions({ type, message, content, summary }: JsonObject): void {
    const { additions } = this;
    const role = dig(message, 'role');
    if (type === 'custom_message' || type === 'branch_summary') additions.add('user', sizeOf(content ?? summary));
    else if (role === 'toolResult')
      additions.add('result', sizeOf(dig(message, 'content')), asString(dig(message, 'toolName')));
    else
      additions.add(role === 'assistant' ? 'reply' : 'user', sizeOf(dig(message, 'content') ?? dig(message, 'output')));
  }

  private callIn(record: JsonObject, span: Span): ExchangeWithBody | undefined {
    if (record.type === 'session') this.readHeader(record);
    if (record.type === 'session_info') this.titles.name('user', asString(record.name));
    const row = this.tree.add(this.noteIn(record), asString(record.id), parentOf(record));
    const reply = replyIn(record, 'logged');
    const writtenAt = asTime(record.timestamp);
    const isCopy = (writtenAt ?? Infinity) < this.forkedAt;
    if (!reply) return isCopy ? undefined : this.readOtherCall(record, row, span);
    const api = APIS.find(([name]) => name.test(reply.api ?? ''))?.[1] ?? chatCompletionsApi;
    this.route = { api, model: reply.model };
    if (isCopy) {
      row.note.copiedUsage = reply.usage;
      return undefined;
    }

    const { history, time, inheritedTokens } = this.tree.leadingTo(row, writtenAt);
    row.note.request = {
      span,
      id: reply.id,
      api,
      time: reply.time ?? time,
      model: reply.model,
      conversationId: this.sessionId,
      history,
      inheritedTokens,
      usage: reply.usage,
      // A reply that was aborted before any usage came may never have reached the cache.
      failed: reply.isError || (!reply.usage && dig(record, 'message', 'stopReason') === 'aborted'),
      reasoned: reply.reasoned,
    };
    return { exchange: row.note.request, body: undefined };
  }

  missRow(): void {
    this.tree.add({ hasGap: true });
  }

  describe(): Description {
    const { agent, titles, project, tree, keepsWarm } = this;
    return { agent, title: titles.best, project, sinceLastReply: tree.sinceLastReply(), keepsWarm };
  }

  /** A call that is billed and is no reply: a refresh of the entry, a summary, or the work of a tool or an extension. */
  private readOtherCall(record: JsonObject, row: LinkedRow, span: Span): ExchangeWithBody | undefined {
    const { type, kind, message } = record;
    const usage = toUsage(dig(message, 'role') === 'toolResult' ? dig(message, 'usage') : record.usage, 'logged');
    if (!usage) return undefined;
    const time = asTime(record.timestamp);
    // A summary is written by the session's model. A tool does not say which one it used.
    const model = asString(record.model) ?? (type === 'message' ? undefined : this.route.model);
    const id = `${model} ${time} ${asString(record.id)}`;
    const exchange: Exchange = { span, id, api: this.route.api, time, model, conversationId: this.sessionId, usage };
    if (kind === 'cache_warm') this.keepsWarm = true;
    // During a long reply it is that reply's entry that is refreshed, and the reply's own row is still to come.
    if (kind === 'cache_warm' && this.tree.sinceLastReply()?.sentAt === undefined) {
      exchange.history = this.tree.leadingTo(row, time).history;
      row.note.request = exchange;
    } else exchange.side = true;
    return { exchange, body: undefined };
  }

  private readHeader({ id, cwd, timestamp, parentSession }: JsonObject): void {
    this.sessionId = asString(id) ?? '';
    this.project ??= asString(cwd);
    this.forkedAt = (parentSession ? asTime(timestamp) : undefined) ?? -Infinity;
  }

  private noteIn({ type, message, thinkingLevel, timestamp }: JsonObject): Note {
    if (typeof thinkingLevel === 'string') return { settings: { thinking: thinkingLevel } };
    const role = type === 'message' ? dig(message, 'role') : undefined;
    if (role === undefined || role === 'assistant')
      return { compacted: type === 'compaction', edited: type === 'context_edit' };
    const ask = askIn([message ?? null], messagesApi);
    this.titles.noteUserWords(ask);
    return { ask, inputAt: asTime(timestamp), waits: role === 'bashExecution' };
  }
}

/** Version 1 has no parents: its rows are in order. */
function parentOf({ type, parentId }: JsonObject): Parent {
  if (typeof parentId === 'string') return { kind: 'named', id: parentId };
  return parentId === null || type === 'session' ? { kind: 'none' } : ROW_BEFORE;
}

const ROW_TYPES = /^(model_change|thinking_level_change|compaction|branch_summary)$/;

function isRow(record: JsonObject): boolean {
  const { type } = record;
  if (typeof type !== 'string') return false;
  if (type === 'session') return 'cwd' in record;
  return 'parentId' in record || ROW_TYPES.test(type) || (type === 'message' && 'message' in record);
}

export const pi: Format = {
  name: 'pi / OpenClaw',
  writesMessagesOnce: true,
  recognises: (record) => isRow(record) && !hasBodyField(record),
  sessionOpenedBy: ({ type, id }) => (type === 'session' ? asString(id) : undefined),
  open: (records) => new TranscriptReader(IN_OPENCLAW.test(records.path) ? 'OpenClaw' : 'pi'),
};
