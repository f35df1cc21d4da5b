import { expect, test } from 'vitest';
import { normalisedApi } from '../../../src/apis/normalised';
import { BodyWriter } from '../../../src/replay/rewrite';
import { fixture, readingAt } from '../../support/logs';
import { expectValid, faultsIn } from '../../support/valid-requests';
import { added, draftOf, draftsIn, rewritten } from './support';

const EPHEMERAL = { cache_control: { type: 'ephemeral' } };
const EXPLICIT = { prompt_cache_breakpoint: { mode: 'explicit' } };
const text = (words, fields = {}) => ({ type: 'text', text: words, ...fields });
const input = (words, fields = {}) => ({ type: 'input_text', text: words, ...fields });
const user = (content) => ({ role: 'user', content });
const tool = (name, fields = {}) => ({ name, input_schema: { type: 'object' }, ...fields });
const claude = (fields) => ({ model: 'claude-sonnet-4-5', max_tokens: 9, messages: [user('Hi')], ...fields });

/** Writes the last of these bodies, with a change to its draft. */
function written(url, bodies, change) {
  const { drafts, write } = draftsIn(bodies.map(({ response, ...request }) => ({ url, request, response })));
  return write({ ...drafts.at(-1), ...change(drafts.at(-1), ...drafts) });
}
const inMessages = (bodies, change) => written('/v1/messages', bodies, change);
const inResponses = (bodies, change) => written('/v1/responses', bodies, change);

test('a billing header, a deferred tool and a fallback block stay', () => {
  const [header, deferred] = [text('x-anthropic-billing-header: cch=1'), tool('later', { defer_loading: true })];
  const reply = (words) => ({ role: 'assistant', content: [{ type: 'fallback' }, text(words)] });
  const body = claude({
    tools: [tool('a'), deferred, tool('b')],
    system: [header, text('Rules.')],
    messages: [user('Hi'), reply('Yes.'), user('So?')],
  });
  const change = ({ tools, system, messages }) => ({
    tools: tools.slice(0, 1),
    system: [added('Note.'), ...system],
    messages: messages.with(1, rewritten(messages[1], 'No.')),
  });
  expect(inMessages([body], change)).toMatchObject({
    tools: [tool('a'), deferred],
    system: [header, text('Note.'), text('Rules.')],
    messages: [user('Hi'), reply('No.'), user('So?')],
  });
});

test('a deferred tool is not sent beside a loaded one of its name', () => {
  const bodies = [claude({ tools: [tool('a')] }), claude({ tools: [tool('a', { defer_loading: true })] })];
  expect(inMessages(bodies, (_, { tools }) => ({ tools })).tools).toEqual([tool('a')]);
});

test('a marker at the top stays only while the last block is marked', () => {
  const body = claude({ system: 'Rules.', ...EPHEMERAL });
  const withSystemMark = inMessages([body], ({ system }) => ({ system: [{ ...system[0], mark: '5m' }] }));
  expect(withSystemMark).toEqual({ ...body, system: [text('Rules.', EPHEMERAL)] });
  const withHour = inMessages([body], ({ messages }) => ({ messages: [{ ...messages[0], mark: '1h' }] }));
  expect(withHour).toEqual({ ...body, cache_control: { type: 'ephemeral', ttl: '1h' } });
  expect(inMessages([body], ({ messages }) => ({ messages: [...messages, added('Note.')] }))).toEqual(
    claude({ system: 'Rules.', messages: [user([text('Hi', EPHEMERAL), text('Note.')])] }),
  );
});

test('a marker is removed however deep it stands, but not from a tool’s input', () => {
  const call = { role: 'assistant', content: [{ type: 'tool_use', id: 'c', name: 'a', input: EPHEMERAL }] };
  const result = (fields) => user([{ type: 'tool_result', tool_use_id: 'c', content: [text('Done.', fields)] }]);
  const body = claude({ messages: [{ ...user('Hi'), ...EPHEMERAL }, call, result(EPHEMERAL)] });
  const change = ({ messages }) => ({ messages: messages.map((block) => ({ ...block, mark: undefined })) });
  expect(inMessages([body], change).messages).toEqual([user('Hi'), call, result({})]);
});

test('markers that the host ignores are left alone', () => {
  const body = claude({ model: 'deepseek-chat', system: [text('Rules.', EPHEMERAL)] });
  const change = ({ messages }) => ({ messages: [...messages, added('Note.')] });
  expect(inMessages([body], change)).toEqual({ ...body, messages: [user('Hi\n\nNote.')] });
});

test('results from two requests form one message', () => {
  const calls = { role: 'assistant', content: ['a', 'b'].map((id) => ({ type: 'tool_use', id, name: id, input: {} })) };
  const bodyWith = (...texts) => {
    const results = texts.map((content, index) => ({ type: 'tool_result', tool_use_id: 'ab'[index], content }));
    return claude({ messages: [user('Hi'), calls, user(results)] });
  };
  const change = (own, other) => ({ messages: own.messages.with(3, other.messages[3]) });
  expect(inMessages([bodyWith('Long.', 'Old.'), bodyWith('Cut.', 'New.')], change)).toEqual(bodyWith('Long.', 'New.'));
});

test('a message with only its author’s name left is dropped', () => {
  const body = { model: 'gpt-5.5', messages: [{ ...user('Hi'), name: 'ann' }, user('So?')] };
  const change = ({ messages }) => ({ messages: messages.toSpliced(1, 1) });
  expect(written('/v1/chat/completions', [body], change).messages).toEqual([user('So?')]);
});

test('instructions become a developer message when they are marked, or must be cached', () => {
  const system = { role: 'system', content: 'More.' };
  const body = { model: 'gpt-6.2-sol', instructions: 'Rules.\nClock.', input: [system, user('Hi')] };
  const marked = inResponses([body], (own) => ({ system: own.system.with(0, { ...own.system[0], mark: '5m' }) }));
  const developer = (content) => ({ role: 'developer', content });
  expect(marked).toEqual({
    model: body.model,
    input: [developer([input(body.instructions, EXPLICIT)]), ...body.input],
  });

  const split = ({ system: [field] }) => ({
    system: [{ ...rewritten(field, 'Rules.'), isInTextField: false }, rewritten(field, 'Clock.')],
  });
  expect(inResponses([{ ...body, input: 'Hi' }], split)).toEqual({
    model: body.model,
    instructions: 'Clock.',
    input: [developer('Rules.'), user('Hi')],
  });
});

test('a stored prompt stays as it is', () => {
  const body = { model: 'gpt-5.5', prompt: { id: 'pmpt_1', variables: { name: 'Ann' } }, input: 'Hi' };
  const change = ({ messages }) => ({ messages: [...messages, added('Note.')] });
  expect(inResponses([body], change)).toEqual({ ...body, input: 'Hi\n\nNote.' });
});

test('where the server holds the start, only the request’s own part is written', () => {
  const reply = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Yes.' }] };
  const first = { model: 'gpt-5.6', instructions: 'Rules.', input: 'Hi', response: { id: 'r1', output: [reply] } };
  const second = { model: 'gpt-5.6', instructions: 'Rules.', previous_response_id: 'r1', input: [user('So?')] };
  const change = ({ system, messages }) => ({
    system: [{ ...system[0], isInTextField: false }],
    messages: [added('Held.'), ...messages.toSpliced(2, 0, added('Note.'))],
  });
  const own = user([input('Note.'), input('So?')]);
  expect(inResponses([first, second], change)).toEqual({ ...second, instructions: undefined, input: [own] });
  expect(inResponses([first, { ...second, instructions: 'Other.' }], change).input).toEqual([
    { role: 'developer', content: 'Other.' },
    own,
  ]);
});

test('settings and the cache key are taken from other requests, each by itself', () => {
  const body = { model: 'gpt-5.6', input: 'Hi' };
  const bodies = [
    { ...body, reasoning: { effort: 'high' }, prompt_cache_key: 'a', temperature: 0 },
    { ...body, prompt_cache_key: 'b' },
    { ...body, text: { verbosity: 'low' }, prompt_cache_key: 'c' },
  ];
  const change = (_, a, b) => ({ settingsFrom: a.request, cacheKeyFrom: b.request, storesOnlyAtMarks: true });
  const result = inResponses(bodies, change);
  expectValid('Responses', result);
  expect(result).toEqual({ ...bodies[1], reasoning: { effort: 'high' }, prompt_cache_options: { mode: 'explicit' } });
});

test('a trace is written in its retelling', () => {
  const { requests, promptOf } = readingAt(fixture('otlp.jsonl'));
  const request = requests.findLast(({ exchange }) => exchange.api === normalisedApi);
  const draft = draftOf(request, promptOf);
  const writer = new BodyWriter(promptOf);
  expect(writer.bodyOf(draft)).toEqual(promptOf(request).body);
  const body = writer.bodyOf({ ...draft, messages: [...draft.messages, added('Note.')] });
  expectValid(normalisedApi.name, body);
  expect(body.messages.at(-1)).toMatchObject({ role: 'user' });
  expect(JSON.stringify(body.messages.at(-1))).toContain('Note.');
});

test('a history that is held from many requests does not read them all for each body', () => {
  const turns = [...Array(30).keys()];
  const bodyAt = (last) =>
    claude({ messages: turns.slice(0, last + 1).map((at) => user(at === last ? `Long ${at}` : `Cut ${at}`)) });
  const { drafts, write, reads } = draftsIn(turns.map((at) => ({ url: '/v1/messages', request: bodyAt(at) })));
  const held = drafts.map(({ messages }) => messages.at(-1));
  const bodies = drafts.map((draft, at) => write({ ...draft, messages: held.slice(0, at + 1) }));
  expect(bodies.at(-1).messages).toEqual(turns.map((at) => user(`Long ${at}`)));
  expect(reads()).toBe(turns.length);
});

const marked = (count, fields = EPHEMERAL) => Array(count).fill(text('Hi', fields));
const HOUR = { cache_control: { type: 'ephemeral', ttl: '1h' } };

test.each([
  ['Messages', claude({ system: [{ type: 'text' }] }), 'system[0].text'],
  ['Messages', claude({ system: marked(5) }), '5 breakpoints'],
  ['Messages', claude({ system: [...marked(1), ...marked(1, HOUR)] }), 'longer lifetime'],
  ['Messages', claude({ system: [text(' ')] }), 'empty'],
  ['Messages', claude({ messages: [user([{ type: 'tool_result', tool_use_id: 'c' }])] }), 'no call'],
  ['Chat', { model: 'gpt-5.6', messages: [user(marked(1))] }, 'cache_control'],
  ['Chat', { model: 'gpt-5.6', messages: [{ role: 'tool', content: 'Done.' }] }, 'types'],
  ['Responses', { model: 'gpt-5.6', instructions: [input('Hi', EXPLICIT)] }, 'instructions'],
  ['Converse', { messages: [user([{ text: 'Hi', cachePoint: { type: 'default' } }])] }, 'content[0]'],
  ['Gemini', { contents: [{ role: 'user', parts: [{ text: 'Hi', ...EPHEMERAL }] }] }, 'cache_control'],
])('the check of %s bodies refuses %j', (api, body, fault) => {
  expect(faultsIn(api, body).join()).toContain(fault);
});
