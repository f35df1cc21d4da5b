import { closeSync, openSync, writeSync } from 'node:fs';
import { says, toolbox, toolRound } from '../../src/sample/agent';
import { Prose } from '../../src/sample/prose';

const START = Date.UTC(2026, 5, 1);
const MODEL = 'claude-sonnet-4-6';
const MARKER = { cache_control: { type: 'ephemeral' } };
const CHINESE = '末班船今晚九点半从北码头出发，自行车请提前登记。';
const json = JSON.stringify;
const marked = ({ role, content }) => json({ role, content: content.map((block) => ({ ...block, ...MARKER })) });

/** How an API spells the same traffic. Each function gives JSON text. */
const AS_MESSAGES = {
  tools: json,
  message: json,
  lastMessage: marked,
  body(systemTexts, tools, messages) {
    const system = json(systemTexts.map((text) => ({ type: 'text', text, ...MARKER })));
    return `{"model":"${MODEL}","max_tokens":8192,"stream":true,"system":${system},"tools":${tools},"messages":[${messages}]}`;
  },
};

function responsesItem({ role, content: [block] }) {
  const { type, id, name, input, tool_use_id, content, text } = block;
  if (type === 'tool_use') return { type: 'function_call', call_id: id, name, arguments: json(input) };
  if (type === 'tool_result') return { type: 'function_call_output', call_id: tool_use_id, output: content };
  return { type: 'message', role, content: [{ type: role === 'user' ? 'input_text' : 'output_text', text }] };
}

const AS_RESPONSES = {
  tools: (tools) =>
    json(tools.map(({ input_schema, ...tool }) => ({ type: 'function', ...tool, parameters: input_schema }))),
  message: (message) => json(responsesItem(message)),
  lastMessage: (message) => json(responsesItem(message)),
  body: (systemTexts, tools, messages) =>
    `{"model":"gpt-5.2","stream":true,"store":false,"instructions":${json(systemTexts.join('\n'))},"tools":${tools},"input":[${messages}]}`,
};

/** Each agent starts with `openingBytes` of history, and starts afresh when its request reaches `fullBytes`, or after `steps`. */
const USUAL = {
  api: AS_MESSAGES,
  agents: 4,
  systemBytes: 50_000,
  openingBytes: 0,
  fullBytes: 700_000,
  steps: Infinity,
  hasClock: false,
};

const toolOutput = (prose) => `${prose.table(200 + prose.below(5000))}\n${CHINESE}`;

function write(path, lines, isDone) {
  const file = openSync(path, 'w');
  const written = { bytes: 0, requests: 0, breaks: 0, conversations: 0 };
  for (const { text, isBreak, endsConversation = false } of lines) {
    written.bytes += writeSync(file, text);
    written.requests++;
    written.breaks += Number(isBreak);
    written.conversations += Number(endsConversation);
    if (isDone(written)) break;
  }
  closeSync(file);
  return written;
}

/** One agent's requests: a turn every few calls, a break every few turns, and a fresh start when it is full. */
function* conversation(prose, name, { api, systemBytes, openingBytes, fullBytes, steps, hasClock }) {
  const tools = api.tools(toolbox(prose, 34));
  const [opening, rest] = [prose.manual(16_000), prose.manual(systemBytes - 16_000)];
  // A clock never shows the same time twice, so it runs on through all the sessions.
  let now = START;
  for (let session = 1; ; session++) {
    const history = [];
    let last = says('user', `${prose.question()} ${prose.id('')}`);
    for (let bytes = 0; bytes < openingBytes;) {
      const [call, result] = toolRound(prose, toolOutput(prose));
      history.push(api.message(last), api.message(call));
      last = result;
      bytes += json([call, result]).length;
    }
    let [size, cached, turn, messageId] = [0, 0, 1, 1000];
    for (let isBreak = false, step = 0; size < fullBytes && step < steps; step++) {
      now += 1000;
      const clock = hasClock ? `It is ${new Date(now).toISOString()}.\n` : '';
      const system = [
        'You help a ferry company.',
        `${clock}${opening}message_id: ${hasClock ? 0 : messageId}\n${rest}`,
      ];
      const body = api.body(system, tools, [...history, api.lastMessage(last)].join(','));
      size = Buffer.byteLength(body);
      const tokens = Math.round(size / 3.5);
      const read = isBreak ? Math.round(tools.length / 3.5) : cached;
      cached = tokens;

      const endsTurn = prose.below(4) === 0;
      const [reply, next] = endsTurn
        ? [
            says('assistant', `${prose.id('')} ${prose.sentence()} ${prose.sentence()}`),
            says('user', `${CHINESE} ${prose.question()}`),
          ]
        : toolRound(prose, toolOutput(prose));
      const ids = {
        runId: `${name}-${session}-${turn}`,
        sessionId: `${name}-${session}`,
        sessionKey: `agent:${name}:main`,
      };
      yield { ids, body, reply, endsTurn, isBreak, read, write: tokens - read };

      history.push(api.message(last), api.message(reply));
      last = next;
      isBreak = (endsTurn && ++turn % 3 === 0) || hasClock;
      if (isBreak) messageId++;
    }
  }
}

function* interleaved(format, shape = USUAL) {
  const prose = new Prose(5);
  const agents = Array.from({ length: shape.agents }, (_, index) => conversation(prose, `agent${index}`, shape));
  // Each agent sends about every eight seconds.
  for (let time = START; ; time += Math.round(8000 / shape.agents)) {
    const sent = agents[prose.below(agents.length)].next().value;
    yield { text: format(sent, time), isBreak: sent.isBreak };
  }
}

function openClawLines({ ids, body, endsTurn, read, write }, time) {
  const envelope = (stage, at) => json({ ...ids, modelId: MODEL, ts: new Date(at).toISOString(), stage }).slice(0, -1);
  const usage = json({ input: 3, output: 80, cacheRead: read, cacheWrite: write });
  return `${envelope('request', time)},"payload":${body}}\n${endsTurn ? `${envelope('usage', time + 900)},"usage":${usage}}\n` : ''}`;
}

const eventStream = (events) => events.map((event) => `event: ${event.type}\ndata: ${json(event)}\n\n`).join('');
const deltasOf = (block) => (block.text ?? json(block.input).repeat(12)).match(/.{1,4}/g);

/** As the recorder writes it. */
function responsesLine({ body, reply, read, write }, time) {
  const item = responsesItem(reply);
  const response = { id: `resp_${time}`, model: 'gpt-5.2', status: 'in_progress', output: [] };
  const usage = { input_tokens: read + write, input_tokens_details: { cached_tokens: read }, output_tokens: 80 };
  const type = item.type === 'message' ? 'response.output_text.delta' : 'response.function_call_arguments.delta';
  const stream = eventStream([
    { type: 'response.created', response },
    ...deltasOf(reply.content[0]).map((delta) => ({ type, output_index: 0, delta })),
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response: { ...response, status: 'completed', output: [item], usage } },
  ]);
  const url = 'https://api.openai.com/v1/responses';
  return `{"timestamp":${time},"url":"${url}","request":${body},"status":200,"response":${json(stream)}}\n`;
}

function claudeTraceLine({ body, reply, read, write }, time) {
  const [block] = reply.content;
  const usage = {
    input_tokens: 3,
    cache_creation_input_tokens: write,
    cache_read_input_tokens: read,
    output_tokens: 1,
  };
  const events = [
    { type: 'message_start', message: { role: 'assistant', model: MODEL, content: [], usage } },
    {
      type: 'content_block_start',
      index: 0,
      content_block: block.text ? { type: 'text', text: '' } : { ...block, input: {} },
    },
    ...deltasOf(block).map((text) => ({
      type: 'content_block_delta',
      index: 0,
      delta: block.text ? { type: 'text_delta', text } : { type: 'input_json_delta', partial_json: text },
    })),
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 80 } },
  ];
  const request = `{"timestamp":${time / 1000},"method":"POST","url":"https://api.anthropic.com/v1/messages","headers":{},"body":${body}}`;
  return `{"request":${request},"response":${json({ status_code: 200, body_raw: eventStream(events) })}}\n`;
}

export const writeOpenClaw = (path, bytes) => write(path, interleaved(openClawLines), (so) => so.bytes >= bytes);
export const writeClaudeTrace = (path, bytes) => write(path, interleaved(claudeTraceLine), (so) => so.bytes >= bytes);

const writerOf = (format, shape) => (path, bytes) =>
  write(path, interleaved(format, { ...USUAL, ...shape }), (so) => so.bytes >= bytes);

export const writeResponses = writerOf(responsesLine, { api: AS_RESPONSES });
export const writeGateway = writerOf(claudeTraceLine, { agents: 200, openingBytes: 150_000 });
export const writeLongContexts = writerOf(claudeTraceLine, { agents: 6, openingBytes: 3_800_000, fullBytes: Infinity });
export const writeClocked = writerOf(claudeTraceLine, { systemBytes: 100_000, hasClock: true });
export const writeClockedSteps = writerOf(claudeTraceLine, { systemBytes: 100_000, hasClock: true, steps: 100 });
export const writeBodiesAsStrings = writerOf((sent, time) => claudeTraceLine({ ...sent, body: json(sent.body) }, time));

function plainLine(time, system, messages, write, read) {
  const usage = {
    input_tokens: 3,
    cache_creation_input_tokens: write,
    cache_read_input_tokens: read,
    output_tokens: 40,
  };
  const request = `{"model":"${MODEL}","system":${json(system)},"messages":[${[...messages.slice(0, -1).map((one) => json(one)), marked(messages.at(-1))]}]}`;
  return `{"timestamp":${time},"request":${request},"response":${json({ usage })}}\n`;
}

/** No ids: fifty conversations at a time, of ten requests each, with a break in about every fiftieth request. */
function* smallRequests() {
  const prose = new Prose(6);
  const fresh = () => ({ messages: [says('user', `${prose.question()} ${prose.id('')}`)], id: 1, cached: 0 });
  const open = Array.from({ length: 50 }, fresh);
  for (let time = START; ; time += 100) {
    const index = prose.below(open.length);
    const chat = open[index];
    const isBreak = chat.cached > 0 && prose.below(50) === 0;
    if (isBreak) chat.id++;
    const [tokens, read] = [2000 + 50 * chat.messages.length, isBreak ? 0 : chat.cached];
    yield {
      text: plainLine(time, `You help a ferry company. message_id: ${chat.id}`, chat.messages, tokens - read, read),
      isBreak,
    };
    chat.cached = tokens;
    chat.messages.push(...toolRound(prose, prose.sentence()));
    if (chat.messages.length > 20) open[index] = fresh();
  }
}

export const writeSmallRequests = (path, requests) => write(path, smallRequests(), (so) => so.requests >= requests);

/** A support bot that names its user above 8 KB of rules. Each conversation has one to three turns. */
function* shortConversations() {
  const prose = new Prose(8);
  const rules = prose.manual(8000);
  for (let time = START; ;) {
    const system = [
      {
        type: 'text',
        text: `You help a ferry company.\nYou are talking to ${prose.id('guest_')}.\n${rules}`,
        ...MARKER,
      },
    ];
    const messages = [];
    let cached = 0;
    const requests = 1 + prose.below(3);
    for (let turn = 0; turn < requests; turn++, time += 2000) {
      messages.push(says('user', `${prose.question()} ${prose.id('')}`));
      const tokens = Math.round(json([system, messages]).length / 3.5);
      yield {
        text: plainLine(time, system, messages, tokens - cached, cached),
        isBreak: false,
        endsConversation: turn === requests - 1,
      };
      messages.push(says('assistant', `${prose.sentence()} ${prose.id('')}`));
      cached = tokens;
    }
  }
}

export const writeShortConversations = (path, count) =>
  write(path, shortConversations(), (so) => so.conversations >= count);

/** Requests of about 300 KB, in which no block occurs twice. */
function* unrelatedRequests() {
  const prose = new Prose(7);
  const texts = Array.from({ length: 500 }, () => toolOutput(prose));
  for (let time = START; ; time += 2000) {
    const text = () => `${prose.id('')} ${texts[prose.below(texts.length)]}`;
    const messages = [says('user', text()), ...Array.from({ length: 100 }, () => toolRound(prose, text())).flat()];
    yield { text: plainLine(time, text(), messages, 80_000, 0), isBreak: false };
  }
}

export const writeUnrelated = (path, bytes) => write(path, unrelatedRequests(), (so) => so.bytes >= bytes);

/** Three requests with a document of 60 MB. If `isEdited`, a word in its middle changes each time, so each is a new call. */
function* hugeRequests(isEdited) {
  const prose = new Prose(9);
  const half = prose.manual(100_000).repeat(300);
  for (let index = 0; ; index++) {
    const document = says('user', `${half}\n${isEdited ? prose.id('') : 'Draft'}\n${half}`);
    const [written, read] = isEdited || index === 0 ? [900_000, 0] : [0, 900_000];
    yield {
      text: plainLine(START + index * 2000, 'You help a ferry company.', [document], written, read),
      isBreak: false,
    };
  }
}

export const writeHugeLines = (path, isEdited) => write(path, hugeRequests(isEdited), (so) => so.requests >= 3);
