import { askOf } from '../../apis/ask';
import { chatCompletionsApi } from '../../apis/chat-completions';
import { countAt, numberAt, usageFrom } from '../../apis/counts';
import { messagesApi } from '../../apis/messages';
import type { Span } from '../../log/record-source';
import { asTime } from '../../util/fields';
import { asArray, asString, dig, type Json, type JsonObject } from '../../util/json';
import { Additions, sizeOf } from '../additions';
import { type Description, Titles } from '../description';
import type { ExchangeWithBody, Format, Reader } from '../exchange';
import type { History } from '../history';

// The store and the export of both major versions are first brought into these rows, which hold only what is used.

export function sessionRow(info: Json | undefined): JsonObject {
  const directory = dig(info, 'directory') ?? dig(info, 'location', 'directory') ?? null;
  return { opencode: 'session', id: dig(info, 'id') ?? null, title: dig(info, 'title') ?? null, directory };
}

/** Version 1 has a `role`, and its text in `parts`. Version 2 has a `type`. A reply that is still coming has no row. */
export function messageRows(message: Json | undefined, parts: Json | undefined): JsonObject[] {
  const at = (...path: string[]): Json => dig(message, ...path) ?? null;
  const kind = at('role') ?? at('type');
  if (kind === 'user') {
    const words = asArray(parts).find((part) => dig(part, 'type') === 'text' && !dig(part, 'synthetic'));
    return [
      {
        opencode: kind,
        ask: askOf(asString(dig(words, 'text') ?? at('text')) ?? '') ?? null,
        size: sizeOf([
          at('text'),
          at('files'),
          ...asArray(parts).map((part) => ({ text: dig(part, 'text'), url: dig(part, 'url') })),
        ]),
      },
    ];
  }
  if (kind === 'compaction') return at('status') === 'completed' || !at('status') ? [{ opencode: kind }] : [];
  if (kind !== 'assistant' || !(at('time', 'completed') ?? at('error') ?? at('finish'))) return [];
  return [
    {
      opencode: kind,
      start: at('time', 'created'),
      model: at('modelID') ?? at('model', 'id'),
      tokens: at('tokens'),
      // Only early builds of version 1 count reasoning within the output, and they have no total.
      isReasoningApart: at('type') !== null,
      failed: at('error') !== null,
      isSummary: at('summary') === true,
      ...sizesOfReply(asArray(at('content') ?? parts)),
    },
  ];
}

/** A tool's part holds both the call and its result. Version 2 calls the result `content`, and the tool `name`. */
function sizesOfReply(parts: Json[]): JsonObject {
  const calls = parts.filter((part) => dig(part, 'type') === 'tool');
  return {
    size: sizeOf(parts.map((part) => dig(part, 'text') ?? dig(part, 'state', 'input') ?? null)),
    results: calls.map((call) => ({
      tool: dig(call, 'tool') ?? dig(call, 'name') ?? null,
      size: sizeOf(['output', 'content', 'error', 'attachments'].map((field) => dig(call, 'state', field) ?? null)),
    })),
  };
}

class TranscriptReader implements Reader {
  private readonly titles = new Titles();
  private readonly additions = new Additions();
  private header: JsonObject = {};
  private history: History = { previousLine: undefined, ask: undefined, compacted: false };

  read(row: JsonObject, span: Span): ExchangeWithBody | undefined {
    if (row.opencode === 'assistant') return this.readReply(row, span);
    if (row.opencode === 'session') this.header = row;
    if (row.opencode === 'compaction') this.history.compacted = true;
    if (row.opencode === 'user') this.titles.noteUserWords((this.history.ask = asString(row.ask)));
    if (row.opencode === 'user') this.additions.add('user', numberAt(row, 'size') ?? 0);
    return undefined;
  }

  missRow(): void {
    this.history.hasGap = true;
  }

  describe(): Description {
    const title = asString(this.header.title);
    if (!/^(New|Child) session - /.test(title ?? '')) this.titles.name('agent', title);
    return { agent: openCode.name, title: this.titles.best, project: asString(this.header.directory) };
  }

  private readReply(row: JsonObject, span: Span): ExchangeWithBody {
    const count = (path: string): number => numberAt(row.tokens, path) ?? 0;
    const [model, time, side] = [asString(row.model), asTime(row.start), row.isSummary === true];
    const beyondPrompt = count('total') - count('input') - count('cache.read') - count('cache.write');
    const { usage } = usageFrom({
      input: numberAt(row.tokens, 'input'),
      read: countAt(row.tokens, 'cache.read'),
      write: countAt(row.tokens, 'cache.write'),
      output: Math.max(beyondPrompt, count('output') + (row.isReasoningApart ? count('reasoning') : 0)),
    });
    const failed = row.failed === true && !usage;
    // A summary is asked for with other instructions and no tools, so it goes on from nothing.
    const history: History = { ...this.history, previousLine: side ? undefined : this.history.previousLine };
    if (side) this.history.compacted ||= !failed;
    else if (!failed) {
      history.added = this.additions.take();
      this.history = { previousLine: span.line, ask: undefined, compacted: false };
      this.additions.add('reply', numberAt(row, 'size') ?? 0);
      for (const result of asArray(row.results))
        this.additions.add('result', numberAt(result, 'size') ?? 0, asString(dig(result, 'tool')));
    }
    const exchange = {
      span,
      // A fork gives its copy of a message a new id, and keeps the rest. Two sub-agents can start in one millisecond.
      id: time === undefined ? undefined : [model, time, usage?.input, usage?.cacheRead, usage?.output].join(' '),
      api: /claude/i.test(model ?? '') ? messagesApi : chatCompletionsApi,
      conversationId: asString(this.header.id),
      reasoned: count('reasoning') > 0,
    };
    return { exchange: { ...exchange, time, model, side, history, usage, failed }, body: undefined };
  }
}

export const openCode: Format = {
  name: 'opencode',
  writesMessagesOnce: true,
  recognises: (record) => typeof record.opencode === 'string' && !('request' in record),
  sessionOpenedBy: ({ opencode, id }) => (opencode === 'session' ? asString(id) : undefined),
  open: () => new TranscriptReader(),
};
