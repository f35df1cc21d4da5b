import { expect, test } from 'vitest';
import { Chat, linesOf, START } from '../support/chat';
import { reportOn, verdictsOf } from '../support/logs';

const [{ request: body }] = Chat.warm().records;
const usage = { input_tokens: 3, cache_creation_input_tokens: 2000, cache_read_input_tokens: 100, output_tokens: 1 };
const start = { type: 'message_start', message: { usage } };

const streamOf = (events, end = '\n') =>
  events.map((event) => `event: ${event.type}${end}data: ${JSON.stringify(event)}${end}${end}`).join('');
const traced = (response, url = 'https://api.anthropic.com/v1/messages?beta=true', sent = body) => ({
  request: { timestamp: START / 1000, url, body: sent },
  response,
});
const streamed = (events, end = undefined) =>
  reportOn(linesOf([traced({ status_code: 200, body_raw: streamOf(events, end) })])).requests[0];

test.each(['\n', '\r\n'])('a delta overwrites the counts that it has, with lines ending in %j', (end) => {
  const delta = { type: 'message_delta', usage: { input_tokens: 5, cache_read_input_tokens: null, output_tokens: 70 } };
  expect(streamed([start, delta], end).usage).toEqual({
    input: 5,
    cacheWrite: 2000,
    cacheRead: 100,
    output: 70,
    source: 'logged',
  });
});

test('a stream that ends in an error has failed, still costs, and has no known output', () => {
  const request = streamed([start, { type: 'error', error: { type: 'overloaded_error' } }]);
  expect(request).toMatchObject({ verdict: 'failed', usage: { output: null } });
  expect(request.cost).toBeCloseTo((3 * 3 + 2000 * 3.75 + 100 * 0.3) / 1e6, 9);
});

test('an error status and a missing response are failures, and other calls are no requests', () => {
  const counted = traced({ status_code: 200 }, 'https://api.anthropic.com/v1/messages/count_tokens');
  const report = reportOn(linesOf([traced({ status_code: 529 }), counted, traced(null)]));
  expect(verdictsOf(report)).toEqual(['failed', 'failed']);
  expect(report.problems).toEqual([]);
  expect(report.totals.cost).toBeNull();
});

test('Vertex names the model in the address', () => {
  const url = 'https://vertex.example/v1/publishers/anthropic/models/claude-sonnet-4-6:streamRawPredict';
  const [request] = reportOn(linesOf([traced({ body: { usage } }, url, { ...body, model: undefined })])).requests;
  expect(request.model).toBe('claude-sonnet-4-6');
});

test('claude-tap stamps the end of a request', () => {
  const tapped = { timestamp: '2026-06-01T08:00:09Z', duration_ms: 9000, request: { path: '/v1/messages', body } };
  const [request] = reportOn(linesOf([{ ...tapped, response: { status: 200, body: { usage } } }])).requests;
  expect(Date.parse(request.time)).toBe(START);
});
