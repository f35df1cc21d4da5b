import { expect, test } from 'vitest';
import { Chat, START, linesOf, tokensOf, twoCallsOnOneDocument } from '../support/chat';
import { reportOn, runReport, saved } from '../support/logs';
import { readingOf } from '../support/sessions';

const repeat = (times, step, chat) => Array.from({ length: times }).reduce((_, __, index) => step(chat, index), chat);
const causesIn = (log) => reportOn(log).findings.map((finding) => finding.cause);
const nextId = (id) => (chat) =>
  (chat.system[1] = chat.system[1].replace(/(message_id: \d+\n)?$/, `message_id: ${id}\n`));

test('a healthy log says that it is', () => {
  const { log } = repeat(6, (chat) => chat.ask().send().callTool().send(), Chat.warm());
  expect(reportOn(log).findings).toEqual([]);
  expect(runReport(saved(log)).output).toContain('Healthy');
});

test('breaks with one cause and place are one finding, and the costliest comes first', () => {
  const chat = new Chat().change(nextId(12_847)).ask().send('miss');
  chat
    .change(({ tools }) => tools.pop())
    .callTool()
    .send('miss')
    .ask()
    .send();
  const report = reportOn(
    repeat(
      6,
      (_, turn) =>
        chat
          .change(nextId(12_848 + turn))
          .ask()
          .send('miss'),
      chat,
    ).log,
  );
  expect(report.findings).toMatchObject([
    {
      lines: [4, 5, 6, 7, 8, 9],
      summary:
        '`message_id` in the system prompt changed from 12852 to 12853. The cache broke like this on 6 of 7 turns.',
      advice: expect.stringContaining('out of the system prompt'),
    },
    { cause: 'tools-changed', lines: [2] },
  ]);
  expect(report.findings[0].wasted + report.findings[1].wasted).toBeCloseTo(report.totals.wasted, 9);
});

test('a change with another behind it is one step with it, and they share its saving', () => {
  const chat = Chat.warm()
    .change(({ tools, system }) => [tools.pop(), (system[0] += ' Be kind.')])
    .ask()
    .send('miss');
  const { requests, findings, plan } = reportOn(chat.log);
  expect(requests[2].break.divergences.map((divergence) => divergence.segment)).toEqual(['tools', 'system']);
  expect(plan.steps).toMatchObject([{ actions: ['hold', 'move'], findings: findings.map(({ key }) => key) }]);
  expect(findings[0].saving + findings[1].saving).toBeCloseTo(plan.cost - plan.costAfter, 9);
});

test('with a later divergence in the messages, the step that promises the whole loss cures that too', () => {
  const chat = Chat.warm().callTool('x'.repeat(30_000)).send();
  chat
    .change(({ tools, messages }) => [tools.pop(), (messages[2].content[0].content += '!')])
    .ask()
    .send('miss');
  const { requests, plan } = reportOn(chat.log);
  expect(requests[3].break.saving / requests[3].break.wasted).toBeCloseTo(1, 1);
  expect(plan.steps.map(({ changes }) => Object.keys(changes))).toEqual([['tools', 'edits']]);
});

const reorder = ({ input_schema: schema }) =>
  (schema.properties = Object.fromEntries(Object.entries(schema.properties).reverse()));
const callOften = (chat) => repeat(12, (one) => one.callTool(), chat);

test.each([
  ['key order in every tool', ({ tools }) => tools.forEach(reorder), 10, 1],
  ['key order, and a tool removed', ({ tools }) => [reorder(tools[0]), tools.pop()], 10, 1],
  ['an id, and a system block added', (chat) => [nextId(2)(chat), chat.system.push('More.')], 10, 1],
  ['an id, and the entry out of reach', (chat) => [nextId(2)(chat), callOften(chat)], 10, 0.7],
  ['expiry, and the entry out of reach', callOften, 400, 0.7],
])('after %s, the saving is what the plan wins back', (_, change, after, part) => {
  const chat = new Chat().change(nextId(1)).ask().callTool('x'.repeat(3000)).send('miss');
  const { saving, wasted } = reportOn(chat.change(change).ask().send('miss', { after }).log).requests[1].break;
  expect(saving / wasted).toBeCloseTo(part, 1);
});

const unlogged = (chat) => linesOf(chat.records.map(({ timestamp, request }) => ({ timestamp, request })));
const growing = (rounds) => repeat(rounds, (chat) => chat.callTool(chat.prose.table(8000)).send(), Chat.warm());
const MARKER = ',"cache_control":{"type":"ephemeral"}';

test('no-breakpoints: a long prefix that keeps being sent unmarked', () => {
  expect(causesIn(unlogged(growing(3)).replaceAll(MARKER, ''))).toEqual(['no-breakpoints']);
  expect(causesIn(unlogged(new Chat().ask().send()).replaceAll(MARKER, ''))).toEqual([]);
});

test('stalled-breakpoint: only the system prompt is marked while the history grows', () => {
  const stalled = (rounds) => unlogged(growing(rounds)).replaceAll(`${MARKER}}]}]}}`, '}]}]}}');
  expect(causesIn(stalled(4))).toEqual(['stalled-breakpoint']);
  expect(causesIn(stalled(1))).toEqual([]);
});

test('never-read: one-off calls write nearly the same prefix', () => {
  const calls = (seconds, system) =>
    repeat(
      5,
      (chat, call) =>
        chat
          .change((one) => Object.assign(one, { messages: [], system: system(call) }))
          .ask()
          .send('miss', { after: seconds }),
      new Chat(),
    ).log;
  const [, manual] = new Chat().system;
  const stamped = (call) => [`Job ${100 + call}\n${manual}`];
  expect(reportOn(calls(10, stamped)).findings).toMatchObject([
    { cause: 'never-read', lines: [2, 3, 4, 5], divergence: { path: 'system[0].text', offset: 6 } },
  ]);
  const [overlapping] = reportOn(calls(0.01, () => [manual]).replace(/Is the [^"]*/g, 'Boats?')).findings;
  expect(overlapping.advice).toContain('Send one request first');
  // Calls that come hours apart lose only the surcharge for writing.
  const { plan, items } = reportOn(calls(4000, stamped));
  expect(plan.steps).toMatchObject([{ changes: { markShared: 'none', markHistory: 'none' } }]);
  expect(items).toMatchObject([{ lostTokens: 0, amount: expect.closeTo((5 * 2304 * 0.75) / 1e6, 4) }]);
  expect(reportOn(calls(10, (seed) => new Chat({ seed: 7 + seed }).system)).health).not.toBe('healthy');
});

test('a compaction is weighed against the requests that followed', () => {
  const chat = new Chat().ask().send('miss').callTool('x'.repeat(35_000)).send().callTool('y'.repeat(35_000)).send();
  const opening = tokensOf(chat.records[0].request);
  chat
    .change(({ messages }) => (messages[2].content[0].content = '[cleared]'))
    .ask()
    .send(opening);
  const { payback, lostTokens } = reportOn(repeat(3, () => chat.ask().send(), chat).log).requests[3].break;
  expect(payback.freedTokens / 10_000).toBeCloseTo(1, 1);
  // A write costs 11.5 reads more than a read. The compacted request is itself the first to read less.
  expect(payback).toMatchObject({
    requestsFollowed: 3,
    requestsNeeded: Math.ceil((11.5 * lostTokens) / payback.freedTokens) - 1,
  });
});

test('one-hour entries are advised when they would have been cheaper, dearer writes included', () => {
  const chat = repeat(3, (one) => one.ask().send('miss', { after: 600 }), Chat.warm());
  const { oneHourEntries, findings, totals } = reportOn(chat.log);
  const sizes = chat.records.map(({ request }) => tokensOf(request));
  const read = sizes.slice(0, -1).reduce((sum, size) => sum + size);
  expect(oneHourEntries.cost).toBeCloseTo((sizes.at(-1) * 6 + read * 0.3 + sizes.length * (3 * 3 + 50 * 15)) / 1e6, 4);
  expect(oneHourEntries.costNow).toBeCloseTo(totals.cost, 9);
  expect(findings[0].advice).toContain('every breakpoint as `"cache_control": {"type": "ephemeral", "ttl": "1h"}`');
});

test('with one early pause, the hour is advised only for the start, since it makes the long history dearer', () => {
  const chat = Chat.warm().ask().send('miss', { after: 600 }).callTool('x'.repeat(90_000)).send();
  const { plan, oneHourEntries } = reportOn(chat.log);
  expect(oneHourEntries.cost).toBeGreaterThan(oneHourEntries.costNow);
  expect(plan.steps).toMatchObject([{ changes: { lifetime: 'longer-for-shared' } }]);
});

test('pauses of over an hour are accepted, with what the hour would add to the bill', () => {
  expect(reportOn(Chat.warm().ask().send('miss', { after: 4000 }).log)).toMatchObject({
    health: 'healthy',
    items: [{ status: 'accepted', advice: 'Leave it as it is: a lifetime of 1 h would add $0.011 to the bill.' }],
  });
});

test('a document that a second call sends again is a loss only while an entry could have lived', () => {
  const lostAfter = (seconds) => readingOf(twoCallsOnOneDocument(seconds).records).items[0]?.loss.lostTokens;
  expect(lostAfter(10) / (40_000 / 3.5)).toBeCloseTo(1, 1);
  expect(lostAfter(4000)).toBeUndefined();
});

const withCounter = (systemFor) =>
  repeat(
    4,
    (chat, turn) =>
      chat
        .change((one) => (one.system = [systemFor(10 + turn)]))
        .ask()
        .send('miss'),
    new Chat(),
  );

test('a value above a text that repeats its own lines is moved without that text', () => {
  const rules = 'Answer questions about the ferry, and keep it short. '.repeat(300);
  const { plan } = reportOn(withCounter((count) => `Lookups so far: ${count}\n${rules}`).log);
  expect(plan.steps).toMatchObject([{ advice: expect.stringMatching(/^Take `Lookups so far: …` out/) }]);
  expect(plan.costAfter).toBeLessThan(plan.cost / 2);
});

test('one value is never accepted because the section around it is too large to move', () => {
  const rules = new Chat().system[1].split('\n');
  const chat = withCounter((count) => `Follow this.\n${JSON.stringify({ lookup_id: count, rules }, null, 2)}`);
  expect(reportOn(chat.log)).toMatchObject({ health: 'losing', items: [{ status: 'fix' }] });
});

test('a clock is worth moving on a cache that reads no part of a changed message', () => {
  const records = [0, 1, 2, 3].map((turn) => ({
    timestamp: new Date(START + turn * 10_000).toISOString(),
    request: {
      model: 'gpt-4.1',
      messages: [
        { role: 'system', content: `${new Chat({ length: 8000 }).system[1]}\nTime: 09:1${turn}` },
        ...Array.from({ length: 2 * turn + 1 }, (_, at) => ({
          role: at % 2 ? 'assistant' : 'user',
          content: `Message ${at}. ${'Mind the tide. '.repeat(300)}`,
        })),
      ],
    },
    response: {
      usage: { prompt_tokens: 3300 + 2300 * turn, completion_tokens: 9, prompt_tokens_details: { cached_tokens: 0 } },
    },
  }));
  expect(reportOn(linesOf(records)).plan.steps).toMatchObject([{ actions: ['move'] }]);
});
