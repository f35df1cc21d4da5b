import { expect, test } from 'vitest';
import { Chat, linesOf, START } from '../support/chat';
import { reportOn, verdictsOf } from '../support/logs';

const { records } = Chat.warm()
  .change(({ system }) => (system[1] += 'More.'))
  .ask()
  .send('miss');
const epoch = (timestamp) => Date.parse(timestamp);
const asVercel5 = (usage) => ({
  usage: {
    inputTokens: usage.input_tokens,
    outputTokens: usage.output_tokens,
    cachedInputTokens: usage.cache_read_input_tokens,
  },
  providerMetadata: { anthropic: { cacheCreationInputTokens: usage.cache_creation_input_tokens } },
});

test.each(
  Object.entries({
    'the body itself': ({ timestamp, request, response }) => ({ ...request, timestamp, usage: response.usage }),
    'body and epoch seconds': ({ timestamp, request, response }) => ({
      body: request,
      ts: epoch(timestamp) / 1000,
      response,
    }),
    'payload and epoch milliseconds': ({ timestamp, request, response }) => ({
      payload: request,
      ts: epoch(timestamp),
      ...response,
    }),
    'params as a string of JSON': ({ timestamp, request, response }) => ({
      params: JSON.stringify(request),
      timestamp: String(epoch(timestamp)),
      response: JSON.stringify(response),
    }),
    'a body within a request': ({ timestamp, request, response }) => ({
      request: { body: request },
      timestamp,
      response: { body: response },
    }),
    'a request with its address, and usage beside it': ({ timestamp, request, response }) => ({
      request: { url: '/v1/messages', body: request },
      timestamp,
      ...response,
    }),
    'a request with its path, and a response that is not wrapped': ({ timestamp, request, response }) => ({
      request: { path: '/v1/messages', body: request },
      timestamp,
      response,
    }),
    'params beside a type and a session id': ({ request, ...rest }) => ({
      type: 'call',
      sessionId: 'a',
      params: request,
      ...rest,
    }),
    'usage of the Vercel AI SDK 5': ({ response, ...rest }) => ({ ...rest, ...asVercel5(response.usage) }),
    'a result of the Vercel AI SDK 5': ({ response, ...rest }) => ({ ...rest, response: asVercel5(response.usage) }),
    'counts as text': (record) => JSON.parse(JSON.stringify(record).replace(/(?<=put_tokens":)\d+/g, '"$&"')),
    'raw_request beside other messages, and start_time beside another time': ({ timestamp, request, response }) => ({
      messages: [{ role: 'user', content: 'not the body' }],
      raw_request: request,
      timestamp: '2020-01-01T00:00:00Z',
      start_time: timestamp,
      response,
    }),
  }),
)('a line may be %s', (_, spell) => {
  expect(reportOn(linesOf(records.map(spell)))).toEqual(reportOn(linesOf(records)));
});

test.each([
  '2026-06-01T08:00:00Z',
  '2026-06-01t08:00:00.000000z',
  '2026-06-01 03:00:00-05:00',
  '2026-06-01T13:30:00+0530',
  '2026-06-01 09:00:00 +01',
  '20260601T080000Z',
  '2026-06-01 08:00:00,000 UTC',
])('%s is eight o’clock', (timestamp) => {
  expect(epoch(reportOn(linesOf([{ ...records[0], timestamp }])).requests[0].time)).toBe(START);
});

test('a time that is none is unknown, and the order of lines stands in', () => {
  const report = reportOn(linesOf(records.map((record) => ({ ...record, timestamp: 'yesterday' }))));
  expect(report.requests.map(({ time }) => time)).toEqual([null, null, null]);
  expect(verdictsOf(report)).toEqual(['first', 'hit', 'break']);
});

test('a piece from the middle of a log starts with no break', () => {
  const report = reportOn(linesOf(records).slice(500));
  expect(report.problems).toEqual([{ line: 1, message: expect.stringContaining('the end of a cut record') }]);
  expect(verdictsOf(report)).toEqual(['first', 'break']);
});

test('a count that is logged stays as it is, and only the missing ones are estimated', () => {
  const usageWith = (usage) => reportOn(linesOf([{ ...records[0], response: { usage } }])).requests[0].usage;
  const estimated = { source: 'estimated' };
  expect(usageWith({ input_tokens: 4000, output_tokens: 5 })).toMatchObject({ input: 4000, output: 5, ...estimated });
  expect(usageWith({ prompt_tokens: 4000 })).toMatchObject({ input: 0, cacheWrite: 4000, ...estimated });
  expect(usageWith({ input_tokens: 3 })).toMatchObject({ input: 3, cacheWrite: expect.toSatisfy((n) => n > 2000) });
  for (const unknown of [null, -1]) {
    const withoutRead = { input_tokens: 3, cache_creation_input_tokens: 1234, cache_read_input_tokens: unknown };
    expect(usageWith(withoutRead)).toMatchObject({ input: 3, cacheWrite: 1234, ...estimated });
    const withoutWrite = { input_tokens: 3, cache_creation_input_tokens: unknown, cache_read_input_tokens: 500 };
    expect(usageWith(withoutWrite)).toMatchObject({ input: 3, cacheRead: 500, ...estimated });
  }
});

test.each(['created_at', 'startTime'])('the time may be under %s', (field) => {
  const renamed = records.map(({ timestamp, ...rest }) => ({ [field]: timestamp, ...rest }));
  expect(reportOn(linesOf(renamed))).toEqual(reportOn(linesOf(records)));
});

test('LiteLLM’s standard payload has its tools among the parameters, and its own cost', () => {
  const standard = records.map(({ timestamp, request: { model, messages, ...rest }, response }) => ({
    startTime: epoch(timestamp) / 1000,
    model,
    messages,
    model_parameters: rest,
    response,
    response_cost: 0.5,
  }));
  const [clean, report] = [records, standard].map((lines) => reportOn(linesOf(lines)));
  expect(report.requests.map(({ hashes }) => hashes)).toEqual(clean.requests.map(({ hashes }) => hashes));
  expect(report.totals.cost).toBe(1.5);
});

test.each([
  { url: '/v1/embeddings', request: { model: 'ferry-1', input: 'Boats?' } },
  { request: { model: 'text-embedding-3-small', input: ['Boats?'] } },
  { url: '/v1/messages/count_tokens', request: records[0].request },
  { url: '/v1/responses/input_tokens', request: { model: 'gpt-5', input: 'Boats?' } },
  { url: '/v1beta/models/gemini-2.5-pro:countTokens', request: { contents: [] } },
  { url: '/model/amazon.titan-embed-text-v2%3A0/invoke', request: { inputText: 'Boats?' } },
  { url: '/v1/models', request: null },
  { call_type: 'aembedding', model: 'ferry-1', messages: 'Boats?', model_parameters: {} },
  { call_type: 'embedding', model: 'ferry-1', messages: ['Boats?'], model_parameters: {} },
  { call_type: 'aimage_generation', messages: [{ role: 'user', content: 'A boat' }], model_parameters: {} },
  { call_type: 'acompletion', cache_hit: true, ...records[0].request, model_parameters: {} },
  { url: '/v1/publishers/anthropic/models/count-tokens:rawPredict', request: records[0].request },
  { url: '/v1/threads/thread_1/messages', request: { role: 'user', content: 'Boats?' } },
  { url: '/v1/threads/runs', request: records[0].request },
])('a call that is no prompt is passed over: %#', (call) => {
  expect(reportOn(linesOf([...records, call]))).toEqual(reportOn(linesOf(records)));
});

test.each([
  '/deployments/audio-agent/chat/completions',
  '/deployments/images/chat/completions',
  '/count-tokens-team/v1/messages',
  '/batches/v1/messages',
  '/tokenizer-lab/ask',
  '/rerank-agent/ask',
])('a name in the address does not hide a prompt: %s', (url) => {
  expect(verdictsOf(reportOn(linesOf(records.map((record) => ({ ...record, url })))))).toHaveLength(records.length);
});

test.each([
  { cache_hit: true, call_type: 'research' },
  ...['acompletion', 'anthropic_messages', 'aresponses', ''].map((call_type) => ({ call_type, litellm_params: {} })),
])('a request is read beside %j', (fields) => {
  expect(reportOn(linesOf(records.map((record) => ({ ...record, ...fields }))))).toEqual(reportOn(linesOf(records)));
});
