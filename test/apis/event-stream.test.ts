import { expect, test } from 'vitest';
import { readResponse } from '../../src/apis/response';

const usage = { input_tokens: 3, cache_creation_input_tokens: 2000, cache_read_input_tokens: 100, output_tokens: 70 };
const words = { type: 'text', text: 'The "last" boat leaves at nine, 北码头. '.repeat(4) };
const thought = { type: 'thinking', thinking: 'They ask about the boat. '.repeat(6) };
const call = { type: 'tool_use', id: 'toolu_1', name: 'timetable', input: {} };
const news = {
  context_management: { applied_edits: [{ type: 'clear_tool_uses' }] },
  diagnostics: { cache_miss_reason: { type: 'system_changed', cache_missed_input_tokens: 2000 } },
};

function blockEvents(block, index) {
  const field = block.type;
  const pieces = (block[field] ?? '{"from": "the north pier"}').match(/.{1,7}/g);
  const deltaOf = (piece) =>
    field in block ? { type: `${field}_delta`, [field]: piece } : { type: 'input_json_delta', partial_json: piece };
  return [
    { type: 'content_block_start', index, content_block: field in block ? { ...block, [field]: '' } : block },
    { type: 'ping' },
    ...pieces.map((piece) => ({
      type: 'content_block_delta',
      index,
      delta: deltaOf(piece),
    })),
    { type: 'content_block_stop', index },
  ];
}

const eventsOf = (content, { start = {}, end = {} } = {}) => [
  { type: 'message_start', message: { content: [], usage: { ...usage, output_tokens: 1 }, ...start } },
  ...content.flatMap(blockEvents),
  { type: 'message_delta', usage: { output_tokens: 70 }, ...end },
];

const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}`).join('\n\n');
const unnamed = (events) => events.map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`).join('');

test.each([
  ['text', [words]],
  ['thinking, then text', [thought, words]],
  ['text, then a call', [words, call]],
  ['two calls', [call, words, { ...call, id: 'toolu_2' }]],
  ['text that quotes a call', [{ type: 'text', text: JSON.stringify({ content_block: call }).repeat(2) }]],
])('a stream of %s has the outcome of the whole response', (_, content) => {
  const whole = readResponse({ content, usage });
  expect(whole.replyKey).toBeDefined();
  expect(readResponse(named(eventsOf(content)))).toEqual(whole);
  expect(readResponse(unnamed(eventsOf(content)))).toEqual(whole);
});

test.each([
  ['at the start', { start: news }],
  ['on the last event', { end: news }],
  ['in its delta', { end: { delta: news } }],
])('what the server says of the cache counts %s', (_, place) => {
  expect(readResponse(named(eventsOf([words, call], place)))).toMatchObject({
    clearedByServer: true,
    missReason: { type: 'system_changed', tokens: 2000 },
  });
});

test('text counts where a gateway opens no block for it', () => {
  const events = eventsOf([words]).filter(({ type }) => type !== 'content_block_start');
  expect(readResponse(named(events))).toEqual(readResponse({ content: [words], usage }));
});

test.each([
  [{ content: words.text }, words.text.match(/.{1,7}/g).map((content) => ({ content }))],
  [{ tool_calls: [{ id: 'call_1' }] }, [{ tool_calls: [{ id: 'call_1' }] }, { tool_calls: [{ index: 0 }] }]],
])('a Chat Completions stream has the outcome of the whole response: %#', (message, deltas) => {
  const counts = { prompt_tokens: 2100, completion_tokens: 70, prompt_tokens_details: { cached_tokens: 2048 } };
  const chunks = [...deltas.map((delta) => ({ choices: [{ delta }], usage: null })), { choices: [], usage: counts }];
  const whole = readResponse({ choices: [{ message }], usage: counts });
  expect(whole.replyKey).toBeDefined();
  expect(readResponse(`${unnamed(chunks)}data: [DONE]`)).toEqual(whole);
});

test('an error in the middle of a call fails the request', () => {
  const events = [...eventsOf([call]).slice(0, -3), { type: 'error', error: { type: 'overloaded_error' } }];
  expect(readResponse(named(events))).toMatchObject({ failed: true, usage: { cacheWrite: 2000, output: undefined } });
});
