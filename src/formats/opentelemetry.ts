import { normalisedBody } from '../apis/normalised';
import type { Records, Span } from '../log/record-source';
import { asCount, asId, asTime } from '../util/fields';
import { asArray, asString, dig, isObject, type Json, type JsonObject } from '../util/json';
import type { Format, Reader } from './exchange';
import { NormalisedCalls, promptPartIn } from './normalised-call';
import type { Producer } from './producer';

/** OTLP wraps each value in an object that names its type. */
function valueOf(wrapped: Json | undefined): Json {
  const [type, value = null] = (isObject(wrapped) && Object.entries(wrapped)[0]) || [];
  if (type === 'arrayValue') return asArray(dig(value, 'values')).map(valueOf);
  return type === 'kvlistValue' ? asMap(dig(value, 'values')) : value;
}

/** An SDK's own dump has a map already. */
function asMap(pairs: Json | undefined): JsonObject {
  if (isObject(pairs)) return pairs;
  return Object.fromEntries(
    asArray(pairs).map((pair) => [asString(dig(pair, 'key')) ?? '', valueOf(dig(pair, 'value'))]),
  );
}

/** An agent's span repeats the usage of the calls within it. */
const MODEL_CALL = /^(chat|text_completion|generate_content)$/;

function startOf({ startTimeUnixNano, startTime, start_time }: JsonObject): number | undefined {
  const start = startTimeUnixNano ?? startTime ?? start_time;
  return asTime(Array.isArray(start) ? Number(start[0]) + Number(start[1]) / 1e9 : start);
}

function bodyIn(attributes: JsonObject): JsonObject | undefined {
  const partOf = (name: string): Json | undefined => promptPartIn(attributes[`gen_ai.${name}`]);
  const messages = partOf('input.messages');
  if (!Array.isArray(messages)) return undefined;
  const tools = partOf('tool.definitions') ?? null;
  return normalisedBody({ tools, system: partOf('system_instructions') ?? null, messages });
}

function open(records: Records): Reader {
  const calls = new NormalisedCalls();
  // By the conventions the input includes the cached tokens, but some libraries pass on Anthropic's own count.
  const leavesOutCache = new Set<string | undefined>();
  const answered = new Set<string>();
  return {
    read(record: JsonObject, span: Span) {
      const attributes = asMap(record.attributes);
      const text = (name: string): string | undefined => asId(attributes[`gen_ai.${name}`]);
      const count = (...names: string[]): number | undefined =>
        names.map((name) => asCount(attributes[`gen_ai.usage.${name}`])).find((found) => found !== undefined);
      if (!MODEL_CALL.test(text('operation.name') ?? '')) return undefined;

      // A framework and the SDK within it may each record the call.
      const responseId = text('response.id');
      const callKey = responseId && `${asId(record.traceId)} ${responseId}`;
      if (callKey && answered.has(callKey)) return undefined;
      if (callKey) answered.add(callKey);

      const sessionId = text('conversation.id') ?? asId(attributes['session.id']);
      const [responseModel, status] = [text('response.model'), dig(record, 'status', 'code')];
      const model = text('request.model') ?? responseModel;
      const failed = 'error.type' in attributes || status === 2 || status === 'STATUS_CODE_ERROR';
      const id = text('response.id') ?? asId(record.spanId);
      const input = count('input_tokens', 'prompt_tokens');
      const read = count('cache_read.input_tokens', 'cache_read_input_tokens');
      const write = count('cache_creation.input_tokens', 'cache_write.input_tokens', 'cache_creation_input_tokens');
      const cached = (read ?? 0) + (write ?? 0);
      if (/claude/i.test(model ?? '') && (input ?? Infinity) < cached) leavesOutCache.add(model);
      const prompt = input !== undefined && leavesOutCache.has(model) ? input + cached : input;
      return calls.add(
        { span, id, model, responseModel, sessionId, failed, time: startOf(record) },
        { prompt, read, write, output: count('output_tokens', 'completion_tokens') },
        bodyIn(attributes),
        // Sub-agents and side calls share a conversation's id.
        { thread: sessionId && `${sessionId} ${text('agent.name')} ${model}` },
      );
    },
    bodyAt: (span) => bodyIn(asMap(records.recordAt(span).attributes)),
  };
}

const openTelemetry: Format = {
  name: 'OpenTelemetry',
  recognises: (record) =>
    'startTimeUnixNano' in record || (isObject(record.attributes) && 'gen_ai.operation.name' in record.attributes),
  open,
};

export const openTelemetryProducer: Producer = {
  name: openTelemetry.name,
  formats: [openTelemetry],
  usualLogs: () => [],
  documentStart: /^\{\s*"resourceSpans"/,
  // A collector writes a batch on each line, and those are followed as they come.
  envelope: { start: /^\{\s*\n\s*"resourceSpans"/, field: 'spans' },
  unwrap({ resourceSpans, resourceMetrics, resourceLogs }) {
    if (!Array.isArray(resourceSpans ?? resourceMetrics ?? resourceLogs)) return undefined;
    return asArray(resourceSpans)
      .flatMap((resource) => asArray(dig(resource, 'scopeSpans')))
      .flatMap((scope) => asArray(dig(scope, 'spans')))
      .flatMap((record) => (isObject(record) ? { record } : []));
  },
};
