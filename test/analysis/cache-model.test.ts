import { expect, test } from 'vitest';
import { Chat, linesOf, tokensOf } from '../support/chat';
import { reportOn, verdictsOf } from '../support/logs';

const withoutUsage = (chat) => chat.records.map(({ timestamp, request }) => ({ timestamp, request }));
const predicted = (chat, respell = (log) => log) => verdictsOf(reportOn(respell(linesOf(withoutUsage(chat)))));
const inHours = (log) => log.replaceAll('"ephemeral"', '"ephemeral","ttl":"1h"');
const unmarked = (log) => log.replaceAll(',"cache_control":{"type":"ephemeral"}', '');
const after = (...pauses) => pauses.reduce((chat, seconds) => chat.ask().send('hit', { after: seconds }), Chat.warm());

test('an entry lives five minutes or an hour from its last use', () => {
  expect(predicted(after(300, 300, 301)).slice(2)).toEqual(['hit', 'hit', 'break']);
  expect(predicted(after(301, 3600, 3601), inHours).slice(2)).toEqual(['hit', 'hit', 'break']);
});

test('a five-minute read does not shorten a one-hour entry', () => {
  const chat = Chat.warm();
  const [hourly, ...later] = linesOf(withoutUsage(chat.send().ask().send('hit', { after: 900 })).slice(1)).split('\n');
  expect(verdictsOf(reportOn([inHours(hourly), ...later].join('\n'))).at(-1)).toBe('hit');
});

test('a late hit is no break', () => {
  expect(reportOn(after(900).log).totals.breaks).toBe(0);
});

test('a breakpoint looks back twenty positions, and a run of tool results is one', () => {
  const withBlocks = (count, block) =>
    predicted(
      Chat.warm().send('hit', {
        edit({ request: { messages } }) {
          const { cache_control } = messages.at(-1).content[0];
          delete messages.at(-1).content[0].cache_control;
          const content = Array.from({ length: count - 1 }, (_, index) => block(index));
          messages.push({ role: 'assistant', content: 'Right.' }, { role: 'user', content });
          content.at(-1).cache_control = cache_control;
        },
      }),
    ).at(-1);
  const text = (index) => ({ type: 'text', text: `Note ${index}` });
  expect([withBlocks(19, text), withBlocks(20, text)]).toEqual(['hit', 'break']);
  expect(withBlocks(40, (index) => ({ type: 'tool_result', tool_use_id: `id${index}` }))).toBe('hit');
});

test('below the model’s minimum nothing is cached, and nothing breaks', () => {
  const on = (model) =>
    new Chat()
      .change((chat) => (chat.model = model))
      .ask()
      .send()
      .change(({ tools }) => tools.pop())
      .ask()
      .send();
  expect(predicted(on('claude-sonnet-4-6'))).toEqual(['first', 'break']);
  expect(predicted(on('claude-haiku-4-5'))).toEqual(['uncached', 'uncached']);
});

test('a top-level cache_control marks the last block', () => {
  expect(predicted(Chat.warm(), unmarked)).toEqual(['uncached', 'uncached']);
  const atTheTop = (log) =>
    unmarked(log).replaceAll('"max_tokens"', '"cache_control":{"type":"ephemeral"},"max_tokens"');
  expect(predicted(Chat.warm(), atTheTop)).toEqual(['first', 'hit']);
});

test('a change after the last breakpoint is no break', () => {
  const addNote = ({ request }) => request.messages.at(-1).content.push({ type: 'text', text: 'Only this once.' });
  expect(predicted(Chat.warm().ask().send('hit', { edit: addNote }).ask().send())).not.toContain('break');
});

test('usage tells which breakpoint the read fell back to, and what was lost', () => {
  const chat = Chat.warm().callTool().send();
  const [opening, , cached] = chat.records.map(({ request }) => tokensOf(request));
  const broke = reportOn(
    chat
      .change(({ messages }) => (messages[2].content[0].content += '!'))
      .ask()
      .send(opening).log,
  ).requests[3].break;
  expect(broke).toMatchObject({ readEndedAt: 'messages[0].content[0]', lostTokens: cached - opening });
  expect(broke.wasted).toBeCloseTo(((cached - opening) * (3.75 - 0.3)) / 1e6, 9);
});

test('estimates are scaled by the usage that the log does have', () => {
  const double = ({ response: { usage } }) => (usage.cache_creation_input_tokens *= 2);
  const chat = new Chat().ask().send('miss', { edit: double }).callTool('x'.repeat(35_000)).send('unlogged');
  const [first, second] = reportOn(chat.log).requests.map((request) => request.usage);
  expect(second).toMatchObject({ source: 'estimated', cacheRead: first.cacheWrite, output: null });
  expect(second.cacheWrite / 20_000).toBeCloseTo(1, 0.8);
});

test('the passes of a server tool do not inflate the entry', () => {
  const withPasses = (iterations) => (record) => {
    const { usage } = record.response;
    const pass = { ...usage, type: 'message' };
    Object.assign(
      usage,
      { cache_read_input_tokens: 50_000, server_tool_use: { web_search_requests: 2 } },
      iterations && { iterations: [pass, pass] },
    );
  };
  for (const iterations of [true, false]) {
    expect(
      reportOn(
        Chat.warm()
          .ask()
          .send('hit', { edit: withPasses(iterations) })
          .ask()
          .send().log,
      ).totals.breaks,
    ).toBe(0);
  }
});

test('a read keeps an entry alive, although no breakpoint stands there any more', () => {
  const chat = Chat.warm();
  const start = structuredClone(chat.messages);
  const branch = (after) =>
    chat
      .change((one) => (one.messages = structuredClone(start)))
      .ask()
      .send('hit', { after });
  branch(200);
  expect(predicted(branch(200))).toEqual(['first', 'hit', 'hit', 'hit']);
});

test('a billing block that changed at a hit is not blamed for a later miss', () => {
  const causeAfter = (nonces) => {
    const chat = new Chat();
    chat.system.unshift('');
    nonces.forEach((nonce, index) => {
      chat.system[0] = `x-anthropic-billing-header: cch=${nonce};`;
      chat.ask().send(index === 1 ? 'hit' : 'miss');
    });
    return reportOn(chat.log).requests[2].break.cause;
  };
  expect([causeAfter([1, 1, 2]), causeAfter([1, 2, 3])]).toEqual(['volatile-value', 'unexplained']);
});
