// One function an API. Each gives the reply as a whole and as a stream's events.

const OUTPUT_TOKENS = 12;
const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
const unnamed = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`);

export function anthropicReply({ body, key, cache, number }, { text, tool }) {
  const { total, read, written } = cache.marked(key, body);
  const usage = {
    input_tokens: total - read - written,
    cache_creation_input_tokens: written,
    cache_read_input_tokens: read,
    output_tokens: OUTPUT_TOKENS,
  };
  const block = tool ? { type: 'tool_use', id: `toolu_${number}`, ...tool } : { type: 'text', text };
  const stop = { stop_reason: tool ? 'tool_use' : 'end_turn', stop_sequence: null };
  const message = { id: `msg_${number}`, type: 'message', role: 'assistant', model: body.model, usage };
  const [empty, delta] = tool
    ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(tool.input) }]
    : [{ text: '' }, { type: 'text_delta', text }];
  return {
    whole: { ...message, content: [block], ...stop },
    events: named([
      { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
      { type: 'content_block_start', index: 0, content_block: { ...block, ...empty } },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: stop, usage: { output_tokens: OUTPUT_TOKENS } },
      { type: 'message_stop' },
    ]),
  };
}

export function chatReply({ body, key, cache, number }, { text, tool }) {
  const { total, read } = cache.automatic(key, body.model, body.tools, body.messages);
  const usage = {
    prompt_tokens: total,
    completion_tokens: OUTPUT_TOKENS,
    prompt_tokens_details: { cached_tokens: read },
  };
  const called = tool && { name: tool.name, arguments: JSON.stringify(tool.input) };
  const message = tool
    ? { role: 'assistant', tool_calls: [{ index: 0, id: `call_${number}`, type: 'function', function: called }] }
    : { role: 'assistant', content: text };
  const choice = { index: 0, finish_reason: tool ? 'tool_calls' : 'stop' };
  const chunk = { id: `chatcmpl-${number}`, object: 'chat.completion.chunk', model: body.model };
  return {
    whole: { ...chunk, object: 'chat.completion', choices: [{ ...choice, message }], usage },
    events: [
      ...unnamed([
        { ...chunk, choices: [{ ...choice, delta: message }] },
        { ...chunk, choices: [], usage },
      ]),
      'data: [DONE]\n\n',
    ],
  };
}

export function responsesReply({ body, key, cache, number }, { text, tool }) {
  const { total, read } = cache.automatic(key, body.model, body.tools, body.instructions, body.input);
  const usage = {
    input_tokens: total,
    input_tokens_details: { cached_tokens: read },
    output_tokens: OUTPUT_TOKENS,
    total_tokens: total + OUTPUT_TOKENS,
  };
  const item = tool
    ? { type: 'function_call', call_id: `call_${number}`, name: tool.name, arguments: JSON.stringify(tool.input) }
    : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text, annotations: [] }] };
  const output = [{ id: `item_${number}`, status: 'completed', ...item }];
  const started = { id: `resp_${number}`, object: 'response', model: body.model, status: 'in_progress', output: [] };
  const whole = { ...started, status: 'completed', output, usage };
  return {
    whole,
    events: named([
      { type: 'response.created', response: started },
      { type: 'response.output_item.done', output_index: 0, item: output[0] },
      { type: 'response.completed', response: whole },
    ]),
  };
}

export function geminiReply({ body, key, cache, url }, { text, tool }) {
  const model = /models\/([^:]+)/.exec(url)[1];
  const { total, read } = cache.automatic(key, model, body.systemInstruction, body.tools, body.contents);
  const part = tool ? { functionCall: { name: tool.name, args: tool.input } } : { text };
  const whole = {
    candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: total, cachedContentTokenCount: read, candidatesTokenCount: OUTPUT_TOKENS },
    modelVersion: model,
  };
  return { whole, events: unnamed([whole]) };
}
