import { asArray, asString, dig, isObject, type Json, type JsonObject } from '../util/json';
import type { Api, HistoryLink, LoggedBlock } from './api';
import { countAt, numberAt } from './counts';
import { forEachEvent } from './event-stream';
import { openAiCacheOptions } from './openai-options';
import type { MissReason } from './outcome';
import { replyKeyFrom } from './reply-key';
import { asOneBlock, blocksIn, blocksOfTool, isMessage, roleField, sectionOf, splitInstructions } from './sections';
import type { Segment } from './terms';
import { contentWith } from './writing';

const typeOf = (item: Json | undefined): string => asString(dig(item, 'type')) ?? 'message';
const isCall = (type: string): boolean => type.endsWith('_call');
const isResult = (type: string): boolean => type.endsWith('_output');

/** Items that come from the model, apart from its messages and calls. A reference names one that the server has stored. */
const MODEL_ITEMS = new Set(['reasoning', 'item_reference', 'mcp_list_tools', 'mcp_approval_request']);
const SERVER_CALLS = new Set([
  'web_search_call',
  'file_search_call',
  'code_interpreter_call',
  'image_generation_call',
  'mcp_call',
]);
/** Notes on an item that the model never reads. */
const UNREAD = {
  id: null,
  status: null,
  annotations: null,
  logprobs: null,
  internal_chat_message_metadata_passthrough: null,
};

const MISS_REASONS = new Map<string, MissReason['changed']>([
  ['model_changed', 'model'],
  ['tools_changed', 'tools'],
  ['input_changed', 'messages'],
  ['context_compacted', 'compaction'],
  ...['prompt_cache_key', 'service_tier', 'text_format', 'reasoning_effort', 'verbosity'].map(
    (setting) => [`${setting}_changed`, 'settings'] as const,
  ),
]);

function historyLinkOf({ previous_response_id: previous, conversation }: JsonObject): HistoryLink | undefined {
  const id = asString(previous) ?? asString(conversation) ?? asString(dig(conversation, 'id'));
  return id ? { id, grows: id !== previous, holdsHead: false } : undefined;
}

/** A template that the server keeps, and fills with the variables of each request. */
const isStoredPrompt = (value: Json | undefined): value is JsonObject =>
  isObject(value) && typeof value.id === 'string' && !isMessage(value);

/** The template's text is not in the log, so what selects and fills it stands in for it. */
function storedPromptBlocks(prompt: JsonObject): LoggedBlock[] {
  const variables = Object.entries(isObject(prompt.variables) ? prompt.variables : {});
  return [
    ...blocksIn(prompt, 'id'),
    ...blocksIn(prompt, 'version'),
    // A value stays under its name, which tells whether it is a secret.
    ...variables.map(([name, value]) => ({ at: '', raw: { variables: { [name]: value } } })),
  ];
}

function responsesRoleOf(item: Json, segment: Segment): string | undefined {
  if (!isObject(item)) return segment === 'messages' ? 'user' : undefined;
  const type = typeOf(item);
  if (segment === 'tools' || 'role' in item) return roleField(item);
  return isResult(type) ? 'tool' : isCall(type) || MODEL_ITEMS.has(type) ? 'assistant' : 'user';
}

const textPart = (text: string): JsonObject => ({ type: 'input_text', text });

/** The results whose `output` can be a list of input parts. */
const TOOL_OUTPUTS = new Set(['function_call_output', 'custom_tool_call_output']);

/** A marker stands only on a part of the input, so a result has it on the last part of its output. */
function marked(part: JsonObject, marker: JsonObject): Json[] | undefined {
  if (typeOf(part).startsWith('input_')) return [{ ...part, ...marker }];
  if (!TOOL_OUTPUTS.has(typeOf(part)) || !part.output) return undefined;
  const parts = typeof part.output === 'string' ? [textPart(part.output)] : asArray(part.output);
  const last = parts.at(-1);
  return isObject(last) ? [{ ...part, output: parts.with(-1, { ...last, ...marker }) }] : undefined;
}

/** OpenAI Responses. */
export const responsesApi: Api = {
  name: 'Responses',
  storedName: 'responses',
  address: /\/responses(?:\/compact)?$/,

  fit(body) {
    if (isStoredPrompt(body.prompt) && !body.messages && !body.contents) return 'certain';
    const hasInput = typeof body.input === 'string' || Array.isArray(body.input);
    return hasInput && !body.messages && ('model' in body || 'instructions' in body) ? 'certain' : 'no';
  },

  sections(body) {
    // `items` is how a new conversation gets its start.
    const input = sectionOf(body, 'input', 'items');
    const [leading, messages] = historyLinkOf(body) ? [undefined, input] : splitInstructions(input);
    const stored = isStoredPrompt(body.prompt) ? [sectionOf(body, 'prompt')] : [];
    return {
      tools: [sectionOf(body, 'tools')],
      system: [...stored, { ...sectionOf(body, 'instructions'), isTextField: true }, ...(leading ? [leading] : [])],
      messages: [messages],
    };
  },
  roleOf: responsesRoleOf,
  blocksOf(item, segment) {
    if (segment === 'tools') return blocksOfTool(item);
    if (segment === 'system' && isStoredPrompt(item)) return storedPromptBlocks(item);
    return isMessage(item) && typeOf(item) === 'message' ? blocksIn(item, 'content') : asOneBlock(item);
  },
  outerBreakpointsOf: () => [],
  kindOf(block, role) {
    const type = typeOf(block);
    return role === 'tool' ? 'tool-result' : isCall(type) ? 'tool-call' : type === 'reasoning' ? 'thinking' : undefined;
  },
  toolNameOf: (tool) => asString(dig(tool, 'name') ?? dig(tool, 'server_label') ?? dig(tool, 'type')),
  toolUseOf(item) {
    const [type, namespace] = [typeOf(item), asString(dig(item, 'namespace'))];
    // A built-in tool has no name, and its call has a type such as `shell_call`.
    const name = isCall(type) ? (asString(dig(item, 'name')) ?? type.replace(/_call$/, '')) : undefined;
    return { id: dig(item, 'call_id'), name: name && namespace ? `${namespace.replace(/__$/, '')}__${name}` : name };
  },

  spelling: {
    verbatimFields: new Set(['parameters']),
    breakpointFields: new Set(['prompt_cache_breakpoint', 'cache_control']),
    contentFields: new Set(['output']),
    textBlock: (text) => ({ type: 'text', text }),
    respell(object, isWholeBlock) {
      const type = typeOf(object);
      if (type === 'input_text' || type === 'output_text') return { ...object, ...UNREAD, type: 'text' };
      return isWholeBlock && type !== 'item_reference' ? { ...object, ...UNREAD } : object;
    },
    isMedia: (holder, key, value) =>
      key === 'result'
        ? holder.type === 'image_generation_call'
        : (key === 'image_url' || key === 'file_data') && value.startsWith('data:'),
  },

  writing: {
    contentField: 'content',
    takesStrings: true,
    textPart,
    systemItems: (content) => [{ role: 'developer', content }],
    storedField: 'prompt',
    resultWith: (part, text) =>
      TOOL_OUTPUTS.has(typeOf(part)) ? { ...part, output: contentWith(part.output, textPart(text)) } : undefined,
    marked,
  },

  settings: {
    'text.format': 'format',
    'text.verbosity': 'verbosity',
    'reasoning.effort': 'effort',
    tool_choice: 'toolChoice',
    parallel_tool_calls: 'parallelCalls',
    service_tier: 'serviceTier',
    prompt_cache_key: 'cacheKey',
  },
  cacheOptionsOf: openAiCacheOptions,

  // Encrypted reasoning differs from one copy of a reply to the next, so it is no use here.
  replyKeyOf(reply) {
    const content = dig(
      reply.find((item) => typeOf(item) === 'message'),
      'content',
    );
    return replyKeyFrom(
      dig(
        reply.find((item) => dig(item, 'call_id')),
        'call_id',
      ),
      asString(content) ?? dig(content, 0, 'text'),
    );
  },
  replySpansItems: true,
  history: {
    linkOf: historyLinkOf,
    isKept: () => true,
    isWarmUp: ({ generate }) => generate === false,
    responseWith: (output) => ({ output }),
    storeAddress: /\/conversations$/,
  },

  response: {
    owns: (response) => Array.isArray(response.output),
    streamSign: /"type": ?"response\.|^event: ?response\./m,
    foldStream: foldResponsesStream,
    replyOf: (response) => asArray(response.output),
    factsOf(response) {
      const types = asArray(response.output).map(typeOf);
      return {
        loggedUsage: response.usage,
        failed: response.status === 'failed',
        responseId: asString(response.id),
        responseModel: asString(response.model),
        tier: response.service_tier,
        missReason: diagnosisOf(response.prompt_cache_diagnostics),
        compactsHistory: types.includes('compaction'),
        reasoned: types.includes('reasoning'),
        ranServerTools: types.some((type) => SERVER_CALLS.has(type)),
      };
    },
    countsOf(usage) {
      if (!('input_tokens' in usage) || ('cache_read_input_tokens' in usage && !usage.input_tokens_details))
        return undefined;
      return {
        prompt: numberAt(usage, 'input_tokens'),
        read: countAt(usage, 'input_tokens_details.cached_tokens'),
        write: countAt(usage, 'input_tokens_details.cache_write_tokens'),
        cacheWrite1h: numberAt(usage, 'input_tokens_details.cache_write_tokens_details.ttl_12h_tokens'),
        output: numberAt(usage, 'output_tokens'),
        total: numberAt(usage, 'total_tokens'),
      };
    },
  },
};

const TELLING_EVENT = /^(?:error|response\.(?:created|completed|done|incomplete|failed|output_item\.done))$/;

function foldResponsesStream(stream: string): JsonObject {
  let response: JsonObject = {};
  const items: Json[] = [];
  forEachEvent(
    stream,
    (event) => {
      if (isObject(event.response)) response = event.response;
      else if (event.type === 'response.output_item.done') items.push(event.item ?? null);
      else if (event.type === 'error') response.error = true;
    },
    (name) => name !== undefined && !TELLING_EVENT.test(name),
  );
  // ChatGPT's backend leaves the final output empty.
  return asArray(response.output).length > 0 ? response : { ...response, output: items };
}

function diagnosisOf(logged: Json | undefined): MissReason | undefined {
  const type = asString(dig(logged, 'reason'));
  if (type === undefined) return undefined;
  return { type, tokens: numberAt(logged, 'cache_missed_tokens'), changed: MISS_REASONS.get(type) };
}
