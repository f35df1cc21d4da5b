import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { run } from '../../src/cli/run';
import { says } from '../../src/sample/agent';
import { Agent, ALL, nextId } from '../support/apis';
import { Chat, linesOf, logWithChange } from '../support/chat';
import { diffOf, fixture, recordsIn, reportOn, runReport, saved, sessionAt, sessionOn } from '../support/logs';
import { transcript } from '../support/overview';

const MARKER = ',"cache_control":{"type":"ephemeral"}';
const causesIn = (log) => reportOn(log).findings.map((finding) => finding.cause);
const lastBreakIn = (log) => reportOn(log).requests.at(-1).break;
const times = (count, step, start) => Array.from({ length: count }).reduce((one, _, index) => step(one, index), start);
const withoutUsage = ({ records }) => linesOf(records.map(({ timestamp, request }) => ({ timestamp, request })));
const nothingCached = ({ response: { usage } }) =>
  Object.assign(usage, {
    input_tokens: usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: 0,
  });

test.each([
  ['a bad line', `${Chat.warm().log}{"cut\n`, /1 line could not be read/],
  [
    'only failures',
    new Chat().ask().send('miss', { edit: (record) => (record.response = null) }).log,
    /every request failed/,
  ],
  ['one request', new Chat().ask().send(2000).log, /no request continues/],
  ['no usage', withoutUsage(Chat.warm()), /lacks the usage/],
])('a log with %s cannot be judged', (_, log, why) => {
  expect(reportOn(log)).toMatchObject({ health: 'cannot-judge', summary: expect.stringMatching(why) });
});

test('a repeat that the host neither stored nor read is a loss, and the check cannot judge it', async () => {
  const { log } = new Chat().ask().send('miss', { edit: nothingCached }).ask().send('miss', { edit: nothingCached });
  expect(reportOn(log)).toMatchObject({ health: 'losing', items: [{ status: 'not-yours', lines: [2] }] });
  expect(await run(['check', saved(log)])).toMatchObject({
    status: 2,
    output: expect.stringMatching(/nothing was read/),
  });
});

test('the provider’s misses are summed apart from what the user can fix', () => {
  const { totals, items, requests } = reportOn(Agent.withNewId('Chat').ask().send(ALL).log);
  expect(totals).toMatchObject({ wastedFixable: requests[2].break.wasted, wastedByProvider: requests[3].break.wasted });
  expect(items).toMatchObject([
    { status: 'fix', wasted: totals.wastedFixable },
    { status: 'not-yours', amount: totals.wastedByProvider },
  ]);
});

test('a miss claims time left only if the log has times', () => {
  const { records, log } = Chat.warm().ask().send('miss');
  expect(lastBreakIn(log).summary).toContain('time left');
  expect(lastBreakIn(linesOf(records.map((record) => ({ ...record, timestamp: undefined })))).summary).not.toContain(
    'time left',
  );
});

test('a small miss stays in the data, is folded away, and raises no alert', async () => {
  const chat = Chat.warm();
  const path = saved(chat.log);
  const small = chat.ask().send(chat.cached - 200);
  expect(reportOn(small.log)).toMatchObject({ health: 'healthy', totals: { breaks: 1 }, findings: [{ minor: true }] });
  expect((await runReport(saved(small.log))).output).toMatch(/^(?![^]*What to fix)[^]*Too small to act on/);

  const session = await sessionAt(path);
  writeFileSync(path, small.log);
  await session.poll();
  expect(session.status()).toMatchObject({ summary: { requests: 3 }, newBreak: undefined });
});

test('a request that read nearly all of its entry did not expire', () => {
  const chat = Chat.warm().callTool('x'.repeat(90_000)).send();
  expect(lastBreakIn(chat.ask().send(chat.cached - 100, { after: 2000 }).log).cause).toBe('unexplained');
});

test('without usage the rules decide, although an image is overestimated', () => {
  const image = { type: 'image', source: { type: 'base64', data: 'abcd' } };
  const chat = new Chat()
    .ask()
    .send('miss')
    .ask()
    .change(({ messages }) => messages.at(-1).content.unshift(image))
    .send('unlogged');
  chat
    .callTool('Fine.')
    .send()
    .change(({ messages }) => (messages[3].content[0].id += 'x'))
    .ask()
    .send('unlogged');
  expect(lastBreakIn(chat.log)).toMatchObject({ cause: 'history-edited', evidence: 'predicted' });
});

test.each([
  [
    'a beta header',
    (record) => (record.headers = { 'Anthropic-Beta': 'long-context' }),
    'params-changed',
    /`anthropic-beta`.*\+ `long-context`/,
  ],
  ['an account', (record) => (record.account = 2), 'route-changed', /account 2/],
  ['a host', (record) => (record.url = 'https://other.example/v1/messages'), 'route-changed', /other\.example/],
  ['a router’s provider', ({ response }) => (response.provider = 'Google'), 'route-changed', /Google/],
  [
    'dropped thinking',
    ({ response }) => (response.input_transformations = [{ type: 'thinking_dropped' }]),
    'history-edited',
    /server says/,
  ],
])('%s explains a miss, and is no break by itself', (_, edit, cause, summary) => {
  const logWith = (cache) => {
    const { records } = Chat.warm().ask().send(cache);
    for (const record of records)
      Object.assign(record, { url: 'https://one.example/v1/messages', account: 1 }).response.provider = 'Anthropic';
    edit(records[2]);
    return linesOf(records);
  };
  expect(lastBreakIn(logWith('miss'))).toMatchObject({ cause, summary: expect.stringMatching(summary) });
  expect(lastBreakIn(logWith('hit'))).toBeUndefined();
});

test.each([
  ['the server’s reason', {}, { diagnostics: { cache_miss_reason: { type: 'tools_changed' } } }, 'tools-changed'],
  ['a reason that names nothing', {}, { diagnostics: { cache_miss_reason: { type: 'unavailable' } } }, 'not-visible'],
  ['cleared results', { subtype: 'microcompact_boundary' }, {}, 'compaction'],
])('where a transcript has no prompts, %s gives the cause', (_, note, fields, cause) => {
  const usage = { input_tokens: 3, cache_creation_input_tokens: 9000, cache_read_input_tokens: 100 };
  const reply = (id, more) => ({
    type: 'assistant',
    message: { id, model: 'claude-opus-5', content: [], usage, ...more },
  });
  const rows = [reply('a', {}), { type: 'system', ...note }, reply('b', fields)];
  expect(
    lastBreakIn(
      linesOf(
        rows.map((row, index) => ({
          ...row,
          sessionId: 's',
          uuid: `u${index}`,
          parentUuid: index ? `u${index - 1}` : null,
        })),
      ),
    ).cause,
  ).toBe(cause);
});

test('never-cached: a stable, marked prefix of which nothing is ever read is one finding, and no breaks', () => {
  const stripped = times(4, (chat) => chat.ask().send('miss', { edit: nothingCached }), new Chat());
  const silentHost = times(4, (agent) => agent.ask().send(ALL), new Agent('Chat'));
  const onlyWrites = times(4, (chat) => chat.ask().send('miss'), new Chat());
  for (const { log } of [stripped, silentHost, onlyWrites]) {
    expect(reportOn(log)).toMatchObject({ totals: { breaks: 0 }, findings: [{ cause: 'never-cached' }] });
  }
});

test('never-read: also where writes are not reported, and where only the system prompt is read', () => {
  const withClock = (agent, call) =>
    agent
      .change((one) =>
        Object.assign(one, { history: [], system: `Job ${call}\n${one.system.replace(/^Job.*\n/, '')}` }),
      )
      .ask()
      .send(ALL);
  expect(causesIn(times(4, withClock, new Agent('Chat')).log)).toEqual(['never-read']);

  const growing = new Chat().ask(`${new Chat({ length: 12_000 }).system[1]}More.`).send('miss');
  times(4, (chat) => chat.change(({ messages }) => (messages[0].content[0].text += 'More.')).send(2000), growing);
  expect(causesIn(growing.log)).toEqual(['never-read']);
});

test.each([
  ['a conversation', () => {}],
  ['calls on their own', (chat) => (chat.messages = [])],
])('in %s, an unmarked prompt with a clock on top gets both pieces of advice', (_, restart) => {
  const step = (chat, minute) =>
    chat
      .change(restart)
      .change(({ system }) => (system[0] = `Time: 09:1${minute}`))
      .ask()
      .send();
  const { plan } = reportOn(withoutUsage(times(5, step, new Chat())).replaceAll(MARKER, ''));
  expect(plan.steps[0].actions).toEqual(['move', 'mark']);
});

const withNotes = (...notes) =>
  notes.reduce(
    (chat, note) =>
      chat
        .change(({ system }) => (system[2] = note))
        .ask()
        .send('miss'),
    Chat.warm(),
  ).log;

test('two changes in one block are two findings, and each opens the change that it names', async () => {
  const log = withNotes(
    'Sprint 41 is on.\n# Mood\ncalm',
    'Sprint 42 is on.\n# Mood\ncalm',
    'Sprint 42 is on.\n# Mood\nbusy',
    'Sprint 43 is on.\n# Mood\nbusy',
  );
  const session = await sessionOn(log);
  const opened = reportOn(log)
    .findings.slice(0, 2)
    .map(({ key, lines, summary }) => {
      const { text, mark } = session.document(session.caseAt(lines.at(-1), key).tab.right.spec);
      return [summary, text.slice(mark.start, mark.start + 4)];
    });
  expect(opened).toEqual([
    [
      'A value in the system prompt changed: `Sprint 42 → 43 is on`. The cache broke like this on 2 of 4 turns.',
      '3 is',
    ],
    ['The system prompt changed at system[2].text, char 24.', 'busy'],
  ]);
});

test('a finding has the same key in another log, wherever the change falls', () => {
  const keyIn = (before, after) => reportOn(logWithChange(before, after)).findings[0].key;
  expect(keyIn('\nRun: 1', '\nRun: 2')).toBe(keyIn('\nMore rules.\nRun: 70', '\nMore rules.\nRun: 71'));
  expect(keyIn('\nRun: 1', '\nRun: 2')).not.toBe(keyIn('\nDay: 1', '\nDay: 2'));
});

test('a change behind another is a finding', async () => {
  const log = logWithChange('Run: 1\nMood: calm', 'Run: 2\nMood: busy');
  const { findings, totals } = reportOn(log);
  expect(findings).toMatchObject([
    {
      cause: 'volatile-value',
      wasted: totals.wasted,
    },
    { cause: 'system-changed', kind: 'hidden', wasted: 0, hidden: { count: 1 } },
  ]);
  expect(diffOf(await sessionOn(log), 'r2')[1].marked).toBe('2');
});

test('a summary request, and the request after a compaction, are explained as that', () => {
  const long = () => times(6, (chat) => chat.callTool().send(), Chat.warm());
  const summary = long()
    .change((chat) => [(chat.tools = []), (chat.system[0] = 'You write summaries.')])
    .ask('Summarise the conversation so far.')
    .send('miss');
  expect(reportOn(summary.log).findings).toMatchObject([
    {
      cause: 'tools-changed',
      advice: expect.stringMatching(/^Always send all tools.*ask for the job in a new last message/),
    },
  ]);

  const after = long()
    .change((chat) => [chat.tools.pop(), chat.messages.splice(0, 13, says('user', 'So far: boats.'))])
    .ask()
    .send('miss');
  expect(reportOn(after.log).findings).toMatchObject([{ summary: expect.stringContaining('after a compaction') }]);
});

test('a breakpoint that would have kept the system prompt through a trim is advised', () => {
  const chat = times(3, (one) => one.ask().send(), Chat.warm())
    .change(({ messages }) => messages.splice(0, 4))
    .ask()
    .send('miss');
  const marking = () => reportOn(chat.log).plan.steps.filter(({ actions }) => actions.includes('mark'));
  expect(marking()).toEqual([]);
  for (const { request } of chat.records) request.system.forEach((block) => delete block.cache_control);
  expect(marking()).toMatchObject([
    { advice: expect.stringContaining(`Mark the block of the system prompt that ends with \`… Island if`) },
  ]);
});

test('a note that moves to the end breaks from the second request on', () => {
  const edit = ({ request: { messages } }) =>
    messages.push({ role: 'user', content: [{ type: 'text', text: 'Mind the tide.', cache_control: {} }] });
  const { findings } = reportOn(times(3, (chat) => chat.ask().send('miss', { edit }), new Chat()).log);
  expect(findings).toMatchObject([{ lines: [2, 3], summary: expect.stringContaining('moved to the end') }]);
});

test('a change inside a key says that it is one', () => {
  const keyed = (end) => `\nCI_TOKEN=made0up0value0for0a0test${end}`;
  expect(lastBreakIn(logWithChange(keyed('a'), keyed('b'))).summary).toMatch(
    /^A credential in the system prompt changed/,
  );
});

test('a session’s header links a request whose history was all replaced, but no other agent', () => {
  const { records } = Agent.warm('Chat')
    .change(nextId)
    .change((agent) => (agent.history = [{ user: 'So far: boats.' }]))
    .ask()
    .send(ALL)
    .change(({ tools, history }) => [tools.pop(), history.splice(0, 3, { user: 'Piers?' })])
    .ask()
    .send(ALL);
  const log = linesOf(records.map((record) => ({ ...record, headers: { 'session-id': 'a' } })));
  expect(reportOn(log).requests.map((request) => request.previousLine)).toEqual([null, 1, 2, null]);
});

test('where a lost row hides the system prompt, a later change is not taken for the cause', () => {
  const records = recordsIn(fixture('claude-code/ferry-session.jsonl'));
  const [, second] = records.filter(({ type }) => type === 'api-request-shape');
  const third = records.filter(({ type }) => type === 'api-request')[2];
  third.params.thinking = { type: 'enabled', budget_tokens: 2000 };
  expect(reportOn(linesOf(records)).requests[2].break.cause).toBe('volatile-value');
  expect(reportOn(linesOf(records.filter((record) => record !== second))).requests[2].break.cause).toBe('not-visible');
});

test('never-read: also where a document after the last breakpoint is paid for again and again', () => {
  const document = new Chat({ length: 40_000 }).system[1];
  const call = (chat, index) =>
    chat
      .change((one) => (one.messages = []))
      .ask(`${document}\nQuestion ${index}`)
      .send('miss', {
        edit: ({ request, response: { usage } }) => {
          delete request.messages[0].content[0].cache_control;
          usage.input_tokens = usage.cache_creation_input_tokens - 2000;
          [usage.cache_creation_input_tokens, usage.cache_read_input_tokens] = index ? [0, 2000] : [2000, 0];
        },
      });
  expect(causesIn(times(5, call, new Chat()).log)).toEqual(['never-read']);
});

const withoutWrites = (record) => {
  const { input_tokens, cache_creation_input_tokens: write, cache_read_input_tokens: read } = record.response.usage;
  record.response.usage = {
    prompt_tokens: input_tokens + write + read,
    prompt_tokens_details: { cached_tokens: read },
  };
};
const searched = ({ response }) => (response.usage.server_tool_use = { web_search_requests: 1 });

test.each([
  ['has no count of writes', withoutWrites],
  ['ran a server tool', searched],
])('a read that falls short is a break, also where the request before %s', (_, edit) => {
  const chat = () => new Chat({ length: 30_000 }).ask().send('miss').ask().send('hit', { edit }).ask();
  expect(lastBreakIn(chat().send(1000).log)).toMatchObject({ cause: 'unexplained' });
  expect(lastBreakIn(chat().send().log)).toBeUndefined();
});

test('a logged read stays, also where the count of input is null', () => {
  const log = Chat.warm()
    .ask()
    .send('miss', { edit: ({ response }) => (response.usage.input_tokens = null) }).log;
  expect(reportOn(log).requests.at(-1)).toMatchObject({
    verdict: 'break',
    usage: { cacheRead: 0, source: 'estimated' },
  });
});

test('slack does not make a cache healthy that mostly reads nothing', () => {
  const small = new Agent('Chat')
    .change((agent) => (agent.system = agent.system.slice(0, 5000)))
    .ask()
    .send();
  const { health, totals } = reportOn(times(8, (agent, index) => agent.ask().send(index ? ALL : 0), small).log);
  expect([health, totals.breaks]).toEqual(['losing', 0]);
});

test('a transcript that never reads does not clear prompts that it lacks', () => {
  const steps = [0, 10, 20, 30, 40, 50, 60, 70].map((second) => [second, 0, 0]);
  const log = transcript('cold', steps).replaceAll('"input_tokens":0', '"input_tokens":9000');
  const advice = expect.stringContaining('the start of the prompt likely changes each time');
  expect(reportOn(log).findings).toMatchObject([{ cause: 'never-cached', advice }]);
});

test('a cache that promises no hit is never-cached only after a long run of misses', () => {
  const cold = (requests) => times(requests, (agent) => agent.ask().send(ALL), new Agent('Gemini'));
  const withZeros = ({ log }) => log.replaceAll('"promptTokenCount"', '"cachedContentTokenCount":0,$&');
  expect([causesIn(withZeros(cold(5))), causesIn(withZeros(cold(7)))]).toEqual([['unexplained'], ['never-cached']]);
});

test('no lifetime is quoted for a provider that promises none', () => {
  const log = Agent.warm('Chat', { url: 'https://api.x.ai/v1/chat/completions' }).ask().send(ALL, { after: 4000 }).log;
  expect(lastBreakIn(log).summary).toMatch(/likely expired\. This provider does not say how long/);
});

test('an account is named only by its number', () => {
  const under = (account) => ({ edit: (record) => (record.account = account) });
  const log = new Chat()
    .ask()
    .send('miss', under('ada@ferry.example'))
    .ask()
    .send('miss', under('bo@ferry.example')).log;
  expect(lastBreakIn(log).summary).toMatch(/^[^@]+another account[^@]+$/);
});

test('a host that reads nothing of a prompt just over its minimum leaves nothing unknown', () => {
  const agent = new Agent('Chat').change((one) => (one.system = one.system.slice(0, 2000)));
  const { records } = agent.ask().send(ALL).ask().send(ALL).ask().send();
  // By its own tokens a byte, the second request would put the first at more than the minimum.
  [1000, 1300].forEach((tokens, at) => (records[at].response.usage.prompt_tokens = tokens));
  expect(reportOn(linesOf(records.slice(0, 2))).items.filter(({ status }) => status === 'unknown')).toEqual([]);
});
