import { numberAt } from '../../apis/counts';
import { asArray, asString, dig, isObject, type Json, type JsonObject } from '../../util/json';
import { parsed } from '../normalised-call';

const TYPE = /^(GENERATION|SPAN|EVENT|AGENT|TOOL|CHAIN|RETRIEVER|EVALUATOR|EMBEDDING|GUARDRAIL)$/;

/** Langfuse's word for a span. */
export const isObservation = (record: JsonObject): boolean =>
  'traceId' in record && TYPE.test(asString(record.type) ?? '');

/** Its own fields under OpenTelemetry's names, with the attributes of the span that it was made from. */
export function attributesOfObservation(observation: JsonObject): JsonObject {
  const [metadata, input] = [parsed(observation.metadata), parsed(observation.input)];
  const original = dig(metadata, 'attributes');
  const model = observation.model ?? observation.providedModelName;
  const listed = asArray(dig(input, 'messages') ?? input);
  const messages = listed.filter((item) => !isToolDefinition(item)).map(withToolCalls);
  const tools = listed.filter(isToolDefinition).map((item) => dig(item, 'content') ?? null);
  const usage = usageOf(parsed(observation.usageDetails ?? observation.usage));
  // Any span may be marked as a generation. A call has a model, and something that went in or came of it.
  const hasSubstance = observation.input || Object.keys(usage).length > 0 || observation.level === 'ERROR';
  return {
    ...(isObject(original) ? original : {}),
    'gen_ai.operation.name': observation.type === 'GENERATION' && model && hasSubstance ? 'chat' : 'step',
    'gen_ai.request.model': model,
    'gen_ai.input.messages': dig(messages, 0, 'role') ? messages : undefined,
    'gen_ai.system_instructions': dig(input, 'system'),
    'gen_ai.tool.definitions': tools.length > 0 ? tools : (dig(input, 'tools') ?? dig(metadata, 'tools')),
    'session.id': observation.sessionId,
    'service.name': dig(metadata, 'resourceAttributes', 'service.name'),
    ...usage,
  };
}

/** Its handler for LangChain lists the tools after the messages, as if they were more of them. */
const isToolDefinition = (item: Json): boolean =>
  dig(item, 'role') === 'tool' &&
  !dig(item, 'tool_call_id') &&
  Boolean(dig(item, 'content', 'function') ?? dig(item, 'content', 'name'));

function withToolCalls(message: Json): Json {
  const calls = dig(message, 'additional_kwargs', 'tool_calls');
  return calls && isObject(message) ? { tool_calls: calls, ...message } : message;
}

/** Each token should be under one name only, so that `input` leaves out the cached ones. The total shows if it does not. */
function usageOf(usage: Json | undefined): JsonObject {
  const input = numberAt(usage, 'input');
  if (input === undefined) return {};
  const read = numberAt(usage, 'input_cached_tokens', 'input_cache_read', 'cache_read_input_tokens');
  const write = numberAt(usage, 'input_cache_creation', 'input_cache_write', 'cache_creation_input_tokens');
  const [total, text = 0] = [numberAt(usage, 'total'), numberAt(usage, 'output')];
  const isInclusive = total === input + text;
  const reasoning = numberAt(usage, 'output_reasoning_tokens', 'output_reasoning') ?? 0;
  return {
    'gen_ai.usage.input_tokens': isInclusive ? input : input + (read ?? 0) + (write ?? 0),
    'gen_ai.usage.cache_read.input_tokens': read,
    'gen_ai.usage.cache_creation.input_tokens': write,
    'gen_ai.usage.output_tokens': isInclusive ? text : text + reasoning,
  };
}
