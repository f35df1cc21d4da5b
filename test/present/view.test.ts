import { appendFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { NO_FILTER, restoreViewState, withFilter } from '../../src/present/view/state';
import { sampleLog } from '../../src/sample/sample-log';
import { Chat, linesOf } from '../support/chat';
import { saved, sessionAt, sessionOn } from '../support/logs';

const pageOf = (session, shape = {}, query = {}) =>
  session.page({ shape: restoreViewState(shape), first: 0, count: 99, anchor: '', selected: '', ...query });
const idsOf = (...args) =>
  pageOf(...args)
    .rows.map((row) => row.id)
    .join(' ');

test('a view stored as version 1 opens whole', () => {
  const stored = {
    version: 1,
    breaksOnly: true,
    text: 'bicycles',
    model: 'claude-sonnet-4-5',
    conversation: 'c7',
    cause: 'volatile-value',
    finding: 'volatile-value@9',
    byCost: true,
    folded: true,
    foldExceptions: ['c7', 't9'],
    selected: 'r9.0',
    top: 'r9',
    showFilters: true,
    showFindings: false,
    showDetails: false,
  };
  expect(restoreViewState(stored)).toMatchObject(stored);
  expect(restoreViewState({ ...stored, text: 7 })).toMatchObject({ ...stored, text: '' });
});

test('the tree has conversations, turns, requests and a row for each divergence', async () => {
  const session = await sessionOn(sampleLog());
  expect(idsOf(session, { conversation: 'c1' })).toBe('c1 t1 r1 t2 r2 r2.0 r2.1 r3 r4 r5 r5.0 r6 r6.0');
  expect(idsOf(session, { folded: true, foldExceptions: ['c1'] })).toBe('c1 t1 t2 c7');
  expect(idsOf(session, { text: 'BROADCAST tools' })).toBe('c1 t2 r2 r2.0 r2.1');
  expect(idsOf(session, { finding: 'compaction@5', byCost: true })).toBe('r6 r6.0 r5 r5.0');
});

test('small uncached side calls fold away', async () => {
  const chat = Chat.warm();
  const title = { request: { model: 'claude-haiku-4-5', messages: [{ role: 'user', content: 'Name this chat.' }] } };
  const session = await sessionOn(linesOf([title, chat.records[0], title, chat.records[1]]));
  expect(idsOf(session)).toBe('t2 r2 r4 side');
  expect(session.locate({ ...NO_FILTER, breaksOnly: true }, 'r3')).toEqual({ groups: ['side'], isFilteredOut: true });
  expect(idsOf(session, withFilter(restoreViewState({}), { text: 'side calls' }))).toBe('side r1 r3');
});

function longChat(requests) {
  const chat = new Chat({ length: 200 });
  for (let number = 1; number <= requests; number++) {
    if (number % 10 === 1) chat.messages = [];
    chat.ask(`Question ${number}`).send(number === 155 ? 'miss' : 'hit', { after: number === 155 ? 900 : 1 });
  }
  return chat.log;
}

test('a page is a screen with a margin, and keeps its anchor or goes to the selection', async () => {
  const session = await sessionOn(longChat(300));
  const page = pageOf(session, {}, { first: 5, count: 10, anchor: 'r100' });
  expect(page.total).toBe(30 + 300 + 300 + 1);
  expect(page.rows).toHaveLength(50);
  expect(page.rows[page.first - page.start].id).toBe('r100');
  const { first, selectedIndex } = pageOf(session, {}, { count: 10, selected: 'r155', bringSelectedIntoView: true });
  expect(selectedIndex - first).toBe(3);
});

test('a crowded timeline keeps its breaks and idle gaps', async () => {
  const { bars, requestsPerBar } = (await sessionOn(longChat(300))).timeline(NO_FILTER, 20);
  expect([bars.length, requestsPerBar]).toEqual([20, 15]);
  expect(bars.filter((bar) => bar.isBreak || bar.idleBefore)).toMatchObject([
    { row: 'r155', isBreak: true, idleBefore: '15 min' },
  ]);
});

test('a cost card multiplies out, and a turn’s is the sum of its requests’', async () => {
  const session = await sessionOn(sampleLog());
  const amount = (text) => Number(text.replace(/[^\d.]/g, ''));
  const totalOf = (id) => amount(session.costCard(id).sums[0].dollars);
  const { lines, sums } = session.costCard('t2');
  for (const { tokens, rate, dollars } of lines)
    expect((amount(tokens) * amount(rate)) / 1e6).toBeCloseTo(amount(dollars), 3);
  expect(lines.map((line) => line.label)).toEqual([
    'Uncached input',
    'Cache write',
    'Cache write, 1h',
    'Cache read',
    'Output',
  ]);
  expect(['r2', 'r3', 'r4', 'r5', 'r6'].reduce((sum, id) => sum + totalOf(id), 0)).toBeCloseTo(totalOf('t2'), 3);
  expect(sums.slice(1).map(({ dollars }) => amount(dollars))).toEqual([
    expect.closeTo(totalOf('t2') - 1.5931, 3),
    1.5931,
  ]);
});

test('the prompt map puts the end of the read on a breakpoint, before the divergence', async () => {
  const { usage, breakpoints, divergences, segments } = (await sessionOn(sampleLog())).details('r5').map;
  expect(usage[0]).toMatchObject({ kind: 'read', to: 36_654 / (36_654 + 142_537) });
  expect(breakpoints[1].at).toBeCloseTo(usage[0].to, 6);
  expect(divergences[0].at).toBeGreaterThan(usage[0].to);
  expect(segments.at(-1).to).toBe(1);
});

test.each([
  ['Turn 3', 'r3 r13'],
  ['conversation 2', 'r11 r12 r13'],
])('the filter %j finds %s', async (text, ids) => {
  const session = await sessionOn(longChat(13));
  const requests = pageOf(session, { text }).rows.filter(({ kind }) => kind === 'request');
  expect(requests.map(({ id }) => id).join(' ')).toBe(ids);
});

test('a filter gives the folds back when it is cleared', () => {
  const view = restoreViewState({ folded: true, foldExceptions: ['c1'] });
  const filtered = withFilter(withFilter(view, { text: 'a' }), { breaksOnly: true });
  expect(filtered).toMatchObject({ folded: false, foldExceptions: [] });
  expect(withFilter(filtered, NO_FILTER)).toEqual(view);
});

test('a group’s row and card add up what matches, without a row that is shown despite the filter', async () => {
  const session = await sessionOn(sampleLog());
  const filter = { ...NO_FILTER, cause: 'compaction' };
  const { rows, matches } = pageOf(session, { ...filter, alsoShown: 'r3' });
  expect(rows.map(({ id }) => id).join(' ')).toBe('c1 t2 r3 r5 r5.0 r6 r6.0');
  expect([matches, rows[1].share, rows[1].cacheWrite]).toEqual([2, '2 of 5', '286,985']);
  expect(session.costCard('t2', filter).title).toBe('Turn 2 · 2 requests');
});

test('rows show the date only when the log spans days', async () => {
  const timeOfLast = async (after) =>
    pageOf(await sessionOn(Chat.warm().ask().send('hit', { after }).log)).rows.findLast(({ time }) => time).time;
  expect(await timeOfLast(1)).toMatch(/^\d\d:\d\d:\d\d$/);
  expect(await timeOfLast(2 * 86_400)).toMatch(/^06-0\d \d\d:\d\d:\d\d$/);
});

test('a sum that lacks an output count has a plus, in rows and cards', async () => {
  const edit = ({ response }) => delete response.usage.output_tokens;
  const session = await sessionOn(new Chat().ask().send('miss').callTool().send('hit', { edit }).log);
  expect(pageOf(session).rows.map(({ cost }) => cost.endsWith('+'))).toEqual([true, false, true]);
  const { lines, sums } = session.costCard('t1');
  expect([lines.at(-1).tokens, sums[0].dollars.at(-1)]).toEqual(['50+', '+']);
});

test('a new break is taken back when the log is replaced', async () => {
  const chat = Chat.warm();
  const path = saved(chat.log);
  const session = await sessionAt(path);
  const newBreakAfter = async (write, text) => {
    write(path, text);
    await session.poll();
    await session.poll();
    return session.status().newBreak?.value;
  };
  const { log } = chat
    .change(({ tools }) => tools.pop())
    .ask()
    .send('miss');
  expect(await newBreakAfter(appendFileSync, linesOf(chat.records.slice(-1)))).toBe('r3.0');
  expect(await newBreakAfter(writeFileSync, `\n${log}`)).toBeUndefined();
});

test('a predicted break is taken back when usage shows a hit', async () => {
  const chat = new Chat().ask().send();
  const [first, second] = chat
    .change(({ tools }) => tools.pop())
    .ask()
    .send().records;
  const row = (runId, ts, fields) => ({ runId, sessionId: 'ferry', sessionKey: 'agent:main:main', ts, ...fields });
  const request = (runId, { timestamp, request }) => row(runId, timestamp, { stage: 'request', payload: request });
  const usage = (runId, { timestamp }, cacheRead, cacheWrite) =>
    row(runId, timestamp, { stage: 'usage', usage: { input: 3, output: 50, cacheRead, cacheWrite } });
  const path = saved(linesOf([request('a', first), usage('a', first, 0, 2300)]));
  const session = await sessionAt(path);
  const labels = [];
  for (const record of [request('b', second), usage('b', second, 2300, 50)]) {
    appendFileSync(path, linesOf([record]));
    await session.poll();
    labels.push(session.status().newBreak?.label);
  }
  expect(labels).toEqual(['#2  Tools changed (predicted)', undefined]);
});
