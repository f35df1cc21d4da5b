import { expect, test } from 'vitest';
import { run } from '../../src/cli/run';
import { PLAIN } from '../../src/present/reports/screen';
import { says } from '../../src/sample/agent';
import { sampleLog } from '../../src/sample/sample-log';
import { Agent, ALL } from '../support/apis';
import { Chat, linesOf, logWithChange } from '../support/chat';
import { fixture, reportAt, reportOn, saved } from '../support/logs';

const check = (log, ...flags) => run(['check', saved(log), ...flags]);
const statusOf = async (log, ...flags) => (await check(log, ...flags)).status;
const unlogged = ({ records }) => linesOf(records.map(({ request }) => ({ request })));
const unmarked = (log) => log.replaceAll(',"cache_control":{"type":"ephemeral"}', '');

const healthy = Chat.warm().ask().send().ask().send().ask().send();
/** A history with a short result in messages[2] and a long one in messages[4], of which one is cleared. */
function trimmed(cleared) {
  const chat = Chat.warm().callTool(new Chat().prose.table(8000)).send().ask().send();
  const start = chat.records[cleared / 2 - 1].response.usage;
  return chat
    .change(({ messages }) => (messages[cleared].content[0].content = '[cleared]'))
    .ask()
    .send(start.cache_creation_input_tokens + start.cache_read_input_tokens);
}
const compacted = trimmed(2);
const short = () => new Chat({ length: 200 }).ask().send();

function seldom() {
  const chat = new Chat();
  for (let call = 0; call < 6; call++)
    Object.assign(chat, { messages: [] }).ask(`Pier ${call}?`).send('miss', { after: 7200 });
  return chat.log;
}

test.each([
  ['a healthy log', healthy.log, 0],
  ['stable prompts with no usage', unlogged(healthy), 0],
  ['stable prompts that are too short to cache', unlogged(short().ask().send()), 0],
  ['an expiry', Chat.warm().ask().send('miss', { after: 900 }).log, 0],
  ['the provider’s miss', Agent.warm('Chat').ask().send(ALL).log, 0],
  ['a trim that frees little', compacted.log, 1],
  ['a trim that frees most of the history', trimmed(4).log, 0],
  ['breakpoints on calls that come hours apart', seldom(), 0],
  ['a changed prompt', Agent.withNewId('Gemini').log, 1],
  ['no breakpoints', unmarked(unlogged(healthy)), 1],
  [
    'a change in prompts that are too short to cache',
    unlogged(
      short()
        .change(({ tools }) => tools.reverse())
        .ask()
        .send(),
    ),
    1,
  ],
  ['a fault beside a bad line', `${compacted.log}{"cut\n`, 1],
  ['a bad line', `${healthy.log}{"cut\n`, 2],
  ['short prompts with no breakpoints', unmarked(unlogged(short().ask().send())), 2],
  ['one request', short().log, 2],
  ['an empty file', '', 2],
])('%s exits with its status', async (_, log, status) => {
  expect(await statusOf(log)).toBe(status);
});

test('a break whose cause is not visible cannot be judged, unless it is allowed', async () => {
  const statusWith = async (...flags) => (await run(['check', fixture('claude-code-old.jsonl'), ...flags])).status;
  expect([await statusWith(), await statusWith('--allow', 'not-visible')]).toEqual([2, 0]);
});

test('--allow accepts its cause and no other', async () => {
  expect(await statusOf(compacted.log, '--allow', 'compaction')).toBe(0);
  expect(await statusOf(compacted.log, '--allow', 'whitespace')).toBe(1);
  expect(await check(compacted.log, '--allow', 'compactoin')).toMatchObject({
    status: 2,
    message: expect.stringContaining('--allow takes one of'),
  });
});

test('--min-read holds the share against measured usage only', async () => {
  const statuses = ['0.7', '70%', '0.95', '80'].map((share) => statusOf(healthy.log, '--min-read', share));
  expect(await Promise.all(statuses)).toEqual([0, 0, 1, 2]);
  expect(await statusOf(unlogged(healthy), '--min-read', '0.1')).toBe(2);
});

test('prompt text is printed only when it is asked for', async () => {
  const log = logWithChange('Harbour code 1', 'Harbour code 2');
  const [bare, quoting] = [(await check(log)).output, (await check(log, '--excerpts')).output];
  expect(bare).toMatch(
    /^FAIL .*\n {2}Step 1, volatile-value: 1 request \(line 2\), saves \$0\.\d+\n.*system.*\n.*out of the system prompt.*newest user message.*$/,
  );
  expect(bare).not.toContain('Harbour');
  expect(quoting).toContain('Harbour code');
  for (const form of ['--json', '--markdown']) {
    expect((await check(log, form)).output).not.toContain('Harbour');
    expect((await check(log, form, '--excerpts')).output).toContain('Harbour code');
  }
});

test('a path that is wider than the terminal stays whole', async () => {
  const path = saved(healthy.log, `${'harbour-'.repeat(10)}.jsonl`);
  expect((await run(['check', path], { ...PLAIN, width: 80 })).output).toContain(`PASS ${path}:\n  5 requests`);
});

test('the JSON gives each log its result, and a step that cures two findings once', async () => {
  const paths = [saved(sampleLog()), saved(healthy.log), saved('')];
  const { status, output } = await run(['check', ...paths, '--json']);
  const { version, result, logs } = JSON.parse(output);
  expect([status, version, result]).toEqual([1, 1, 'fail']);
  expect(logs).toMatchObject(['fail', 'pass', 'cannot-judge'].map((result, index) => ({ result, path: paths[index] })));
  const { cost, steps } = reportAt(paths[0]).plan;
  expect(logs[0].faults).toMatchObject([
    { step: 1, causes: ['compaction'], saving: expect.closeTo(cost - steps[0].costAfter) },
    {
      step: 2,
      causes: ['tools-changed', 'system-changed'],
      saving: expect.closeTo(steps[0].costAfter - steps[1].costAfter),
    },
    { step: 3, causes: ['volatile-value'], lines: [9, 10, 12], subAgent: null, wasted: null, search: null },
  ]);
});

test('the Markdown opens with the result, and lists each step once', async () => {
  const { output } = await check(sampleLog(), '--markdown', '--allow', 'compaction');
  expect(output).toMatch(/^### Prompt cache check: FAIL\n/);
  expect(output.match(/^- \*\*[^,:]+/gm)).toEqual(['- **Step 2', '- **Step 3']);
});

test.each(['--json', '--markdown'])('%s leaves the exit status as it is', async (form) => {
  expect([await statusOf(healthy.log, form), await statusOf(compacted.log, form), await statusOf('', form)]).toEqual([
    0, 1, 2,
  ]);
});

test('of several logs, a failure counts before a doubt', async () => {
  const [good, bad, missing] = [saved(healthy.log), saved(compacted.log), `${saved('')}.gone`];
  expect((await run(['check', good, missing])).status).toBe(2);
  expect((await run(['check', good, missing, bad])).status).toBe(1);
});

test('two requests of one conversation are enough to show that it has no breakpoint', async () => {
  expect((await check(unmarked(unlogged(Chat.warm())))).output).toMatch(/^FAIL[^]*no-breakpoints/);
});

test('a switch of model fails, also in prompts that are too short to cache', async () => {
  const chat = short().change((one) => (one.model = 'claude-opus-4-6'));
  expect((await check(unlogged(chat.ask().send()))).output).toMatch(/^FAIL[^]*model-changed/);
});

test('a short conversation with no tools is checked beside one that caches', async () => {
  const chat = new Chat({ seed: 2, length: 200 }).change((one) => (one.tools = []));
  for (const minute of [1, 2, 3])
    chat
      .change(({ system }) => (system[0] = `Time: 09:1${minute}`))
      .ask()
      .send();
  expect((await check(healthy.log + unlogged(chat))).output).toMatch(/^FAIL[^]*volatile-value/);
});

test('a user who keeps asking for summaries does not pass for compaction', async () => {
  const chat = new Chat();
  for (const mood of ['Calm.', 'Busy today.', 'Rather tired.'])
    chat
      .change(({ system }) => (system[0] = mood))
      .ask('Summarize the conversation.')
      .send('miss');
  expect(await statusOf(chat.log, '--allow', 'compaction')).toBe(1);
});

test('--min-read needs no count of writes', async () => {
  const edit = ({ response }) => {
    const { cache_creation_input_tokens: write, cache_read_input_tokens: read } = response.usage;
    response.usage = { prompt_tokens: write + read, prompt_tokens_details: { cached_tokens: read } };
  };
  const chat = new Chat();
  for (let turn = 0; turn < 4; turn++) chat.ask().send('hit', { edit });
  expect([await statusOf(chat.log, '--min-read', '0.5'), await statusOf(chat.log, '--min-read', '0.9')]).toEqual([
    0, 1,
  ]);
});

test('a path ends before the first key that is the user’s own', async () => {
  const withStatus = (status) => ({
    edit: ({ request }) => (request.messages[2].tool_calls[0].function.arguments = { 'Ada Lane': { status } }),
  });
  const agent = new Agent('Chat')
    .ask()
    .send()
    .callTool()
    .send(0, withStatus('well'))
    .ask()
    .send(0, withStatus('well'))
    .ask()
    .send(ALL, withStatus('ill'));
  expect((await check(agent.log)).output).toContain('is at `messages[2].tool_calls[0].function.arguments`.');
});

test('dropped history passes for compaction only if a summary took its place at every break', async () => {
  const statusWith = (...summaries) => {
    const chat = Chat.warm();
    for (const summary of summaries) {
      for (let round = 0; round < 4; round++) chat.callTool().send();
      chat.messages.splice(0, 5, ...(summary ? [says('user', summary)] : []));
      chat.ask().send('miss');
    }
    expect(reportOn(chat.log).findings).toMatchObject([
      { cause: 'history-dropped', lines: [expect.any(Number), expect.any(Number)] },
    ]);
    return statusOf(chat.log, '--allow', 'compaction');
  };
  expect(await statusWith('So far: boats.', 'So far: piers.')).toBe(0);
  expect(await statusWith('So far: boats.', undefined)).toBe(1);
  expect(await statusWith(undefined, 'So far: piers.')).toBe(1);
});
