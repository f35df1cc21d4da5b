import { expect, test } from 'vitest';
import { run as command } from '../../src/cli/run';
import { linesOf } from '../support/chat';
import { recordsIn, reportAt, reportOn, saved } from '../support/logs';
import { at } from '../support/sessions';
import { sendAll } from './support/application';
import { HOSTS } from './support/hosts';
import { diceFor, prose } from './support/writer';

// Programs that no rule about breaks sees through. Each is run against the simulated cache.

const text = (tokens, ...names) => prose('lines', tokens, ...names);
const block = (words) => ({ type: 'text', text: words });
const marked = (words) => ({ ...block(words), cache_control: { type: 'ephemeral' } });
const user = (...content) => ({ role: 'user', content });
const assistant = (words) => ({ role: 'assistant', content: [block(words)] });
const range = (length) => [...Array(length).keys()];
const RULES = text(1500, 'rules');

function recordsOf(prompts, { seconds = 10, url = HOSTS.anthropic.url } = {}) {
  const sent = prompts.map((prompt, call) => ({
    timestamp: new Date(Date.parse(at(0)) + call * seconds * 1000).toISOString(),
    url: HOSTS.anthropic.url,
    request: { model: 'claude-sonnet-4-6', max_tokens: 100, system: [marked(RULES)], ...prompt },
  }));
  return sendAll(sent).records.map((record) => ({ ...record, url }));
}

const reportOf = (prompts, options = {}) => reportOn(linesOf(recordsOf(prompts, options)));

/** The requests that the plan would have sent, with the report on them. */
async function followed(prompts) {
  const path = saved(linesOf(recordsOf(prompts)));
  await command(['preview', path, '--out', `${path}.out`]);
  const { records } = sendAll(recordsIn(`${path}.out`));
  return { bodies: records.map(({ request }) => request), report: reportOn(linesOf(records)) };
}

function expectSaving(report, after, least) {
  expect(1 - report.plan.costAfter / report.plan.cost).toBeGreaterThan(least);
  expect(Math.abs(after.totals.cost - report.plan.costAfter)).toBeLessThan(0.05 * report.plan.cost);
  expect(after.health).toBe('healthy');
}

test('a handbook after a greeting is unknown, is quoted, and cannot be judged', async () => {
  const handbook = text(3000, 'handbook');
  const prompts = range(8).flatMap((chat) => {
    const greeting = text(20, 'greeting', chat);
    const question = marked(`${handbook}\n${text(30, 'question', chat)}`);
    return [
      { messages: [user(marked(greeting))] },
      { messages: [user(block(greeting)), assistant(text(30, 'hello', chat)), user(question)] },
    ];
  });
  const { health, items } = reportOf(prompts);
  expect(health).toBe('losing');
  expect(items.find(({ status }) => status === 'unknown').summary).toContain(handbook.slice(0, 20));
  const status = async (...flags) => (await command(['check', saved(linesOf(recordsOf(prompts))), ...flags])).status;
  expect(await status('--allow', 'never-read')).toBe(2);
});

test('a start just under the minimum is lengthened, also beside a sound chat', async () => {
  const batch = range(30).map((call) => ({
    system: [marked(text(850, 'short'))],
    messages: [user(block(text(30, call)))],
  }));
  const chat = [
    { messages: [user(marked('Hi'))] },
    { messages: [user(block('Hi')), assistant('Hello.'), user(marked('Bye'))] },
  ];
  const report = reportOf([...chat, ...batch]);
  expect(report.plan.steps).toMatchObject([{ actions: ['lengthen'], summary: expect.stringContaining('1,024') }]);
  expectSaving(report, (await followed([...chat, ...batch])).report, 0.3);
});

test('a history in one growing message gets a block for each step', async () => {
  const prompts = range(10).map((steps) => ({
    messages: [
      user(
        marked(
          [
            'Task: find the pier.',
            ...range(steps + 1).map((step) => text(500, 'step', step)),
            text(60, 'page', steps),
          ].join('\n'),
        ),
      ),
    ],
  }));
  const { bodies, report } = await followed(prompts);
  expect(bodies.at(-2).messages[0].content.map(({ cache_control: mark }) => Boolean(mark))).toEqual([
    ...Array(8).fill(false),
    true,
    false,
  ]);
  expectSaving(reportOf(prompts), report, 0.4);
});

test('an answer moves with its label, and the closing words stay last', async () => {
  const prompts = range(12).map((call) => {
    const parts = [
      `Candidate answer:\n${text(200, 'answer', call)}`,
      `Reference:\n${text(2000, 'reference', call >> 2)}`,
      'Give a score.',
    ];
    return { messages: [user(block(parts.join('\n\n')))] };
  });
  const { bodies, report } = await followed(prompts);
  expect(bodies[5].messages[0].content.map(({ text: words }) => words.trim())).toEqual([
    `Reference:\n${text(2000, 'reference', 1)}`,
    `Candidate answer:\n${text(200, 'answer', 5)}\n\nGive a score.`,
  ]);
  expectSaving(reportOf(prompts), report, 0.3);
});

function chatWith(systemAt, turns = 8) {
  return range(turns).map((turn) => ({
    system: [marked(systemAt(turn))],
    messages: [
      ...range(turn).flatMap((old) => [user(block(text(40, 'asked', old))), assistant(text(200, 'said', old))]),
      user(marked(text(40, 'asked', turn))),
    ],
  }));
}

test.each([
  ['an id', (turn) => ({ channel: 'web', message_id: 700 + turn, chat: 'direct' })],
  [
    'rows that repeat their lines',
    (turn) => range(20).map((id) => ({ id, ok: (id * turn) % 3 === 0, left: (id + turn) % 4 })),
  ],
])('JSON with %s moves whole', async (_, stateAt) => {
  const prompts = chatWith((turn) => `${RULES}\n${JSON.stringify(stateAt(turn), null, 2)}\n${text(300, 'more rules')}`);
  const { bodies, report } = await followed(prompts);
  expect(JSON.parse(bodies[3].messages.at(-1).content.at(-1).text)).toEqual(stateAt(3));
  expect(bodies[3].system[0].text).toBe(`${RULES}\n${text(300, 'more rules')}`);
  expectSaving(reportOf(prompts), report, 0.4);
});

test('files of which some change are a list, and no part of one is moved behind another', () => {
  const fileAt = (review, name, commit) =>
    `### src/${review}/${name}.ts\n${text(500, review, name)}\n${text(50, review, name, commit > name)}`;
  const prompts = range(12).map((call) => ({
    messages: [
      user(
        block(
          range(4)
            .map((name) => fileAt(call >> 2, name, call % 4))
            .join('\n\n'),
        ),
      ),
    ],
  }));
  const { plan, items } = reportOf(prompts);
  expect(plan.steps.flatMap(({ actions }) => actions)).not.toContain('move');
  expect(items.map(({ status }) => status)).toContain('unknown');
});

test('calls hours apart that write and never read lose their breakpoint, and are then healthy', () => {
  const calls = (mark) =>
    range(6).map((call) => ({ system: [mark(text(4000, 'rules'))], messages: [user(block(text(30, call)))] }));
  const [before, after] = [marked, block].map((mark) => reportOf(calls(mark), { seconds: 3 * 3600 }));
  expect(before.plan.steps).toMatchObject([{ changes: { markShared: 'none' } }]);
  expectSaving(before, after, 0.15);
});

test('calls that came one after another to a fast mock are not said to be sent at once', () => {
  const calls = range(12).map((call) => ({ system: [block(RULES)], messages: [user(block(text(30, call)))] }));
  const actionsAt = (url) => reportOf(calls, { seconds: 0.03, url }).plan.steps.flatMap(({ actions }) => actions);
  expect(actionsAt('http://127.0.0.1:4010/v1/messages')).toEqual(['mark']);
  expect(actionsAt(HOSTS.anthropic.url)).toEqual(['mark', 'stagger']);
});

test('a breakpoint that a top-level field sets is taken off there', () => {
  const calls = range(12).map((call) => ({
    cache_control: { type: 'ephemeral' },
    messages: [user(block(text(1500, call)))],
  }));
  expect(reportOf(calls).plan.steps[0].advice).toMatch(/^Remove `cache_control` from the top level/);
});

/** A log of three conversations of two turns with an automatic cache, from a mock that reports no usage. */
function unmeteredReportOf(partsOf) {
  const records = range(6).map((call) => {
    const [chat, turn] = [call >> 1, call % 2];
    const { system, ...fields } = partsOf(chat, turn);
    const history = turn
      ? [
          { role: 'assistant', content: 'Yes.' },
          { role: 'user', content: text(30, 'more', chat) },
        ]
      : [];
    const messages = [
      { role: 'system', content: system },
      { role: 'user', content: text(30, 'question', chat) },
      ...history,
    ];
    return { timestamp: at(call * 10), request: { model: 'gpt-4.1', messages, ...fields } };
  });
  return reportOn(linesOf(records));
}

test('with no usage, a new conversation is taken to read the system prompt of the one before', () => {
  const { requests, items } = unmeteredReportOf(() => ({ system: text(4000, 'rules') }));
  expect(requests.map(({ usage }) => usage.cacheRead > 3000)).toEqual([false, true, true, true, true, true]);
  expect(items).toEqual([]);
});

test('a host is not blamed for a read that was only estimated', () => {
  const { items, requests, totals } = unmeteredReportOf((chat) => ({
    system: `${text(4000, 'rules')}\n${text(50, 'tenant', chat)}`,
  }));
  expect(items).toEqual([]);
  expect(requests[2].usage.cacheRead).toBeGreaterThan(3000);
  expect(requests.reduce((sum, { cost }) => sum + cost, 0)).toBeCloseTo(totals.cost, 9);
});

test('with no usage, a cache key for each conversation is still a fault', () => {
  const { plan } = unmeteredReportOf((chat) => ({ system: text(6000, 'rules'), prompt_cache_key: `chat-${chat}` }));
  expect(plan.steps).toMatchObject([{ actions: ['route'] }]);
});

test('equal calls sent at once are found with no usage, stay apart when rewritten, and take usage to be fixed', async () => {
  const prompts = Array(6).fill({ messages: [user(marked(text(4000, 'document')))] });
  const records = recordsOf(prompts, { seconds: 0.02 });
  const path = saved(linesOf(records.map((record) => ({ ...record, response: undefined }))));
  expect(reportAt(path).plan.steps).toMatchObject([{ actions: ['stagger'] }]);
  await command(['preview', path, '--out', `${path}.out`]);
  expect(reportAt(`${path}.out`).requests).toHaveLength(6);
  const { findings } = JSON.parse((await command(['compare', path, `${path}.out`, '--json'])).output);
  expect(findings).toMatchObject([{ status: 'untested' }]);
});

test('single calls to a cache that promises nothing pass with no usage, if they share their start', async () => {
  const records = range(4).map((call) => ({
    timestamp: at(call * 10),
    url: 'https://generativelanguage.googleapis.com/v1beta/models/gemini-2.5-pro:generateContent',
    request: { contents: [{ role: 'user', parts: [{ text: text(6000, 'document') }, { text: text(30, call) }] }] },
  }));
  expect((await command(['check', saved(linesOf(records))])).status).toBe(0);
});

const ROWS = range(300).map((row) => ({ sku: 1000 + row, name: text(5, 'name', row) }));
const withCatalogue = (catalogueOf) =>
  reportOf(range(6).map((call) => ({ messages: [user(block(`${catalogueOf(call)}\n${text(30, call)}`))] })));

test.each([
  ['a time on each row', (call) => ROWS.map(({ sku, name }) => `${sku} | ${name} | as of 09:0${call}`).join('\n')],
  ['one line of shuffled rows', (call) => JSON.stringify(diceFor(call).shuffled(ROWS))],
])('a catalogue that is sent again with %s is not healthy', (_, catalogueOf) => {
  expect(withCatalogue(catalogueOf).health).toBe('losing');
});

test('rows that share only their template are new text', () => {
  const rowOf = (call, row) =>
    `The parcel with the number ${call}${row} has left the depot, and is on its way to the customer.`;
  expect(
    withCatalogue((call) =>
      range(300)
        .map((row) => rowOf(call + 11, row + 100))
        .join('\n'),
    ).health,
  ).toBe('healthy');
});

test('a list with its newest entry first is to have its oldest first', () => {
  const records = range(10).map((call) => {
    const events = range(call + 1).map((event) => text(700, 'event', event));
    const messages = [
      { role: 'system', content: RULES },
      { role: 'user', content: `Events:\n${events.toReversed().join('\n\n')}\nDecide.` },
    ];
    return { timestamp: at(call * 10), request: { model: 'gpt-5', messages } };
  });
  expect(reportOn(linesOf(records)).plan.steps[0].advice).toMatch(/^[^.]*a list has its oldest entry first\. Moving/);
});

test('sorting is not advised where the step also gives every conversation the same tools', () => {
  const tool = (number) => ({
    type: 'function',
    function: { name: `tool_${number}`, description: text(600, 'tool', number) },
  });
  const { plan } = unmeteredReportOf((chat, turn) => {
    const numbers = range(11).filter((number) => number !== chat);
    return { system: text(200, 'rules'), tools: (turn ? numbers.toReversed() : numbers).map(tool) };
  });
  expect(plan.steps.map(({ advice }) => advice).join(' ')).toContain('Always send all tools');
});

test('a tool whose description changes is to be kept the same, with no word of tools that are missing', () => {
  const tool = (call) => ({ name: 'send', description: `Actions: ${text(10, 'actions', call)}`, input_schema: {} });
  const { plan } = reportOf(range(8).map((call) => ({ tools: [tool(call)], messages: [user(block(text(30, call)))] })));
  expect(plan.steps[0].advice).toMatch(/^Keep each tool’s definition the same[^.]*\.$/);
});

test('ids that are sent as they were stay so when old results are shortened', async () => {
  // From call 6 on, the first ids lose their underscore. From call 14 on, most of the later results are short.
  const round = (number, call) => {
    const id = call >= 6 && number < 4 ? `call${number}` : `call_${number}`;
    const result = text(call >= 14 && number >= 3 && number < 12 ? 20 : 1500, 'result', number);
    return [
      { role: 'assistant', content: [{ type: 'tool_use', id, name: 'read', input: { page: number } }] },
      user({ type: 'tool_result', tool_use_id: id, content: result }),
    ];
  };
  const prompts = range(18).map((call) => ({
    cache_control: { type: 'ephemeral' },
    messages: [user(block('Read the book.')), ...range(call).flatMap((number) => round(number, call))],
  }));
  expect(reportOf(prompts).plan.steps).not.toEqual([]);
  expect((await followed(prompts)).report.plan.steps).toEqual([]);
});
