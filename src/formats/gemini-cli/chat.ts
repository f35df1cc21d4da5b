import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { askOf } from '../../apis/ask';
import { geminiApi } from '../../apis/gemini';
import { readUsage } from '../../apis/usage';
import { fileFaultOf } from '../../log/faults';
import { asTime } from '../../util/fields';
import { asArray, asString, dig, isObject, type Json, type JsonObject } from '../../util/json';
import type { Span } from '../../log/record-source';
import { Additions, sizeOf } from '../additions';
import { type Description, Titles } from '../description';
import type { ExchangeWithBody, Format, Reader } from '../exchange';
import { type LinkedRow, RowTree } from '../row-tree';

class ChatReader implements Reader {
  private readonly tree = new RowTree();
  private readonly titles = new Titles();
  /** A message is appended again under its id whenever it changes. */
  private readonly rows = new Map<string, LinkedRow>();
  private readonly additions = new Additions();
  /** The calls whose results have been counted. A result is written with its call, and again as the user's message. */
  private readonly answered = new Set<Json | undefined>();
  private sessionId = '';
  /** The ids of the user's messages that are still in the history, in order. */
  private asks: (Json | undefined)[] = [];

  constructor(private readonly project: string | undefined) {}

  read(record: JsonObject, span: Span): ExchangeWithBody | undefined {
    const { id, $set, $patch, $rewindTo } = record;
    if (typeof id === 'string') {
      const isNew = !this.rows.has(id);
      const call = this.readMessage(id, record, span);
      if (call?.exchange.history) call.exchange.history.added = this.additions.take();
      if (call || (isNew && record.type === 'user')) this.noteContent(record);
      for (const one of asArray(record.toolCalls)) this.noteResults(dig(one, 'result'), dig(one, 'id'));
      return call;
    }
    this.sessionId = asString(record.sessionId) ?? this.sessionId;
    this.tree.rewindTo(asString($rewindTo));
    this.titles.name('agent', asString(dig($set, 'summary') ?? record.summary));
    const messages = dig($set, 'messages');
    if (Array.isArray(messages)) this.replaceMessages(messages.filter(isObject));
    const removed = dig($patch, 'removeIds');
    if (Array.isArray(removed)) this.removeMessages(new Set(removed));
    return undefined;
  }

  missRow(): void {
    this.tree.add({ hasGap: true });
  }

  describe(): Description {
    return {
      agent: geminiCli.name,
      title: this.titles.best,
      project: this.project,
      sinceLastReply: this.tree.sinceLastReply(),
    };
  }

  private noteContent({ type, content }: JsonObject): void {
    for (const part of Array.isArray(content) ? content : [content]) {
      if (dig(part, 'functionResponse')) this.noteResults([part ?? null], dig(part, 'functionResponse', 'id'));
      else this.additions.add(type === 'user' ? 'user' : 'reply', sizeOf(part));
    }
  }

  private noteResults(parts: Json | undefined, callId: Json | undefined): void {
    if (!parts || this.answered.has(callId)) return;
    if (callId !== undefined) this.answered.add(callId);
    this.additions.add('result', sizeOf(parts), asString(dig(parts, 0, 'functionResponse', 'name')));
  }

  /** The list is also written out as it stands. Only a new start shows that a summary has replaced the old one. */
  private replaceMessages(messages: JsonObject[]): void {
    const own = messages.filter((message) => !isContext(message)).map(({ id }) => id);
    if (this.asks.length > 0 && own[0] !== this.asks[0]) this.tree.add({ compacted: true });
    this.asks = own;
  }

  private removeMessages(ids: ReadonlySet<Json | undefined>): void {
    this.tree.add(ids.has(this.asks[0]) ? { compacted: true } : { edited: true });
    this.asks = this.asks.filter((id) => !ids.has(id));
  }

  private readMessage(id: string, message: JsonObject, span: Span): ExchangeWithBody | undefined {
    const at = asTime(message.timestamp);
    let row = this.rows.get(id);
    if (!row) {
      const ask = message.type === 'user' && !isContext(message) ? askOf(wordsIn(message)) : undefined;
      this.titles.noteUserWords(ask);
      if (ask !== undefined) this.asks.push(id);
      this.rows.set(id, (row = this.tree.add({ ask, inputAt: message.type === 'user' ? at : undefined }, id)));
    }
    const { tokens } = message;
    const usage = isObject(tokens) && !row.note.request ? readUsage(asOnTheWire(tokens), geminiApi).usage : undefined;
    if (!usage) return undefined;
    row.note.request = {
      span,
      id,
      api: geminiApi,
      model: asString(message.model),
      conversationId: this.sessionId,
      ...this.tree.leadingTo(row, at),
      usage,
    };
    return { exchange: row.note.request, body: undefined };
  }
}

function wordsIn({ content }: JsonObject): string {
  return (
    asString(content) ??
    asString(
      asArray(content)
        .map((part) => dig(part, 'text'))
        .find(Boolean),
    ) ??
    ''
  );
}

/** Gemini CLI's own opening message, and its notices, which are not part of what the user and the model said. */
function isContext(message: JsonObject): boolean {
  return (message.type !== 'user' && message.type !== 'gemini') || wordsIn(message).startsWith('<session_context>');
}

/** Gemini CLI has shorter names for the API's counts. */
function asOnTheWire({ input, cached, output, thoughts, tool }: JsonObject): JsonObject {
  return {
    promptTokenCount: input,
    cachedContentTokenCount: cached,
    candidatesTokenCount: output,
    thoughtsTokenCount: thoughts,
    toolUsePromptTokenCount: tool,
  };
}

/** A chat holds only a hash of its project's folder. The folder itself is noted beside `chats`. */
function projectOf(chat: string): string | undefined {
  const folder = /^(.*)[/\\]chats[/\\]/.exec(chat)?.[1];
  try {
    return folder && readFileSync(join(folder, '.project_root'), 'utf8').trim();
  } catch (error) {
    if (fileFaultOf(error)) return undefined;
    throw error;
  }
}

/** Older versions write a chat as one object. These are the rows that later ones would write for it. */
export function rowsOfWholeChat(record: JsonObject): JsonObject[] | undefined {
  if (!('projectHash' in record) || !Array.isArray(record.messages)) return undefined;
  const { messages, ...header } = record;
  return [header, ...messages.filter(isObject)];
}

const MESSAGE_TYPES = /^(user|gemini|info|warning|error)$/;

export const geminiCli: Format = {
  name: 'Gemini CLI',
  writesMessagesOnce: true,
  recognises: (record) =>
    typeof record.type === 'string'
      ? typeof record.id === 'string' && 'content' in record && 'timestamp' in record && MESSAGE_TYPES.test(record.type)
      : '$set' in record ||
        '$patch' in record ||
        '$rewindTo' in record ||
        ('projectHash' in record && !record.messages),
  sessionOpenedBy: (record) => ('projectHash' in record ? asString(record.sessionId) : undefined),
  open: (records) => new ChatReader(projectOf(records.path)),
};
