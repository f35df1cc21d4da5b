import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CAUSES } from '../../src/present/words/causes';
import { says } from '../../src/sample/agent';
import { Chat, logWithChange } from '../support/chat';
import { diffOf, reportOn, sessionOn, verdictsOf } from '../support/logs';

const longChat = () => Chat.warm().ask().send().callTool().send().ask().send();
const resultIn = (chat) => chat.messages[2].content[0];
const lastBreakIn = (log) => reportOn(log).requests.at(-1).break;
const withoutMarkers = (record) =>
  (record.request = JSON.parse(
    JSON.stringify(record.request, (key, value) => (key === 'cache_control' ? undefined : value)),
  ));

/** The cause, what the agent does before its next request, and the sentence for that. */
const CHANGES = [
  [
    'model-changed',
    (chat) => (chat.model = 'claude-opus-4-8'),
    'The model changed from `claude-sonnet-4-6` to `claude-opus-4-8`.',
  ],
  [
    'params-changed',
    (chat) => (chat.settings = { tool_choice: { type: 'any' } }),
    '`tool_choice` changed from unset to `{"type":"any"}`.',
  ],
  [
    'params-changed',
    (chat) => (chat.settings = { output_config: { effort: 'low' } }),
    '`output_config.effort` changed from unset to `low`.',
  ],
  ['tools-changed', ({ tools }) => tools.splice(1, 2), 'Tools `write_booking` and `list_booking` were removed.'],
  ['tools-changed', ({ tools }) => tools.push({ name: 'sail' }), 'Tool `sail` was added.'],
  ['tools-changed', ({ tools }) => (tools[1].description = 'Books.'), 'Tool `write_booking` changed its description.'],
  [
    'tools-changed',
    ({ tools }) => tools[0].input_schema.required.push('limit'),
    'Tool `read_booking` changed its definition.',
  ],
  [
    'tools-reordered',
    ({ tools }) => tools.reverse(),
    'The same tools came in another order: tools[0] was `read_booking` and is `find_booking`.',
  ],
  [
    'key-order',
    ({ tools: [{ input_schema: schema }] }) =>
      (schema.properties = Object.fromEntries(Object.entries(schema.properties).reverse())),
    'tools[0].input_schema.properties has the same JSON keys in another order.',
  ],
  [
    'whitespace',
    ({ system }) => (system[0] += ' '),
    'Only white space or invisible characters differ, at system[0].text, char 25.',
  ],
  [
    'system-changed',
    ({ system }) => (system[0] = 'You help a bus company.'),
    'The system prompt changed at system[0].text, char 11.',
  ],
  ['system-changed', ({ system }) => system.unshift('Be kind.'), 'A block was added to the system prompt: system[0].'],
  [
    'compaction',
    (chat) => (resultIn(chat).content = '[cleared]'),
    'An old tool result or image in messages[2] was shortened or removed.',
  ],
  [
    'compaction',
    (chat) => (resultIn(chat).content = resultIn(chat).content.slice(0, 50)),
    'An old tool result or image in messages[2] was shortened or removed.',
  ],
  ['history-edited', ({ messages }) => messages.splice(1, 1), 'messages[1] was removed.'],
  [
    'history-dropped',
    ({ messages }) => messages.splice(1, 2),
    'The program dropped 2 messages from the start of the history.',
  ],
  [
    'history-dropped',
    ({ messages }) => messages.splice(0, 4),
    'The program dropped 4 messages from the start of the history.',
  ],
  [
    'history-dropped',
    ({ messages }) => messages.splice(0, 5, says('user', 'So far: boats.')),
    'The program replaced 5 messages at the start of the history with 1 message.',
  ],
  [
    'history-edited',
    (chat) => (resultIn(chat).content += ' and more'),
    /^An earlier message was changed, at messages\[2\]\.content\[0\]\.content from character \d+ on\.$/,
  ],
  [
    'history-edited',
    (chat) => (resultIn(chat).tool_use_id = resultIn(chat).tool_use_id.replace('_', '')),
    'An earlier message was changed, at messages[2].content[0].tool_use_id from character 5 on.',
  ],
  [
    'out-of-reach',
    (chat) => Array.from({ length: 12 }, () => chat.callTool()),
    'The nearest breakpoint is 26 blocks after the cached text, and the provider searches only the last 20 blocks up to a breakpoint.',
  ],
];

describe.each(CHANGES)('%s, case %#', (cause, change, summary) => {
  test('is confirmed by usage', () => {
    const broke = lastBreakIn(longChat().change(change).ask().send('miss').log);
    expect(broke).toMatchObject({ cause, evidence: 'confirmed' });
    expect(broke.summary).toMatch(summary);
  });

  test('is predicted without usage', () => {
    expect(lastBreakIn(longChat().change(change).ask().send('unlogged').log)).toMatchObject({
      cause,
      evidence: 'predicted',
      estimated: true,
    });
  });

  test('is no break when usage shows a hit', () => {
    expect(reportOn(longChat().change(change).ask().send('hit').log).totals.breaks).toBe(0);
  });
});

test.each([
  [
    'volatile-value',
    'message_id: 12847\n',
    'message_id: 12848\n',
    '`message_id` in the system prompt changed from 12847 to 12848.',
  ],
  ['volatile-value', 'Today is Monday.', 'Today is Tuesday.', 'changed: `Today is Monday → Tuesday`.'],
  [
    'volatile-value',
    'Now: 2026-06-01T08:00:10Z',
    'Now: 2026-06-01T08:04:55Z',
    '`Now` in the system prompt changed from 2026-06-01T08:00:10Z to 2026-06-01T08:04:55Z.',
  ],
  ['volatile-value', 'At commit a3f9c21 on main', 'At commit be07d44 on main', '`At commit a3f9c21 → be07d44 on main`'],
  ['volatile-value', 'You have 9 tasks', 'You have 10 tasks', '`You have 9 → 10 tasks`'],
  ['volatile-value', '今天是星期一。', '今天是星期二。', '今天是星期一 → 星期二'],
  ['volatile-value', '1 unread message today', '2 unread messages today', '`1 → 2 unread messages`'],
  ['volatile-value', 'it is monday', 'it is tuesday', 'it is monday → tuesday'],
  ['whitespace', 'One\nTwo', 'One\r\nTwo', 'char 6,003'],
  ['whitespace', 'One two', 'One \u200btwo', 'char 6,004'],
  ['system-changed', 'Be brief.', 'Be thorough.', 'char 6,003'],
  ['system-changed', '3 boats are late today', '4 piers have been closed', 'char 6,000'],
  ['system-changed', 'Rule 1\nRule 2\nRule 3\nEnd', 'Rule 1\nRule 3\nEnd', 'char 6,012'],
])('%s: %j → %j', (cause, before, after, summary) => {
  expect(lastBreakIn(logWithChange(before, after))).toMatchObject({ cause, summary: expect.stringContaining(summary) });
});

test('expired: comes before a change, which is shown too', () => {
  const idle = lastBreakIn(longChat().ask().send('miss', { after: 491 }).log);
  expect(idle).toMatchObject({
    cause: 'expired',
    summary: 'The request came after a pause of 8 min 11 s, and the cache expires after 5 min.',
    divergences: [],
  });
  const both = lastBreakIn(
    longChat()
      .change(({ tools }) => tools.pop())
      .ask()
      .send('miss', { after: 491 }).log,
  );
  expect(both).toMatchObject({ cause: 'expired', divergences: [{ path: 'tools[3]' }] });
});

test('out-of-reach: the breakpoints are gone', () => {
  expect(lastBreakIn(longChat().ask().send('miss', { edit: withoutMarkers }).log)).toMatchObject({
    cause: 'out-of-reach',
    summary: expect.stringContaining('has no breakpoint'),
  });
});

test('unexplained: nothing is invented, and the server’s own verdict is passed on', () => {
  const edit = ({ response }) =>
    (response.diagnostics = { cache_miss_reason: { type: 'unavailable', cache_missed_input_tokens: 7 } });
  expect(reportOn(longChat().ask().send('miss', { edit }).log).requests.at(-1)).toMatchObject({
    break: { cause: 'unexplained', divergences: [], saving: 0 },
    serverMissReason: { type: 'unavailable', tokens: 7 },
  });
});

test('clearing by the server is a compaction with no divergence', () => {
  const edit = ({ response }) =>
    (response.context_management = { applied_edits: [{ type: 'clear_tool_uses_20250919' }] });
  expect(lastBreakIn(longChat().ask().send(1500, { edit }).log)).toMatchObject({
    cause: 'compaction',
    divergences: [],
  });
});

test.each([
  ['claude-sonnet-4-5', 'history-edited'],
  ['claude-sonnet-4-6', 'unexplained'],
])('after a turn with thinking, a miss on %s is %s', (model, cause) => {
  const chat = new Chat()
    .change((one) => (one.model = model))
    .ask()
    .send('miss')
    .callTool();
  chat.messages[1].content.unshift({ type: 'thinking', thinking: 'Look it up.', signature: 'abc' });
  expect(lastBreakIn(chat.send().ask().send(1500).log).cause).toBe(cause);
});

test.each([
  [1900, 'params-changed'],
  [0, 'unexplained'],
])('with a first image and a read of %i tokens, the cause is %s', (read, cause) => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } };
  const chat = longChat()
    .ask()
    .change(({ messages }) => messages.at(-1).content.push(image));
  expect(lastBreakIn(chat.send(read).log).cause).toBe(cause);
});

test('the billing block is blamed only for a miss that nothing else explains', () => {
  const billed = (cache) =>
    new Chat()
      .change(({ system }) => system.unshift('x-anthropic-billing-header: cch=1a2b3;'))
      .ask()
      .send('miss')
      .change(({ system }) => (system[0] = system[0].replace('1a2b3', '9f8e7')))
      .ask()
      .send(cache).log;
  expect(verdictsOf(reportOn(billed('unlogged')))).toEqual(['first', 'hit']);
  expect(lastBreakIn(billed('miss'))).toMatchObject({
    cause: 'volatile-value',
    divergences: [{ path: 'system[0].text', offset: 32 }],
  });
});

test.each([
  [
    'settings outside the key',
    (chat) => (chat.settings = { temperature: 0, max_tokens: 5, metadata: { user_id: 'x' } }),
  ],
  ['a default spelled out', (chat) => (chat.settings = { tool_choice: { type: 'auto' } })],
  ['a deferred tool', ({ tools }) => tools.unshift({ name: 'later', defer_loading: true })],
  ['a string for a text block', ({ messages }) => (messages[0].content = messages[0].content[0].text)],
  ['a text block for a string', (chat) => (resultIn(chat).content = [{ type: 'text', text: resultIn(chat).content }])],
])('%s: no change', (_, change) => {
  expect(verdictsOf(reportOn(longChat().change(change).ask().send('unlogged').log)).at(-1)).toBe('hit');
});

test('every cause has its row in the manual', () => {
  const manual = readFileSync('docs/causes.md', 'utf8');
  expect(Object.keys(CAUSES).filter((cause) => !manual.includes(`| \`${cause}\``))).toEqual([]);
});

test('integer-like keys that swap are another key order, in the report and in the diff', async () => {
  const chat = new Chat().change(({ tools }) => (tools[0].input_schema = { properties: { first: 'a', second: 'b' } }));
  const [before, after] = chat.ask().send('miss').ask().send('miss').log.split('\n');
  const withKeys = (line, keys) => `${line.replace('"first":"a","second":"b"', keys)}\n`;
  const log = withKeys(before, '"1":"a","2":"b"') + withKeys(after, '"2":"b","1":"a"');
  expect(reportOn(log).requests[1].break.cause).toBe('key-order');
  expect(diffOf(await sessionOn(log), 'r2').map(({ marked }) => marked)).toEqual(['1', '2']);
});
