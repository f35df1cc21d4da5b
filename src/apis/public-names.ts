// What a redacted log may keep of a body: the APIs' own names, which say nothing about the user.

const words = (list: string): string[] => list.trim().split(/\s+/);
const snakeCase = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** Gemini takes each of these in snake case too. */
const GEMINI_KEYS = words(`
  contents parts config systemInstruction cachedContent generationConfig thinkingConfig thinkingBudget thinkingLevel
  includeThoughts maxOutputTokens toolConfig functionCallingConfig allowedFunctionNames functionDeclarations
  parametersJsonSchema functionCall functionResponse args response thought thoughtSignature inlineData fileData
  fileUri mimeType googleSearch codeExecution urlContext topP topK`);

/** Keys whose value is kept if it is one of `PUBLIC_VALUES`. */
const CHOICE_KEYS = words(`
  type role status ttl mode effort context summary verbosity speed detail format media_type mimeType mime_type
  tool_choice reasoning_effort service_tier prompt_cache_retention thinkingLevel thinking_level`);

/** Settings whose value is kept if it is a number. */
const LIMIT_KEYS = words(`
  max_tokens max_completion_tokens max_output_tokens maxTokens maxOutputTokens budget_tokens thinkingBudget
  thinking_budget temperature top_p top_k topP topK`);

const MODEL_KEYS = ['model', 'modelId'];

export const PUBLIC_KEYS: ReadonlySet<string> = new Set([
  ...CHOICE_KEYS,
  ...LIMIT_KEYS,
  ...MODEL_KEYS,
  ...GEMINI_KEYS.flatMap((key) => [key, snakeCase(key)]),
  // Messages
  ...words(`
    system messages tools content text id name description input input_schema input_examples defer_loading
    tool_use_id is_error thinking signature data source url citations enabled cache_control output_config thread
    previous_message_id disable_parallel_tool_use context_management stream`),
  // Chat Completions and Responses
  ...words(`
    function functions function_call tool_calls tool_call_id arguments parameters strict refusal reasoning
    reasoning_content response_format json_schema schema parallel_tool_calls prompt_cache_key prompt_cache_options
    prompt_cache_breakpoint image_url file file_data instructions items output call_id result encrypted_content
    annotations logprobs internal_chat_message_metadata_passthrough previous_response_id conversation server_label
    store prompt version variables user`),
  // Converse
  ...words(`
    inferenceConfig additionalModelRequestFields reasoningConfig outputConfig textFormat toolChoice auto any tool
    toolSpec systemTool inputSchema json cachePoint toolUse toolUseId toolResult reasoningContent reasoningText
    image document bytes`),
  // JSON Schema, and the hash that OpenClaw logs beside a masked image
  ...words('properties required additionalProperties enum anyOf oneOf allOf sha256'),
]);

export const PUBLIC_VALUES: ReadonlySet<string> = new Set(
  words(`
    user assistant system developer tool model function custom
    text image document file base64 url image_url input_text output_text input_image input_file summary_text refusal
    tool_use tool_result server_tool_use mcp_tool_use thinking redacted_thinking fallback compaction message reasoning
    item_reference mcp_list_tools mcp_approval_request function_call function_call_output custom_tool_call
    custom_tool_call_output image_generation_call web_search_call web_search
    ephemeral explicit implicit in_memory in-memory 5m 30m 1h 12h 24h all_turns current_turn
    auto any none required default enabled disabled adaptive minimal low medium high xhigh max AUTO ANY NONE
    standard fast ultrafast flex priority json_schema json_object success error completed
    object array string number integer boolean null OBJECT ARRAY STRING NUMBER INTEGER BOOLEAN
    image/png image/jpeg image/gif image/webp application/pdf text/plain`),
);

/** `path` is a name whose last step is an id that a response gives alone. */
export type FieldKind = 'choice' | 'limit' | 'path';

const FIELD_KINDS = new Map<string, FieldKind>([
  ...CHOICE_KEYS.map((key) => [key, 'choice'] as const),
  ...LIMIT_KEYS.map((key) => [key, 'limit'] as const),
  ['cachedContent', 'path'],
  ['cached_content', 'path'],
]);

export function kindOfField(key: string): FieldKind | undefined {
  return FIELD_KINDS.get(key);
}

/** For a key at the top of a body. */
export function isModelField(key: string): boolean {
  return MODEL_KEYS.includes(key);
}

/** Responses tells calls and their results by the end of their type, also for types that are not listed. */
export const PUBLIC_ENDING = /_(?:call|output)$/;

/** What tells encoded media from the address of some. */
export const MEDIA_START = /^data:/g;

/** Matches as much of a word as a text has, so that two texts which part within it still part at the same place. */
const anyStartOf = (word: string): string => [...word].reduceRight((rest, letter) => `(?:${letter}${rest})?`, '');

/** The billing header, and what agents wrap around the user's own words: see billing-header.ts and ask.ts. */
export const AGENT_MARKS = new RegExp(
  [
    '^x-anthropic-billing-header:',
    '<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>',
    `</?${anyStartOf('system-reminder')}`,
    String.raw`\(untrusted`,
    '```json',
  ].join('|'),
  'g',
);
