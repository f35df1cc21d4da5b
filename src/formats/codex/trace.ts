import { join } from 'node:path';
import { askIn } from '../../apis/ask';
import { responsesApi } from '../../apis/responses';
import type { Records, Span } from '../../log/record-source';
import { asTime } from '../../util/fields';
import { asArray, asString, dig, isObject, type Json, type JsonObject } from '../../util/json';
import { CallsBeside, type Fetched } from '../beside';
import { type Description, Titles } from '../description';
import type { ExchangeWithBody, Format, Reader } from '../exchange';
import { pathsIn } from '../folders';
import { pathIn, type Producer } from '../producer';
import { TracePayloads } from './trace-payloads';

const INDEX = 'trace.jsonl';

/** A call is read at the row that ends it, by which time its request has been written out. */
class TraceReader extends CallsBeside implements Reader {
  private readonly payloads: TracePayloads;
  private readonly started = new Map<Json | undefined, JsonObject>();
  private readonly titles = new Titles();
  private project: string | undefined;

  constructor(records: Records) {
    super(responsesApi);
    this.payloads = new TracePayloads(records);
  }

  read(row: JsonObject, span: Span): ExchangeWithBody | undefined {
    const event = row.payload as JsonObject;
    const { type, inference_call_id: callId, response_payload: responseAt } = event;
    if (type === 'thread_started') this.project ??= asString(this.payloads.at(event.metadata_payload).value?.cwd);
    if (type === 'inference_started') this.started.set(callId, row);
    if (!/^inference_(completed|failed|cancelled)$/.test(asString(type) ?? '')) return undefined;

    const start = this.started.get(callId) ?? row;
    this.started.delete(callId);
    const requestAt = dig(start, 'payload', 'request_payload');
    const call = this.add(
      {
        span,
        id: asString(event.response_id),
        time: asTime(start.wall_time_unix_ms),
        model: asString(dig(start, 'payload', 'model')),
        conversationId: asString(start.thread_id),
        turnId: asString(start.codex_turn_id),
        failed: type !== 'inference_completed',
      },
      { body: () => this.payloads.at(requestAt), response: () => asOnTheWire(this.payloads.at(responseAt)) },
    );
    if (!this.titles.best) this.titles.noteUserWords(askIn(asArray(call.body?.input), responsesApi));
    return call;
  }

  describe(): Description {
    return { agent: codexTrace.name, title: this.titles.best, project: this.project };
  }
}

/** Codex renames the fields of a response, and flattens its counts. */
function asOnTheWire({ value: response, lost }: Fetched<JsonObject>): Fetched<Json> {
  if (!response) return { lost };
  const { response_id: id = null, output_items: output = [], token_usage: tokens } = response;
  if (!isObject(tokens)) return { value: { id, output } };
  const { cached_input_tokens: read = null, cache_write_input_tokens: write } = tokens;
  const details = { cached_tokens: read, ...(write === undefined ? {} : { cache_write_tokens: write }) };
  return { value: { id, output, usage: { ...tokens, input_tokens_details: details } } };
}

const codexTrace: Format = {
  name: 'Codex trace',
  writesMessagesOnce: true,
  recognises: (record) => 'wall_time_unix_ms' in record && isObject(record.payload),
  open: (records) => new TraceReader(records),
};

export const codexTraceProducer: Producer = {
  name: codexTrace.name,
  formats: [codexTrace],
  indexName: INDEX,
  usualLogs(where) {
    const root = pathIn(where, 'CODEX_ROLLOUT_TRACE_ROOT');
    return root ? pathsIn(root).map((bundle) => join(bundle, INDEX)) : [];
  },
};
