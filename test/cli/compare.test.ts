import { expect, test } from 'vitest';
import { run } from '../../src/cli/run';
import { Chat, linesOf } from '../support/chat';
import { saved } from '../support/logs';

const compare = (before, after, ...flags) => run(['compare', saved(before), saved(after), ...flags]);
const comparisonOf = async (before, after) => JSON.parse((await compare(before, after, '--json')).output);
const statusesOf = async (before, after) =>
  (await comparisonOf(before, after)).findings.map(({ cause, status }) => `${cause} ${status}`);

/** A run whose first system block is `noteAt(turn)`. It misses whenever that changes. */
function runWith(noteAt, { turns = 3, after = 10, length = 6000 } = {}) {
  const chat = new Chat({ length });
  for (let turn = 0; turn < turns; turn++) {
    const isSame = turn > 0 && chat.system[0] === noteAt(turn);
    chat.system[0] = noteAt(turn);
    chat
      .ask()
      .send(isSame ? 'hit' : 'miss', { after })
      .callTool()
      .send('hit', { after: 0 });
  }
  return chat.log;
}
const ticket = (turn) => `Harbour ticket: ${turn}`;
const stable = () => 'Be brief.';

test('findings are matched by what changed, wherever it is', async () => {
  const moved = runWith((turn) => `Be brief.\nBe kind.\n${ticket(turn + 50)}`, { turns: 5, length: 9000 });
  expect(await statusesOf(runWith(ticket), moved)).toEqual(['volatile-value remaining']);
  expect(await statusesOf(runWith(ticket), runWith(stable))).toEqual(['volatile-value fixed']);
  expect(
    await statusesOf(
      runWith(ticket),
      runWith((turn) => `Pier: ${turn}`),
    ),
  ).toEqual(['volatile-value remaining']);
});

test.each([
  ['has one turn', runWith(ticket), runWith(ticket, { turns: 1 }), /turn 2/],
  ['has no pause', Chat.warm().ask().send('miss', { after: 900 }).log, runWith(stable), /no pause as long as 15 min/],
  [
    'ends within the minute',
    runWith((turn) => `Time: 08:0${turn}`, { after: 60 }),
    runWith(() => 'Time: 09:00', { after: 1 }),
    /`Time:` still stands/,
  ],
  ['has a bad line', runWith(ticket), `${runWith(stable)}{"cut\n`, /does not show enough/],
])('nothing is called fixed by a second run that %s', async (_, before, after, why) => {
  expect((await comparisonOf(before, after)).findings[0]).toMatchObject({
    status: 'untested',
    whyUntested: expect.stringMatching(why),
  });
});

test('a fault that only went out of sight, in prompts too short to cache, remains', async () => {
  const short = runWith(ticket, { length: 100 }).replace(/,"response":.*/g, '}');
  expect(await statusesOf(runWith(ticket), short)).toEqual(['volatile-value remaining']);
});

test('the figures stand side by side, and the Markdown holds no prompt text', async () => {
  const [before, after] = [runWith(ticket), runWith(stable, { turns: 5 })];
  const { before: totals, after: later } = await comparisonOf(before, after);
  expect([totals.breaks, later.breaks, later.requests]).toEqual([2, 0, 10]);
  const { output } = await compare(before, after, '--markdown');
  expect(output).toContain(`| Per request, in an empty cache | \\$${(totals.cost / 6).toFixed(4)} |`);
  expect(output).toMatch(/\*\*Fixed: Volatile value\*\*/);
  expect(output).not.toContain('Harbour');
  expect((await compare(before, after)).output).toContain('Harbour ticket');
});

test('a log that cannot be read gives no comparison', async () => {
  expect(await compare(runWith(stable), '')).toMatchObject({ status: 2, message: expect.stringContaining('empty') });
});

test('a miss that only usage shows is not fixed by a run without usage', async () => {
  const chat = Chat.warm().ask().send('miss');
  const unlogged = linesOf(chat.records.map(({ timestamp, request }) => ({ timestamp, request })));
  expect(await statusesOf(chat.log, unlogged)).toEqual(['unexplained untested']);
});

test('calls that are never read are not fixed by a run of too few calls', async () => {
  const document = new Chat({ length: 40_000 }).system[1];
  const runOf = (calls) => {
    const chat = new Chat();
    for (let call = 0; call < calls; call++)
      chat
        .change((one) => (one.messages = []))
        .ask(`Job ${call}\n${document}`)
        .send(2000);
    return chat.log;
  };
  expect(await statusesOf(runOf(5), runOf(1))).toEqual(['never-read untested']);
});

test('a line that could not be read is mentioned in every form', async () => {
  for (const flags of [[], ['--json'], ['--markdown']]) {
    const { output } = await compare(runWith(ticket), `${runWith(stable)}{"request":\n`, ...flags);
    expect(output).toContain('In the second log 1 line could not be read');
  }
});

test.each([
  ['a clock with its seconds at zero', (turn) => `Now: 2026-06-01 08:00:1${turn}`, 'Now: 2026-06-01 08:00:00'],
  ['a rounded Unix time', (turn) => `Be brief.\nepoch=178030080${turn}`, 'Be brief.\nepoch=1780300800'],
  ['a value with no label', (turn) => `Be brief.\n178030080${turn}`, 'Be brief.\n1780300800'],
  ['a value that went further down', (turn) => `Stamp: 17${turn}\nBe brief.`, 'Be brief.\nStamp: 170'],
])('%s is not tested, and is fixed once it is gone', async (_, noteAt, idle) => {
  expect(
    await statusesOf(
      runWith(noteAt),
      runWith(() => idle),
    ),
  ).toEqual(['volatile-value untested']);
  expect(await statusesOf(runWith(noteAt), runWith(stable))).toEqual(['volatile-value fixed']);
});

test('a label that the rules name too is fixed once its value is gone', async () => {
  const rule = 'Quote the Harbour ticket: it is at the end.';
  const before = runWith((turn) => `${rule}\n${ticket(turn)}`);
  expect(
    await statusesOf(
      before,
      runWith(() => rule),
    ),
  ).toEqual(['volatile-value fixed']);
});

test('a clock in a tool is not tested while it is there', async () => {
  const runOf = (noteAt) => {
    const chat = new Chat();
    const { description } = chat.tools[0];
    for (let turn = 0; turn < 3; turn++) {
      chat.tools[0].description = `${description} ${noteAt(turn)}`;
      chat.ask().send(turn > 0 && noteAt(turn) === noteAt(0) ? 'hit' : 'miss');
    }
    return chat.log;
  };
  const before = runOf((turn) => `Rates as of 08:00:1${turn}.`);
  expect(
    await statusesOf(
      before,
      runOf(() => 'Rates as of 08:00.'),
    ),
  ).toEqual(['volatile-value untested']);
  expect(
    await statusesOf(
      before,
      runOf(() => ''),
    ),
  ).toEqual(['volatile-value fixed']);
});

test('calls that failed make no run cheaper, and are mentioned', async () => {
  const fail = (record) => (record.response = { error: { type: 'overloaded_error', message: 'Overloaded' } });
  const chat = Chat.warm().ask();
  for (let tries = 0; tries < 3; tries++) chat.send('unlogged', { edit: fail });
  const { saved, notices, after } = await comparisonOf(Chat.warm().log, chat.log);
  expect([saved.share, after.answered]).toEqual([0, 2]);
  expect(notices).toEqual(['Left out of the second run: 3 requests that failed.']);
});

test('--max-increase fails above its share, and never passes what it cannot judge', async () => {
  const [good, bad] = [runWith(stable), runWith(ticket)];
  const statusOf = async (before, after, share) => (await compare(before, after, '--max-increase', share)).status;
  expect(await compare(good, bad, '--max-increase', '5%')).toMatchObject({
    status: 1,
    message: expect.stringMatching(/costs [\d.]+% more than before, and the limit is 5%/),
  });
  expect([await statusOf(good, bad, '500%'), await statusOf(bad, good, '0'), await statusOf(good, good, '0')]).toEqual([
    0, 0, 0,
  ]);
  expect(await statusOf(good, good.replaceAll('claude-sonnet-4-6', 'claude-unheard-of'), '0.05')).toBe(2);
  expect(await statusOf(good, `${good}{"cut\n`, '0.05')).toBe(2);
  expect([await statusOf(good, bad, '5'), await statusOf(good, bad, 'some')]).toEqual([2, 2]);
});
