import { askOf } from '../../apis/ask';
import { responsesApi } from '../../apis/responses';
import { readUsage } from '../../apis/usage';
import { asTime } from '../../util/fields';
import { asArray, asString, dig, isObject, type Json, type JsonObject } from '../../util/json';
import { MINUTE } from '../../util/durations';
import type { Records, Span } from '../../log/record-source';
import { Additions, sizeOf } from '../additions';
import { BODY_FIELDS } from '../call';
import { type Description, Titles } from '../description';
import type { Exchange, ExchangeWithBody, Format, Reader } from '../exchange';
import type { Addition } from '../history';
import { type LinkedRow, RowTree } from '../row-tree';
import { rowsBeforeFork } from './history-base';

/** In public sessions, nearly all is missed after 2% of pauses under a minute, 21% of those of 5 to 10, and 59% up to 30. */
const LIKELY_LIFETIME = 5 * MINUTE;

/** The first `session_meta`. Later ones are those of a resume, or of the parent that a fork replays. */
interface Header {
  id: string | undefined;
  project: string | undefined;
  writtenAt: number | undefined;
  /** The `ordinal` of a fork's first row of its own, where the version says. */
  ownFrom: number;
}

/** A reply whose usage is still to come. That can be after the results of its tool calls. */
interface OpenReply {
  row: LinkedRow;
  at: number | undefined;
  reasoned: boolean;
  /** What was added to the context before it. */
  added: Addition[];
}

class RolloutReader implements Reader {
  private readonly tree = new RowTree();
  private readonly titles = new Titles();
  private readonly additions = new Additions();
  private readonly turnIds: string[] = [];
  private readonly responseIds = new Set<string>();
  private header: Header | undefined;
  /** A fork begins with its parent's rows, under new times. */
  private isReplay = false;
  private model: string | undefined;
  private tier: string | undefined;
  private totalTokens: Json | undefined;
  private reply: OpenReply | undefined;

  constructor(private readonly records: Records) {}

  read(record: JsonObject, span: Span): ExchangeWithBody | undefined {
    const { type, ordinal } = record;
    const payload = record.payload as JsonObject;
    const at = asTime(record.timestamp);
    if (typeof ordinal === 'number' && ordinal >= (this.header?.ownFrom ?? Infinity)) this.isReplay = false;

    if (type === 'token_usage_record') return this.readUsageRecord(payload, span, at);
    if (type === 'event_msg' && payload.type === 'token_count') return this.readTokenCount(payload, span, at);
    if (type === 'event_msg') this.readEvent(payload, at);
    else if (type === 'response_item') this.readItem(payload, at);
    else if (type === 'session_meta') this.readHeader(payload, at);
    else if (type === 'turn_context') this.readContext(payload);
    else if (type === 'compacted') this.startOver({ compacted: true, inputAt: at });
    return undefined;
  }

  /** A replayed header is of an older session, as its id shows, and is written after the fork's own. */
  isReplayed({ timestamp, payload }: JsonObject): boolean {
    const { id = '', writtenAt = 0 } = this.header ?? {};
    return this.isReplay && (asString(dig(payload, 'id')) ?? '') < id && (asTime(timestamp) ?? Infinity) >= writtenAt;
  }

  missRow(): void {
    this.tree.add({ hasGap: true });
  }

  describe(): Description {
    return {
      agent: codex.name,
      title: this.titles.best,
      project: this.header?.project,
      sinceLastReply: this.tree.sinceLastReply(),
    };
  }

  private readHeader(payload: JsonObject, writtenAt: number | undefined): void {
    if (this.header) return;
    const ownFrom = payload.subagent_history_start_ordinal;
    this.header = {
      id: asString(payload.id),
      project: asString(payload.cwd),
      writtenAt,
      ownFrom: typeof ownFrom === 'number' ? ownFrom : Infinity,
    };
    this.isReplay = typeof payload.forked_from_id === 'string';
    for (const { record, span } of this.isReplay ? rowsBeforeFork(payload.history_base, this.records) : [])
      if (isRow(record)) this.read(record, span);
  }

  private readContext(payload: JsonObject): void {
    this.model = asString(payload.model) ?? this.model;
    this.startOver({ settings: { effort: asString(payload.effort) ?? 'default' } });
  }

  private readSettings(settings: Json | undefined): void {
    this.model = asString(dig(settings, 'model')) ?? this.model;
    this.tier = asString(dig(settings, 'service_tier'));
  }

  private readEvent(event: JsonObject, at: number | undefined): void {
    const { type, item, num_turns: turns } = event;
    if (type === 'task_started') this.startTurn(asString(event.turn_id));
    else if (type === 'task_complete' || type === 'turn_aborted' || type === 'error') this.tree.add({ waits: true });
    else if (type === 'user_message') this.noteUserWords(event.message, at);
    else if (dig(item, 'type') === 'UserMessage' && type === 'item_completed')
      this.noteUserWords(
        asArray(dig(item, 'content'))
          .map((part) => dig(part, 'text'))
          .find(Boolean),
        at,
      );
    else if (type === 'thread_name_updated') this.titles.name('user', asString(event.thread_name));
    else if (type === 'thread_settings_applied') this.readSettings(event.thread_settings);
    else if (type === 'thread_rolled_back' && typeof turns === 'number' && turns > 0)
      this.tree.rewindTo(this.turnIds.splice(-turns)[0]);
  }

  /** Ids begin with their time, so a turn of the fork's own sorts after the fork's id. */
  private startTurn(id: string | undefined): void {
    this.startOver({}, id);
    if (id === undefined) return;
    this.turnIds.push(id);
    if (id > (this.header?.id ?? '')) this.isReplay = false;
  }

  private noteUserWords(words: Json | undefined, at: number | undefined): void {
    const ask = askOf(asString(words) ?? '');
    if (!this.isReplay) this.titles.noteUserWords(ask);
    this.tree.add({ ask, inputAt: at });
  }

  private readItem(item: JsonObject, at: number | undefined): void {
    const { type, role, call_id: callId } = item;
    const isInput = type === 'message' ? role !== 'assistant' : asString(type)?.endsWith('_output');
    if (isInput) this.tree.add({ inputAt: at });
    else (this.reply ??= this.openReply(at)).reasoned ||= type === 'reasoning';

    if (!isInput && callId !== undefined) this.additions.noteCall(callId, responsesApi.toolUseOf(item, item).name);
    if (isInput && type !== 'message') this.additions.addResultOf(callId, sizeOf(item));
    else this.additions.add(isInput ? 'user' : 'reply', sizeOf(item));
  }

  private openReply(at: number | undefined): OpenReply {
    return { row: this.tree.add({}), at, reasoned: false, added: this.additions.take() };
  }

  /** For a row that never comes within a reply. One that is still open was cut short, and gets no usage. */
  private startOver(note: LinkedRow['note'], id?: string): void {
    if (this.reply) this.additions.putBack(this.reply.added);
    this.reply = undefined;
    this.tree.add(note, id);
  }

  private readUsageRecord(payload: JsonObject, span: Span, at: number | undefined): ExchangeWithBody | undefined {
    const id = asString(payload.response_id);
    if (id === undefined || this.responseIds.has(id)) return undefined;
    this.responseIds.add(id);
    return this.endReply(payload.usage, { span, id, model: asString(payload.model) ?? this.model }, at);
  }

  /** The event is repeated whenever the rate limits change, and beside each `token_usage_record`. */
  private readTokenCount({ info }: JsonObject, span: Span, at: number | undefined): ExchangeWithBody | undefined {
    const total = dig(info, 'total_token_usage', 'total_tokens');
    if (typeof total !== 'number' || total === this.totalTokens || this.responseIds.size > 0) return undefined;
    this.totalTokens = total;
    const id = `${this.turnIds.at(-1) ?? this.header?.id} ${total}`;
    return this.endReply(dig(info, 'last_token_usage'), { span, id, model: this.model }, at);
  }

  private endReply(
    tokens: Json | undefined,
    { span, id, model }: Pick<Exchange, 'span' | 'id' | 'model'>,
    endedAt: number | undefined,
  ): ExchangeWithBody | undefined {
    const { usage } = readUsage(asOnTheWire(tokens), responsesApi, { loggedUsage: tokens, tier: this.tier });
    if (!usage) return undefined;
    const { row, at, reasoned, added } = this.reply ?? this.openReply(endedAt);
    this.reply = undefined;
    if (this.isReplay) {
      row.note.copiedUsage = usage;
      this.additions.putBack(added);
      return undefined;
    }
    const { history, time, inheritedTokens } = this.tree.leadingTo(row, at);
    row.note.request = {
      span,
      id,
      model,
      history: history && { ...history, added, likelyLifetime: LIKELY_LIFETIME },
      time,
      inheritedTokens,
      api: responsesApi,
      conversationId: this.header?.id ?? '',
      usage,
      reasoned: reasoned || Boolean(dig(tokens, 'reasoning_output_tokens')),
    };
    return { exchange: row.note.request, body: undefined };
  }
}

/** Codex flattens the counts that the API nests. */
function asOnTheWire(tokens: Json | undefined): Json | undefined {
  if (!isObject(tokens)) return undefined;
  const details = { cached_tokens: tokens.cached_input_tokens, cache_write_tokens: tokens.cache_write_input_tokens };
  return { input_tokens: tokens.input_tokens, output_tokens: tokens.output_tokens, input_tokens_details: details };
}

const FIELDS = new Set(['timestamp', 'ordinal', 'type', 'payload', 'metadata']);
const PROMPT_FIELDS = ['messages', 'input', 'contents', ...BODY_FIELDS];

/** Versions add types of row, so a row is known by its fields. A plain log can have the same, around a request. */
function isRow(record: JsonObject): boolean {
  const { type, timestamp, payload } = record;
  if (typeof type !== 'string' || timestamp === undefined || !isObject(payload)) return false;
  if (/^(session_meta|turn_context|response_item|event_msg|compacted|token_usage_record)$/.test(type)) return true;
  return Object.keys(record).every((field) => FIELDS.has(field)) && !PROMPT_FIELDS.some((field) => field in payload);
}

export const codex: Format = {
  name: 'Codex',
  writesMessagesOnce: true,
  recognises: isRow,
  sessionOpenedBy: ({ type, payload }) => (type === 'session_meta' ? asString(dig(payload, 'id')) : undefined),
  open: (records) => new RolloutReader(records),
};
