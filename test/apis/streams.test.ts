import { EventStreamCodec } from '@smithy/eventstream-codec';
import { expect, test } from 'vitest';
import { converseApi } from '../../src/apis/converse';
import { geminiApi } from '../../src/apis/gemini';
import { messagesApi } from '../../src/apis/messages';
import { readResponse, replyIn } from '../../src/apis/response';
import { responsesApi } from '../../src/apis/responses';

const sse = (events) =>
  events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join('');

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);
const frame = (name, payload, kind = 'event') =>
  codec.encode({
    headers: { [`:${kind}-type`]: { type: 'string', value: name }, ':message-type': { type: 'string', value: kind } },
    body: Buffer.from(JSON.stringify(payload)),
  });

test('Responses: the items come from their own events where the final output is empty', () => {
  const item = { type: 'function_call', call_id: 'call_1', name: 'booking', arguments: '{}' };
  const response = {
    id: 'resp_1',
    usage: { input_tokens: 900, input_tokens_details: { cached_tokens: 800 }, output_tokens: 7 },
  };
  const stream = sse([
    { type: 'response.created', response: { id: 'resp_1', usage: null } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { ...response, output: [] } },
  ]);
  expect(readResponse(stream, responsesApi)).toEqual(readResponse({ ...response, output: [item] }, responsesApi));
  expect(readResponse(stream, responsesApi)).toMatchObject({
    replyKey: 'call_1',
    usage: { input: 100, cacheRead: 800 },
  });
  expect(
    readResponse(sse([{ type: 'response.failed', response: { status: 'failed', output: [] } }]), responsesApi).failed,
  ).toBe(true);
});

test('Gemini: the last usage counts, in events and in one array', () => {
  const chunks = [{ promptTokenCount: 5000 }, { promptTokenCount: 4900, cachedContentTokenCount: 4000 }].map(
    (usageMetadata) => ({ usageMetadata }),
  );
  for (const logged of [sse(chunks), chunks, JSON.stringify(chunks), sse(chunks.map((response) => ({ response })))]) {
    expect(readResponse(logged, geminiApi).usage).toMatchObject({ input: 900, cacheRead: 4000 });
  }
});

test.each(['base64', 'utf8'])('Bedrock: binary frames that were logged as %s', (encoding) => {
  const logged = (...frames) => Buffer.concat(frames).toString(encoding);
  const call = frame('contentBlockStart', { start: { toolUse: { toolUseId: 'use_1' } }, p: 'abc' });
  const usage = frame('metadata', { usage: { inputTokens: 3, cacheReadInputTokens: 2000, outputTokens: 9 } });
  expect(readResponse(logged(call, usage), converseApi)).toMatchObject({
    failed: false,
    replyKey: 'use_1',
    usage: { input: 3, cacheRead: 2000, output: 9 },
  });
  expect(readResponse(logged(call, frame('throttlingException', {}, 'exception')), converseApi).failed).toBe(true);
  expect(readResponse(logged(call, usage.subarray(0, -20)), converseApi)).toMatchObject({
    replyKey: 'use_1',
    usage: undefined,
  });

  const start = { type: 'message_start', message: { usage: { input_tokens: 3, cache_read_input_tokens: 2000 } } };
  const chunk = frame('chunk', { bytes: Buffer.from(JSON.stringify(start)).toString('base64') });
  expect(readResponse(logged(chunk), messagesApi).usage).toMatchObject({ input: 3, cacheRead: 2000 });
});

test('Messages: a whole reply is put together from its deltas, and zeros at the end do not erase the counts', () => {
  const delta = (index, fields) => ({ type: 'content_block_delta', index, delta: { type: 'some_delta', ...fields } });
  const stream = sse([
    { type: 'message_start', message: { usage: { input_tokens: 3, cache_read_input_tokens: 2000 } } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    ...['At ', 'nine.'].map((text) => delta(0, { text })),
    { type: 'content_block_start', index: 1, content_block: { type: 'tool_use', id: 'use_1', input: {} } },
    ...['{"id":', '7}'].map((partial_json) => delta(1, { partial_json })),
    { type: 'message_delta', usage: { input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 9 } },
  ]);
  expect(replyIn(stream, messagesApi)).toEqual([
    {
      role: 'assistant',
      content: [
        { type: 'text', text: 'At nine.' },
        { type: 'tool_use', id: 'use_1', input: { id: 7 } },
      ],
    },
  ]);
  expect(readResponse(stream, messagesApi).usage).toMatchObject({ input: 3, cacheRead: 2000, output: 9 });
});
