// For each API: how an application spells its requests, and what the host makes of a body. It shares no code with `src`.

const OUTPUT_TOKENS = 30;

const textsIn = (blocks) => blocks.map(({ text }) => text);
const ofType = (content, type) => content.filter((block) => block.type === type);
const cacheKeyOf = ({ app, conversation }) =>
  ({ one: app.name, conversation: `${app.name}-${conversation}` })[app.cacheKey];

/** `claude` takes the prompt in the shape of Messages. The cost is in millionths of a dollar. */
function claude(cache, prompt) {
  const { total, read, written, writtenForHour } = cache.marked('', prompt);
  const input = total - read - written;
  const cost = 3 * (input + 0.1 * read + 1.25 * written + 0.75 * writtenForHour) + 15 * OUTPUT_TOKENS;
  return { input, read, written, writtenForHour, cost };
}

/** GPT-5 and Gemini 2.5 Pro have the same prices. */
function automatic(cache, key, model, parts, minimum = 0) {
  const { total, read: found } = cache.automatic(key ?? '', model, ...parts);
  const read = found < minimum ? 0 : found;
  return { total, read, cost: 1.25 * (total - 0.9 * read) + 10 * OUTPUT_TOKENS };
}

function chatMessagesOf({ role, content }) {
  const [first] = content;
  if (first.type === 'tool_use') {
    const call = { name: first.name, arguments: JSON.stringify(first.input) };
    return [{ role, content: null, tool_calls: [{ id: first.id, type: 'function', function: call }] }];
  }
  if (first.type !== 'tool_result') return [{ role, content: textsIn(content).join('\n') }];
  const rest = content.length > 1 ? chatMessagesOf({ role, content: content.slice(1) }) : [];
  return [{ role: 'tool', tool_call_id: first.tool_use_id, content: first.content }, ...rest];
}

function inputItemsOf({ role, content }) {
  const words = textsIn(ofType(content, 'text')).join('\n');
  return [
    ...ofType(content, 'tool_use').map(({ id, name, input }) => ({
      type: 'function_call',
      call_id: id,
      name,
      arguments: JSON.stringify(input),
    })),
    ...ofType(content, 'tool_result').map((result) => ({
      type: 'function_call_output',
      call_id: result.tool_use_id,
      output: result.content,
    })),
    ...(words ? [{ role, content: words }] : []),
  ];
}

function geminiPartOf({ type, text, id, name, input, content, tool_use_id: answered }) {
  if (type === 'tool_use') return { functionCall: { id, name, args: input } };
  return type === 'text'
    ? { text }
    : { functionResponse: { id: answered, name: 'tool_2', response: { output: content } } };
}

function converseBlocksOf(blocks) {
  return blocks.flatMap(
    ({ type, text, id, name, input, content, tool_use_id, description, input_schema, cache_control }) => [
      {
        text: { text },
        tool_use: { toolUse: { toolUseId: id, name, input } },
        tool_result: { toolResult: { toolUseId: tool_use_id, content: [{ text: content }] } },
      }[type] ?? { toolSpec: { name, description, inputSchema: { json: input_schema } } },
      ...(cache_control
        ? [{ cachePoint: { type: 'default', ...(cache_control.ttl && { ttl: cache_control.ttl }) } }]
        : []),
    ],
  );
}

/** A cache point marks the block before it. */
const markedBlocksOf = (list = []) =>
  list.flatMap((block, at) => (block.cachePoint ? [] : { ...block, cache_control: list[at + 1]?.cachePoint }));

export const HOSTS = {
  anthropic: {
    api: 'Anthropic Messages',
    url: 'https://api.anthropic.com/v1/messages',
    hasMarks: true,
    bodyOf: ({ app, tools, system, messages }) => ({
      model: app.model ?? 'claude-sonnet-4-6',
      max_tokens: 1000,
      tools,
      system,
      messages,
    }),
    send(cache, request) {
      const { input, read, written, writtenForHour, cost } = claude(cache, request);
      const usage = {
        input_tokens: input,
        cache_read_input_tokens: read,
        cache_creation_input_tokens: written,
        cache_creation: {
          ephemeral_5m_input_tokens: written - writtenForHour,
          ephemeral_1h_input_tokens: writtenForHour,
        },
        output_tokens: OUTPUT_TOKENS,
      };
      return { response: { usage }, cost };
    },
  },

  bedrock: {
    api: 'Converse',
    url: 'https://bedrock-runtime.us-east-1.amazonaws.com/model/global.anthropic.claude-sonnet-4-6/converse',
    hasMarks: true,
    bodyOf: ({ tools, system, messages }) => ({
      ...(tools.length > 0 && { toolConfig: { tools: converseBlocksOf(tools) } }),
      system: converseBlocksOf(system),
      messages: messages.map(({ role, content }) => ({ role, content: converseBlocksOf(content) })),
    }),
    send(cache, { toolConfig, system, messages }) {
      const { input, read, written, writtenForHour, cost } = claude(cache, {
        model: 'on Bedrock',
        tools: markedBlocksOf(toolConfig?.tools),
        system: markedBlocksOf(system),
        messages: messages.map(({ content }) => ({ content: markedBlocksOf(content) })),
      });
      const usage = {
        inputTokens: input,
        cacheReadInputTokens: read,
        cacheWriteInputTokens: written,
        cacheDetails: [{ ttl: '1h', inputTokens: writtenForHour }],
        outputTokens: OUTPUT_TOKENS,
      };
      return { response: { usage }, cost };
    },
  },

  openai: {
    api: 'Chat Completions',
    url: 'https://api.openai.com/v1/chat/completions',
    hasKeys: true,
    bodyOf: (sent) => ({
      model: sent.app.model ?? 'gpt-5',
      prompt_cache_key: cacheKeyOf(sent),
      tools: sent.tools.map(({ name, description, input_schema: parameters }) => ({
        type: 'function',
        function: { name, description, parameters },
      })),
      messages: [
        ...(sent.system.length > 0 ? [{ role: 'system', content: textsIn(sent.system).join('') }] : []),
        ...sent.messages.flatMap(chatMessagesOf),
      ],
    }),
    send(cache, { model, prompt_cache_key: key, tools, messages }) {
      // Here a leading system message comes before the tools.
      const turns = messages.findIndex(({ role }) => role !== 'system');
      const { total, read, cost } = automatic(cache, key, model, [
        messages.slice(0, turns),
        tools,
        messages.slice(turns),
      ]);
      const usage = {
        prompt_tokens: total,
        prompt_tokens_details: { cached_tokens: read },
        completion_tokens: OUTPUT_TOKENS,
      };
      return { response: { usage }, cost };
    },
  },

  responses: {
    api: 'Responses',
    url: 'https://api.openai.com/v1/responses',
    hasKeys: true,
    bodyOf: (sent) => ({
      model: 'gpt-5',
      prompt_cache_key: cacheKeyOf(sent),
      tools: sent.tools.map(({ name, description, input_schema: parameters }) => ({
        type: 'function',
        name,
        description,
        parameters,
        strict: false,
      })),
      instructions: textsIn(sent.system).join(''),
      input: sent.messages.flatMap(inputItemsOf),
    }),
    send(cache, { model, prompt_cache_key: key, tools, instructions, input }) {
      const { total, read, cost } = automatic(cache, key, `${model} in Responses`, [tools, instructions, input]);
      const usage = {
        input_tokens: total,
        input_tokens_details: { cached_tokens: read },
        output_tokens: OUTPUT_TOKENS,
      };
      return { response: { usage }, cost };
    },
  },

  gemini: {
    api: 'Gemini',
    url: 'https://generativelanguage.googleapis.com/v1beta/models/gemini-2.5-pro:generateContent',
    bodyOf: ({ tools, system, messages }) => ({
      ...(tools.length > 0 && {
        tools: [
          {
            functionDeclarations: tools.map(({ name, description, input_schema }) => ({
              name,
              description,
              parametersJsonSchema: input_schema,
            })),
          },
        ],
      }),
      systemInstruction: { parts: [{ text: textsIn(system).join('') }] },
      contents: messages.map(({ role, content }) => ({
        role: role === 'user' ? role : 'model',
        parts: content.map(geminiPartOf),
      })),
    }),
    send(cache, { tools, systemInstruction, contents }) {
      const { total, read, cost } = automatic(cache, '', 'gemini', [tools, systemInstruction, contents], 2048);
      const usageMetadata = {
        promptTokenCount: total,
        cachedContentTokenCount: read,
        candidatesTokenCount: OUTPUT_TOKENS,
      };
      return { response: { usageMetadata }, cost };
    },
  },
};
