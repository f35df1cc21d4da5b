import { asArray, asString, dig, isObject, type Json, type JsonObject } from '../util/json';
import type { Api, LoggedBlock } from './api';
import { withoutBillingBlock } from './billing-header';
import { countAt, type LoggedCount, type LoggedCounts, numberAt } from './counts';
import { reportsFailure } from './errors';
import { forEachEvent } from './event-stream';
import { claudeTermsOf } from './messages-response';
import { openAiCacheOptions } from './openai-options';
import { REPLY_KEY_LENGTH } from './reply-key';
import {
  asOneBlock,
  blocksIn,
  blocksOfTool,
  endsOf,
  hasMessages,
  isInstruction,
  isMessage,
  sectionOf,
  splitInstructions,
} from './sections';
import type { Segment } from './terms';
import { breakpointOnMessage, typedBlocks, typedWriting } from './typed-blocks';

const hasBreakpoint = (message: JsonObject): boolean =>
  asArray(message.content).some((block) => dig(block, 'cache_control'));

function fieldBlocks(message: JsonObject, ...fields: string[]): LoggedBlock[] {
  return fields.flatMap((field) => (message[field] ? [{ at: `.${field}`, raw: message[field] }] : []));
}

function chatBlocksOf(item: Json, segment: Segment): LoggedBlock[] {
  if (segment === 'tools') return blocksOfTool(item);
  if (!isMessage(item)) return asOneBlock(item);
  const blocks = [
    ...fieldBlocks(item, 'name', 'tool_call_id', 'reasoning_content'),
    ...blocksIn(item, 'content'),
    ...fieldBlocks(item, 'refusal', 'function_call'),
    ...asArray(item.tool_calls).map((raw, index) => ({ at: `.tool_calls[${index}]`, raw })),
  ];
  return withoutBillingBlock(blocks, segment);
}

/** OpenAI Chat Completions, and the many hosts that copy it. */
export const chatCompletionsApi: Api = {
  ...typedBlocks,
  name: 'Chat Completions',
  storedName: 'chat-completions',
  // Cohere's own API has the same messages and tools.
  address: /\/chat\/completions$|\/v2\/chat$/,

  fit(body, model) {
    if (!hasMessages(body)) return 'no';
    const ends = endsOf(body);
    if (dig(body, 'tools', 0, 'function') || isInstruction(ends[0])) return 'certain';
    if (ends.some((message) => message.role === 'tool' || message.tool_calls)) return 'certain';
    // Only plain turns are left, which Messages spells alike. The model tells which of the two is likelier.
    const isMessages = !model || /claude|anthropic/i.test(model) || body.cache_control || ends.some(hasBreakpoint);
    return isMessages ? 'possible' : 'certain';
  },

  sections(body) {
    const [system, messages] = splitInstructions(sectionOf(body, 'messages'));
    return { tools: [sectionOf(body, body.functions ? 'functions' : 'tools')], system: [system], messages: [messages] };
  },
  blocksOf: chatBlocksOf,
  writing: { ...typedWriting, systemItems: (content) => [{ role: 'system', content }] },
  outerBreakpointsOf: (item) => breakpointOnMessage(item, () => chatBlocksOf(item, 'system').length),

  settings: {
    response_format: 'format',
    reasoning_effort: 'effort',
    reasoning: 'effort',
    thinking: 'thinking',
    tool_choice: 'toolChoice',
    prompt_cache_key: 'cacheKey',
    verbosity: 'verbosity',
    parallel_tool_calls: 'parallelCalls',
    service_tier: 'serviceTier',
  },
  cacheOptionsOf: openAiCacheOptions,

  response: {
    owns: (response) => Array.isArray(response.choices),
    streamSign: /"choices"/,
    foldStream: foldChatStream,
    replyOf: (response) =>
      asArray(response.choices)
        .slice(0, 1)
        .map((choice) => dig(choice, 'message') ?? null),
    factsOf: (response) => ({
      loggedUsage: withLlamaCppRead(response),
      responseId: asString(response.id),
      responseModel: asString(response.model),
      tier: response.service_tier,
    }),
    countsOf: (usage) => chatCountsOf(usage) ?? cohereCountsOf(usage),
  },
};

const LATE_FIELDS = ['id', 'model', 'provider', 'service_tier', 'timings'];

/** No server holds a history of this API, so a reply's first words and first call are all that is ever needed. */
function foldChatStream(stream: string): JsonObject {
  const response: JsonObject = {};
  const message = { content: '', tool_calls: [] as Json[] };
  forEachEvent(stream, (chunk) => {
    for (const field of LATE_FIELDS) if (chunk[field]) response[field] = chunk[field];
    if (reportsFailure(chunk.error)) response.error = true;
    const choice = dig(chunk, 'choices', 0);
    // Groq, Kimi and Cohere have places of their own for it.
    response.usage =
      chunk.usage ??
      dig(chunk, 'x_groq', 'usage') ??
      dig(choice, 'usage') ??
      dig(chunk, 'delta', 'usage') ??
      response.usage;
    if (message.content.length < REPLY_KEY_LENGTH) message.content += asString(dig(choice, 'delta', 'content')) ?? '';
    const id = dig(choice, 'delta', 'tool_calls', 0, 'id');
    if (id) message.tool_calls.push({ id });
  });
  return { ...response, choices: [{ message }] };
}

/** Older llama.cpp has its read only among its timings. */
function withLlamaCppRead({ usage, timings }: JsonObject): Json | undefined {
  const read = dig(timings, 'cache_n');
  return read !== undefined && isObject(usage) ? { cached_tokens: read, ...usage } : usage;
}

function chatCountsOf(usage: JsonObject): LoggedCounts | undefined {
  if (!('prompt_tokens' in usage)) return undefined;
  const [prompt, total] = [numberAt(usage, 'prompt_tokens'), numberAt(usage, 'total_tokens')];
  const completion = numberAt(usage, 'completion_tokens', 'output_tokens');
  const reasoning = numberAt(usage, 'completion_tokens_details.reasoning_tokens') ?? 0;
  // xAI leaves reasoning out of its completion count, which the total shows.
  const omitsReasoning = completion !== undefined && total === (prompt ?? 0) + completion + reasoning;
  // A gateway may fill some of these names with 0 and have the count under another.
  const countAmong = (...paths: string[]): LoggedCount =>
    countAt(usage, ...paths.filter((path) => numberAt(usage, path))) ?? countAt(usage, ...paths);
  return {
    prompt,
    total,
    read: countAmong(
      'cache_read_input_tokens',
      'prompt_tokens_details.cached_tokens',
      'prompt_cache_hit_tokens',
      'num_cached_tokens',
      'cached_tokens',
    ),
    write: countAmong(
      'cache_creation_input_tokens',
      'prompt_tokens_details.cache_write_tokens',
      'prompt_tokens_details.cache_creation_tokens',
      'prompt_tokens_details.cache_creation_input_tokens',
    ),
    cacheWrite1h: numberAt(
      usage,
      'cache_creation.ephemeral_1h_input_tokens',
      'prompt_tokens_details.cache_creation_token_details.ephemeral_1h_input_tokens',
      'prompt_tokens_details.cache_write_tokens_details.ttl_12h_tokens',
    ),
    output: omitsReasoning ? completion + reasoning : completion,
    terms: claudeTermsOf(usage),
  };
}

/** Cohere counts all that the model saw, cached or not, and beside that the smaller part that it bills. */
function cohereCountsOf(usage: JsonObject): LoggedCounts | undefined {
  const prompt = numberAt(usage, 'tokens.input_tokens', 'billed_units.input_tokens');
  if (prompt === undefined) return undefined;
  return {
    prompt,
    read: countAt(usage, 'cached_tokens'),
    write: undefined,
    freeTokens: Math.max(0, prompt - (numberAt(usage, 'billed_units.input_tokens') ?? prompt)),
    output: numberAt(usage, 'billed_units.output_tokens', 'tokens.output_tokens'),
  };
}
