import { describe, expect, test } from 'vitest';
import { MAX_LINE_BYTES } from '../../src/log/faults';
import { withLog } from '../../src/reading/with-log';
import { linesOf } from '../support/chat';
import { PRICES, saved } from '../support/logs';
import { expectTheStory } from '../support/sources';
import { FERRY_CALLS } from '../support/ferry-calls';

const readingOf = (content) => withLog(saved(content), (log) => log.reading(PRICES, false));
const pretty = (document) => JSON.stringify(document, null, 2);

const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);
const systemOf = (body) =>
  blocksOf(body.system)
    .map(({ text }) => text)
    .join('\n');

/** The story's messages as Chat Completions has them, which most libraries take for their own. */
function chatMessagesOf(body) {
  const messages = body.messages.map(({ role, content }) => {
    const [result, call] = ['tool_result', 'tool_use'].map((type) =>
      blocksOf(content).find((block) => block.type === type),
    );
    if (result) return { role: 'tool', tool_call_id: result.tool_use_id, content: JSON.stringify(result.content) };
    const calls = call && [{ id: call.id, function: { name: call.name, arguments: JSON.stringify(call.input) } }];
    return {
      role,
      content: blocksOf(content)
        .map(({ text }) => text)
        .join(''),
      tool_calls: calls,
    };
  });
  return [{ role: 'system', content: systemOf(body) }, ...messages];
}

function spreadOut(name, value) {
  if (typeof value !== 'object') return value === undefined ? {} : { [name]: value };
  return Object.assign({}, ...Object.entries(value).map(([key, child]) => spreadOut(`${name}.${key}`, child)));
}

const promptOf = (usage) => usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;

const openInference = ({ body, usage }) => ({
  'openinference.span.kind': 'LLM',
  'llm.model_name': body.model,
  ...spreadOut(
    'llm.input_messages',
    chatMessagesOf(body).map((message) => ({
      message: { ...message, tool_calls: message.tool_calls?.map((call) => ({ tool_call: call })) },
    })),
  ),
  ...spreadOut('llm.token_count', {
    prompt: promptOf(usage),
    completion: usage.output_tokens,
    prompt_details: { cache_read: usage.cache_read_input_tokens, cache_write: usage.cache_creation_input_tokens },
  }),
});

const DIALECTS = {
  OpenInference: openInference,
  'OpenInference with the call’s own arguments': (call) => ({
    ...openInference(call),
    'input.value': JSON.stringify(call.body),
  }),
  'older OpenLLMetry': ({ body, usage }) => ({
    'llm.request.type': 'chat',
    'gen_ai.request.model': body.model,
    ...spreadOut('gen_ai.prompt', chatMessagesOf(body)),
    ...spreadOut('gen_ai.usage', usage),
  }),
  'the Vercel AI SDK 5': ({ body, usage }) => ({
    'ai.operationId': 'ai.streamText.doStream',
    'ai.model.id': body.model,
    'ai.model.provider': 'anthropic.messages',
    'ai.prompt.messages': JSON.stringify(
      chatMessagesOf(body).map(({ role, content }, index, all) => {
        const providerOptions = index === all.length - 1 ? { anthropic: { cacheControl: {} } } : undefined;
        return { role, content: [{ type: 'text', text: content, providerOptions }] };
      }),
    ),
    'ai.usage.inputTokens': usage.input_tokens,
    'ai.usage.outputTokens': usage.output_tokens,
    'ai.usage.cachedInputTokens': usage.cache_read_input_tokens,
    'ai.response.providerMetadata': JSON.stringify({
      anthropic: { cacheCreationInputTokens: usage.cache_creation_input_tokens },
    }),
  }),
};

/** As Python's SDK prints it. */
const spanOf = (attributes, start, fields = {}) => ({
  name: 'call',
  context: { trace_id: 't', span_id: `${fields.name} ${start}` },
  start_time: start,
  end_time: start + 900,
  attributes,
  ...fields,
});
const spansIn = (dialect) => FERRY_CALLS.map((call) => spanOf(dialect(call), call.time));
const OTHER_SPAN = spanOf({ 'http.method': 'GET' }, FERRY_CALLS[0].time, { name: 'GET' });

test.each(Object.entries(DIALECTS))('%s tells the story', (_, dialect) =>
  expectTheStory(saved(linesOf([OTHER_SPAN, ...spansIn(dialect)])), 'volatile-value'),
);

test('a call’s own arguments keep their breakpoints', async () => {
  const { requests } = await readingOf(linesOf(spansIn(DIALECTS['OpenInference with the call’s own arguments'])));
  expect(requests.every(({ exchange, outline }) => !exchange.normalised && outline.breakpoints.length > 0)).toBe(true);
});

test('messages that a limit has cost their first attributes are not compared', async () => {
  const spans = spansIn(openInference);
  for (const field of ['role', 'content']) delete spans[1].attributes[`llm.input_messages.0.message.${field}`];
  const { requests } = await readingOf(linesOf(spans));
  expect(requests.map(({ outline }) => outline !== undefined)).toEqual([true, false, true, true]);
});

describe('a wrapping', () => {
  const spans = [OTHER_SPAN, ...spansIn(openInference)].toReversed();
  const resource = { attributes: [{ key: 'service.name', value: { stringValue: 'ferry' } }] };
  const ofJaeger = ({ attributes, start_time: start, name }) => ({
    spanID: `${name} ${start}`,
    operationName: name,
    startTime: start * 1000,
    duration: 900_000,
    processID: 'p1',
    tags: Object.entries(attributes).map(([key, value]) => ({ key, value })),
  });

  test.each([
    ['Tempo’s', { batches: [{ resource, instrumentationLibrarySpans: [{ spans }] }] }],
    ['Jaeger’s', { data: [{ spans: spans.map(ofJaeger), processes: { p1: { serviceName: 'ferry' } } }] }],
    ['of one’s own', { run: { resource, byKind: { all: spans } } }],
    ['that is a tree', { ...OTHER_SPAN, resource, children: spans }],
  ])('%s is read, with the service that it names', async (_, document) => {
    await expectTheStory(saved(pretty(document)), 'volatile-value');
    const { requests } = await readingOf(JSON.stringify(document));
    expect(requests.map(({ exchange }) => exchange.service)).toEqual(Array(4).fill('ferry'));
  });

  test('that is too large for a line is read span by span', async () => {
    const padding = { ...OTHER_SPAN, attributes: { note: 'x'.repeat(MAX_LINE_BYTES / 8) } };
    const { requests, problems } = await readingOf(pretty({ spans: [...spans, ...Array(8).fill(padding)] }));
    expect([requests.length, problems]).toEqual([4, []]);
  });
});

describe('spans of one call', () => {
  const bare = ({ body, usage }) => ({
    'gen_ai.operation.name': 'chat',
    'gen_ai.request.model': body.model,
    'gen_ai.usage.input_tokens': promptOf(usage),
  });
  const outer = FERRY_CALLS.map((call) =>
    spanOf(bare(call), call.time - 5, { name: 'framework', end_time: call.time + 905 }),
  );

  test.each([
    ['first', [...outer, ...spansIn(openInference)]],
    ['last', [...spansIn(openInference), ...outer]],
  ])('count once, with the prompt, where the framework’s come %s', (_, spans) =>
    expectTheStory(saved(linesOf(spans)), 'volatile-value'),
  );

  test('are not calls that run side by side, nor those to which a mock gives one id', async () => {
    const [call] = FERRY_CALLS;
    const beside = [0, 1].map((lag) => spanOf(bare(call), call.time + lag, { end_time: call.time + 900 }));
    const mocked = [1e3, 2e3].map((lag) => spanOf({ ...bare(call), 'gen_ai.response.id': 'mock' }, call.time + lag));
    expect((await readingOf(linesOf([...beside, ...mocked]))).requests).toHaveLength(4);
  });
});

test('Langfuse’s export tells the story, although it lists the tools last and each observation twice', () => {
  const observations = FERRY_CALLS.map(({ body, usage, time }, id) => ({
    id,
    traceId: 't',
    type: 'GENERATION',
    startTime: new Date(time).toISOString(),
    model: body.model,
    input: JSON.stringify([...chatMessagesOf(body), ...body.tools.map((content) => ({ role: 'tool', content }))]),
    metadata: { attributes: { 'gen_ai.operation.name': 'chat' } },
    usageDetails: {
      input: usage.input_tokens,
      input_cache_read: usage.cache_read_input_tokens,
      input_cache_creation: usage.cache_creation_input_tokens,
      output: usage.output_tokens,
    },
  }));
  const trace = { observations: observations.map((observation) => ({ ...observation, input: null })) };
  return expectTheStory(saved(pretty({ trace, observations })), 'volatile-value');
});

test('the cache counts of LangChain.js are read from its reply', async () => {
  const usage_metadata = { input_token_details: { cache_read: 2000, cache_creation: 500 } };
  const attributes = {
    ...openInference(FERRY_CALLS[0]),
    'llm.token_count.prompt': 2600,
    'llm.token_count.total': undefined,
    'llm.token_count.prompt_details.cache_read': undefined,
    'llm.token_count.prompt_details.cache_write': undefined,
    'output.value': JSON.stringify({ generations: [[{ message: { kwargs: { usage_metadata } } }]] }),
  };
  const { requests } = await readingOf(linesOf([spanOf(attributes, FERRY_CALLS[0].time)]));
  expect(requests[0].usage).toMatchObject({ input: 100, cacheRead: 2000, cacheWrite: 500, source: 'logged' });
});
