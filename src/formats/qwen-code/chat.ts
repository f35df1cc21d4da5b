import { askOf } from '../../apis/ask';
import { geminiApi } from '../../apis/gemini';
import { promptTokensOf } from '../../apis/outcome';
import { readUsage } from '../../apis/usage';
import type { Span } from '../../log/record-source';
import { asTime } from '../../util/fields';
import { asArray, asString, dig, isObject, type Json, type JsonObject } from '../../util/json';
import { Additions, sizeOf } from '../additions';
import { type Description, Titles } from '../description';
import { amend, type Exchange, type ExchangeWithBody, type Format, type Reader } from '../exchange';
import { type Note, type Parent, RowTree } from '../row-tree';

/** The rows are linked as Claude Code's are. Their messages and counts have Gemini's shape, whichever API was called. */
class ChatReader implements Reader {
  private readonly tree = new RowTree();
  private readonly titles = new Titles();
  /** Responses since the last reply's row, by the size of their prompts. Each is a side call until a row claims it. */
  private readonly withoutRow = new Map<number, Exchange>();
  private readonly additions = new Additions();
  private project: string | undefined;

  read(record: JsonObject, span: Span): ExchangeWithBody | undefined {
    const call = this.callIn(record, span);
    for (const part of asArray(dig(record.message, 'parts'))) {
      const result = dig(part, 'functionResponse');
      const kind = result ? 'result' : record.type === 'assistant' ? 'reply' : 'user';
      this.additions.add(kind, sizeOf(part), asString(dig(result, 'name')));
    }
    return call;
  }

  private callIn(record: JsonObject, span: Span): ExchangeWithBody | undefined {
    const { uuid, parentUuid, systemPayload, usageMetadata } = record;
    this.project ??= asString(record.cwd);
    this.titles.name('user', asString(dig(systemPayload, 'customTitle')));
    const conversationId = asString(record.sessionId) ?? '';
    const parent: Parent = typeof parentUuid === 'string' ? { kind: 'named', id: parentUuid } : { kind: 'none' };
    const row = this.tree.add(this.noteIn(record), asString(uuid), parent, conversationId);
    const event = responseEventIn(dig(systemPayload, 'uiEvent'));
    const counts = event?.counts ?? usageMetadata;
    const usage = isObject(counts) ? readUsage(counts, geminiApi).usage : undefined;
    if (!usage) return undefined;
    if ('forkedFrom' in record) {
      if (!event) row.note.copiedUsage = usage;
      return undefined;
    }

    const time = asTime(record.timestamp);
    const model = asString(event?.model ?? record.model);
    const exchange: Exchange = { span, id: asString(uuid), api: geminiApi, time, model, conversationId, usage };
    if (event) {
      exchange.side = true;
      if (!event.isOfSubAgent) this.withoutRow.set(promptTokensOf(usage), exchange);
      return { exchange, body: undefined };
    }
    const noted = this.withoutRow.get(promptTokensOf(usage));
    this.withoutRow.clear();
    row.note.request = noted ?? exchange;
    const lead = this.tree.leadingTo(row, time);
    if (lead.history) lead.history.added = this.additions.take();
    amend(row.note.request, { usage, side: undefined, ...lead });
    return noted ? undefined : { exchange, body: undefined };
  }

  describe(): Description {
    const { titles, project, tree } = this;
    return { agent: qwenCode.name, title: titles.best, project, sinceLastReply: tree.sinceLastReply() };
  }

  private noteIn({ type, subtype, message, timestamp, systemPayload }: JsonObject): Note {
    if (dig(systemPayload, 'uiEvent', 'event.name') === 'qwen-code.api_error') return { waits: true };
    if (type !== 'user' && type !== 'tool_result') return { compacted: subtype === 'chat_compression' };
    const words = asArray(dig(message, 'parts')).map((part) => dig(part, 'text'));
    const ask = type === 'user' ? askOf(asString(words.find(Boolean)) ?? '') : undefined;
    this.titles.noteUserWords(ask);
    return { ask, inputAt: asTime(timestamp) };
  }
}

/** Each response is noted as an event. For a sub-agent's, a summary or a dropped reply, that is all there is. */
function responseEventIn(
  event: Json | undefined,
): { model?: Json; counts: JsonObject; isOfSubAgent: boolean } | undefined {
  if (!isObject(event) || event['event.name'] !== 'qwen-code.api_response') return undefined;
  const counts = {
    promptTokenCount: event.input_token_count,
    cachedContentTokenCount: event.cached_content_token_count,
    candidatesTokenCount: event.output_token_count,
  };
  return { model: event.model, counts, isOfSubAgent: Boolean(event.subagent_name) };
}

export const qwenCode: Format = {
  name: 'Qwen Code',
  writesMessagesOnce: true,
  recognises: (record) =>
    'parentUuid' in record &&
    ('systemPayload' in record || 'usageMetadata' in record || Array.isArray(dig(record.message, 'parts'))),
  open: () => new ChatReader(),
};
