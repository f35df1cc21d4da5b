import { Prose } from '../../src/sample/prose';
import { START } from './chat';

const SCHEMA = { type: 'object', properties: { id: { type: 'string' } } };
const tool = (name) => ({ name, description: `Looks up a ${name}.` });

/**
 * How each API spells one story. A step of the history is `{ user }`, `{ assistant }` or `{ call, result }`.
 * `systemPath` and `resultPath` are where the system prompt's text and the first result's text end up.
 */
export const SPELLINGS = {
  Responses: {
    url: 'https://api.openai.com/v1/responses',
    systemPath: 'instructions',
    resultPath: 'input[2].output',
    toolPath: 'tools[1]',
    request: ({ system, tools, history }) => ({
      model: 'gpt-5.5',
      instructions: system,
      tools: tools.map((name) => ({ type: 'function', ...tool(name), parameters: SCHEMA })),
      input: history.flatMap(responsesItems),
    }),
    response: ({ prompt, read }) => ({
      output: [],
      usage: { input_tokens: prompt, input_tokens_details: { cached_tokens: read }, output_tokens: 50 },
    }),
  },
  Gemini: {
    url: 'https://generativelanguage.googleapis.com/v1beta/models/gemini-2.5-pro:generateContent',
    systemPath: 'systemInstruction.parts[0].text',
    resultPath: 'contents[2].parts[0].functionResponse.response.output',
    toolPath: 'tools[0].functionDeclarations[1]',
    request: ({ system, tools, history }) => ({
      systemInstruction: { parts: [{ text: system }] },
      tools: [{ functionDeclarations: tools.map((name) => ({ ...tool(name), parameters: SCHEMA })) }],
      contents: history.flatMap(({ user, assistant, call, result }) =>
        call
          ? [
              { role: 'model', parts: [{ functionCall: { name: 'booking', args: { id: call } } }] },
              { role: 'user', parts: [{ functionResponse: { name: 'booking', response: { output: result } } }] },
            ]
          : [{ role: user ? 'user' : 'model', parts: [{ text: user ?? assistant }] }],
      ),
    }),
    response: ({ prompt, read }) => ({
      usageMetadata: {
        promptTokenCount: prompt,
        cachedContentTokenCount: read || undefined,
        candidatesTokenCount: 20,
        thoughtsTokenCount: 30,
      },
    }),
  },
  Converse: {
    url: 'https://bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-sonnet-4-5-20250929-v1%3A0/converse',
    systemPath: 'system[0].text',
    resultPath: 'messages[2].content[0].toolResult.content[0].text',
    toolPath: 'toolConfig.tools[1]',
    request({ system, tools, history }) {
      const cachePoint = { cachePoint: { type: 'default' } };
      const messages = history.flatMap(({ user, assistant, call, result }) =>
        call
          ? [
              { role: 'assistant', content: [{ toolUse: { toolUseId: call, name: 'booking', input: {} } }] },
              { role: 'user', content: [{ toolResult: { toolUseId: call, content: [{ text: result }] } }] },
            ]
          : [{ role: user ? 'user' : 'assistant', content: [{ text: user ?? assistant }] }],
      );
      messages.at(-1).content.push(cachePoint);
      const specs = tools.map((name) => ({ toolSpec: { ...tool(name), inputSchema: { json: SCHEMA } } }));
      return { system: [{ text: system }, cachePoint], toolConfig: { tools: specs }, messages };
    },
    response: ({ prompt, read }) => ({
      usage: { inputTokens: 0, cacheReadInputTokens: read, cacheWriteInputTokens: prompt - read, outputTokens: 50 },
    }),
  },
  Chat: {
    url: '/v1/chat/completions',
    systemPath: 'messages[0].content',
    resultPath: 'messages[3].content',
    toolPath: 'tools[1]',
    request: ({ system, tools, history }) => ({
      model: 'gpt-5.5',
      tools: tools.map((name) => ({ type: 'function', function: { ...tool(name), parameters: SCHEMA } })),
      messages: [
        { role: 'system', content: system },
        ...history.flatMap(({ user, assistant, call, result }) =>
          call
            ? [
                {
                  role: 'assistant',
                  tool_calls: [{ id: call, type: 'function', function: { name: 'booking', arguments: '{}' } }],
                },
                { role: 'tool', tool_call_id: call, content: result },
              ]
            : [{ role: user ? 'user' : 'assistant', content: user ?? assistant }],
        ),
      ],
    }),
    response: ({ prompt, read }) => ({
      usage: { prompt_tokens: prompt, prompt_tokens_details: { cached_tokens: read }, completion_tokens: 50 },
    }),
  },
};

export function responsesItems({ user, assistant, call, result }) {
  if (!call) return [{ role: user ? 'user' : 'assistant', content: user ?? assistant }];
  return [
    { type: 'function_call', call_id: call, name: 'booking', arguments: '{}' },
    { type: 'function_call_output', call_id: call, output: result },
  ];
}

/** An agent with a prompt of about 9,000 tokens, in any API. What it sends piles up in `records`, as a recording. */
export class Agent {
  prose = new Prose(3);
  system = `${this.prose.manual(30_000)}message_id: 12847\n`;
  tools = ['booking', 'sailing'];
  history = [];
  records = [];
  cached = 0;

  /** `fields` go into every body, and `url` is where it is sent. */
  constructor(api, { url = SPELLINGS[api].url, ...fields } = {}) {
    Object.assign(this, { spelling: SPELLINGS[api], url, fields });
  }

  change(edit) {
    edit(this);
    return this;
  }

  ask(user = this.prose.question()) {
    if (this.history.length > 0) this.history.push({ assistant: this.prose.sentence() + this.prose.id(' ') });
    this.history.push({ user });
    return this;
  }

  callTool(result = this.prose.table(2000)) {
    this.history.push({ call: this.prose.id('call_'), result });
    return this;
  }

  /** It reads all that the last request sent, less `short` tokens. */
  send(short = 0, { after = 10, edit = undefined } = {}) {
    const request = { ...this.spelling.request(this), ...this.fields };
    const prompt = Math.round(JSON.stringify(request).length / 3.5);
    const read = Math.max(0, Math.min(prompt, this.cached) - short);
    const time = (this.records.length > 0 ? Date.parse(this.records.at(-1).timestamp) : START) + after * 1000;
    const record = {
      timestamp: new Date(time).toISOString(),
      url: this.url,
      request,
      response: this.spelling.response({ prompt, read }),
    };
    edit?.(record);
    this.records.push(record);
    this.cached = prompt;
    return this;
  }

  /** Two requests of a healthy first turn. */
  static warm(api, fields = {}) {
    return new Agent(api, fields).ask().send().callTool().send();
  }

  /** A third request, which misses because `message_id` went from 12847 to 12848. */
  static withNewId(api) {
    return Agent.warm(api).change(nextId).ask().send(ALL);
  }

  get log() {
    return this.records.map((record) => `${JSON.stringify(record)}\n`).join('');
  }
}

export const ALL = Infinity;
export const nextId = (agent) => (agent.system = agent.system.replace(/\d+(?=\n$)/, (id) => Number(id) + 1));
