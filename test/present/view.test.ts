import { expect, test } from 'vitest';
import { NO_FILTER, restoreViewState } from '../../src/present/view/state';
import { sampleLog } from '../../src/sample/sample-log';
import { Chat, linesOf } from '../support/chat';
import { sessionOn } from '../support/logs';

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
  expect(idsOf(session, session.uncover(restoreViewState({ breaksOnly: true }), 'r3'))).toBe('t2 r2 r4 side r1 r3');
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
    'Cache write, 5m',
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
  const { usage, breakpoints, divergences, segments, largest } = (await sessionOn(sampleLog())).details('r5').map;
  expect(usage[0]).toMatchObject({ kind: 'read', to: 36_654 / (36_654 + 142_537) });
  expect(breakpoints[1].at).toBeCloseTo(usage[0].to, 6);
  expect(divergences[0].at).toBeGreaterThan(usage[0].to);
  expect(segments.at(-1).to).toBe(1);
  expect(largest[0].path).toBe('system[1]');
});
