// Runs a command against a mock of the Anthropic, OpenAI and Gemini APIs, on this machine and with made-up keys:
//
//   node mock-provider.mjs COMMAND...
//
// It answers a question by calling one of the request's tools, each in turn, and the tool's result with a line of text.
// So your tools do run, with made-up arguments. To choose other answers, copy this file and change `replyTo`.
// Its token counts are all 0, which Prefixbreak takes for no usage, so `check` judges the prompts alone.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
const unnamed = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`);

// For each API, `read` says what a request asks for, and `write` gives the reply as a whole and as a stream's events.
const messages = {
  path: /\/messages$/,
  read: ({ tools = [], tool_choice: choice, messages, output_config, output_format }) => ({
    tools: tools.map(({ name, input_schema }) => ({ name, schema: input_schema })).filter(({ schema }) => schema),
    choice: choice?.type,
    chosen: choice?.name,
    hasResult: [messages.at(-1).content].flat().some(({ type }) => type === 'tool_result'),
    format: (output_config?.format ?? output_format)?.schema,
  }),
  write({ id, model, text, call }) {
    const usage = { input_tokens: 0, output_tokens: 0 };
    const message = { id, type: 'message', role: 'assistant', model, usage };
    const stop = { stop_reason: call ? 'tool_use' : 'end_turn', stop_sequence: null };
    const block = call ? { type: 'tool_use', id: `toolu_${id}`, ...call } : { type: 'text', text };
    const [empty, delta] = call
      ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }]
      : [{ text: '' }, { type: 'text_delta', text }];
    return {
      whole: { ...message, content: [block], ...stop },
      events: named([
        { type: 'message_start', message: { ...message, content: [] } },
        { type: 'content_block_start', index: 0, content_block: { ...block, ...empty } },
        { type: 'content_block_delta', index: 0, delta },
        { type: 'content_block_stop', index: 0 },
        { type: 'message_delta', delta: stop, usage },
        { type: 'message_stop' },
      ]),
    };
  },
};

const chatCompletions = {
  path: /\/chat\/completions$/,
  read: ({ tools = [], tool_choice: choice, messages, response_format }) => ({
    tools: tools.flatMap(({ function: tool }) => (tool ? { name: tool.name, schema: tool.parameters } : [])),
    choice,
    chosen: choice?.function?.name,
    hasResult: messages.at(-1).role === 'tool',
    format: response_format?.type === 'json_object' ? {} : response_format?.json_schema?.schema,
  }),
  write({ id, model, text = null, call }) {
    const called = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const tool_calls = call && [{ index: 0, id: `call_${id}`, type: 'function', function: called }];
    const message = { role: 'assistant', content: text, tool_calls };
    const choice = { index: 0, finish_reason: call ? 'tool_calls' : 'stop' };
    const head = { id, created: 0, model, usage: { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 } };
    const chunk = { ...head, object: 'chat.completion.chunk', choices: [{ ...choice, delta: message }] };
    return {
      whole: { ...head, object: 'chat.completion', choices: [{ ...choice, message }] },
      events: [...unnamed([chunk]), 'data: [DONE]\n\n'],
    };
  },
};

const responses = {
  path: /\/responses$/,
  read: ({ tools = [], tool_choice: choice, input, text }) => ({
    tools: tools.flatMap(({ type, name, parameters }) => (type === 'function' ? { name, schema: parameters } : [])),
    choice,
    chosen: choice?.name,
    hasResult: input?.at(-1)?.type === 'function_call_output',
    format: text?.format?.type === 'json_object' ? {} : text?.format?.schema,
  }),
  write({ id, model, text, call }) {
    const part = { type: 'output_text', text, annotations: [] };
    const input = JSON.stringify(call?.input);
    const item = call
      ? { id: `fc_${id}`, type: 'function_call', call_id: `call_${id}`, name: call.name, arguments: input }
      : { id: `msg_${id}`, type: 'message', role: 'assistant', content: [part] };
    const done = { ...item, status: 'completed' };
    const usage = {
      input_tokens: 0,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: 0,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: 0,
    };
    const head = { id, object: 'response', created_at: 0, model };
    const whole = { ...head, status: 'completed', output: [done], usage };
    const at = { item_id: item.id, output_index: 0 };
    const growth = call
      ? [
          { type: 'response.output_item.added', output_index: 0, item: { ...item, arguments: '' } },
          { type: 'response.function_call_arguments.delta', ...at, delta: input },
        ]
      : [
          { type: 'response.output_item.added', output_index: 0, item: { ...item, content: [] } },
          { type: 'response.content_part.added', ...at, content_index: 0, part: { ...part, text: '' } },
          { type: 'response.output_text.delta', ...at, content_index: 0, delta: text },
        ];
    return {
      whole,
      events: named([
        { type: 'response.created', response: { ...head, status: 'in_progress', output: [] } },
        ...growth,
        { type: 'response.output_item.done', output_index: 0, item: done },
        { type: 'response.completed', response: whole },
      ]),
    };
  },
};

const gemini = {
  path: /:(streamG|g)enerateContent$/,
  read: ({ tools = [], toolConfig, contents, generationConfig: config }) => ({
    tools: tools
      .flatMap(({ functionDeclarations = [] }) => functionDeclarations)
      .map(({ name, parameters, parametersJsonSchema }) => ({ name, schema: parameters ?? parametersJsonSchema })),
    choice: toolConfig?.functionCallingConfig?.mode?.toLowerCase(),
    chosen: toolConfig?.functionCallingConfig?.allowedFunctionNames?.[0],
    hasResult: contents.at(-1).parts.some((part) => part.functionResponse),
    format:
      config?.responseMimeType === 'application/json' && (config.responseSchema ?? config.responseJsonSchema ?? {}),
  }),
  write({ text, call }) {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text };
    const whole = {
      candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 0, candidatesTokenCount: 0, totalTokenCount: 0 },
    };
    return { whole, events: unnamed([whole]) };
  },
};

const STRINGS = {
  date: '2026-01-01',
  'date-time': '2026-01-01T00:00:00Z',
  time: '00:00:00Z',
  email: 'mock@example.invalid',
  uri: 'https://example.invalid/',
  uuid: '00000000-0000-4000-8000-000000000000',
};

/** A small value that fits a JSON schema, apart from any `pattern` that it has. */
function exampleOf(schema, root = schema, depth = 0) {
  // A schema may refer to itself.
  if (depth > 20) return null;
  const inner = (part = {}) => exampleOf(part, root, depth + 1);
  const given = schema.const ?? schema.default ?? schema.examples?.[0] ?? schema.enum?.[0];
  if (given !== undefined) return given;
  if (schema.$ref)
    return inner(
      schema.$ref
        .split('/')
        .slice(1)
        .reduce((part, key) => part?.[key], root),
    );
  const choices = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  if (choices) return inner(choices.find(({ type }) => type === 'null') ?? choices[0]);

  const types = [schema.type ?? 'object'].flat().map((type) => type.toLowerCase());
  switch (types.includes('null') ? 'null' : types[0]) {
    case 'string':
      return STRINGS[schema.format] ?? 'mock'.padEnd(schema.minLength, 'k').slice(0, schema.maxLength);
    case 'integer':
    case 'number': {
      const low = schema.minimum ?? schema.exclusiveMinimum ?? -Infinity;
      const high = schema.maximum ?? schema.exclusiveMaximum ?? Infinity;
      const inside = [1, low + 1, high - 1].find((value) => low < value && value < high);
      return inside ?? schema.minimum ?? schema.maximum ?? (low + high) / 2;
    }
    case 'boolean':
      return false;
    case 'array': {
      const tuple = schema.prefixItems ?? schema.items;
      if (Array.isArray(tuple)) return tuple.map(inner);
      // Deep lists stay empty, so that a tree ends.
      return Array.from({ length: schema.minItems ?? (depth < 4 ? 1 : 0) }, () => inner(schema.items));
    }
    case 'object':
      return Object.fromEntries((schema.required ?? []).map((name) => [name, inner(schema.properties?.[name])]));
    default:
      return null;
  }
}

let [answers, calls] = [0, 0];

/** What the model says: `{ text }`, or `{ call: { name, input } }`. */
function replyTo({ tools, choice, chosen, hasResult, format }) {
  const isForced = chosen || choice === 'required' || choice === 'any';
  if (tools.length === 0 || choice === 'none' || (hasResult && !isForced))
    return { text: format ? JSON.stringify(exampleOf(format)) : `This is answer ${answers}.` };
  const { name, schema } = tools.find((tool) => tool.name === chosen) ?? tools[calls++ % tools.length];
  return { call: { name, input: exampleOf(schema ?? {}) } };
}

async function answer(request, response) {
  const [path] = request.url.split('?');
  const api = [messages, chatCompletions, responses, gemini].find((api) => api.path.test(path));
  if (!api) return response.writeHead(404).end('The mock answers only prompts.');
  const body = await json(request);

  answers++;
  const { whole, events } = api.write({ id: `mock_${answers}`, model: body.model, ...replyTo(api.read(body)) });
  if (body.stream || path.endsWith(':streamGenerateContent'))
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.join(''));
  else response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(whole));
}

const [program, ...args] = process.argv.slice(2);
if (!program) throw new Error('Expected: node mock-provider.mjs COMMAND...');

const server = createServer((request, response) =>
  answer(request, response).catch((error) =>
    response.writeHead(400).end(`The mock cannot read this request: ${error.message}`),
  ),
).listen(0, '127.0.0.1');
await once(server, 'listening');
const address = `http://127.0.0.1:${server.address().port}`;
const env = {
  ...process.env,
  ANTHROPIC_BASE_URL: address,
  OPENAI_BASE_URL: `${address}/v1`,
  GOOGLE_GEMINI_BASE_URL: address,
  ANTHROPIC_API_KEY: 'mock',
  OPENAI_API_KEY: 'mock',
  GEMINI_API_KEY: 'mock',
  GOOGLE_GENERATIVE_AI_API_KEY: 'mock',
};
// LangChain prefers these to the variables above, and would call a real host.
delete env.OPENAI_API_BASE;
delete env.ANTHROPIC_API_URL;
const [status] = await once(spawn(program, args, { env, stdio: 'inherit' }), 'exit');
process.exit(status ?? 1);
