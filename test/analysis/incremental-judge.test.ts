import { appendFileSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PriceList } from '../../src/providers/rates';
import { Log } from '../../src/reading/log';
import { Chat, JUST_CACHED, linesOf, START } from '../support/chat';
import { FIXTURES } from '../support/fixtures';
import {
  copyOfFixture,
  fixture,
  jsonOf,
  PRICES,
  readingAt,
  recordsIn,
  replaceFile,
  reportOn,
  saved,
} from '../support/logs';
import { SEEDED } from '../support/seeded';

/** The same prices, which a log takes for new ones. */
const OTHER_PRICES = new PriceList();

function readOn(log, prices = PRICES) {
  Array.from(log.catchUp());
  return log.reading(prices, false);
}

/** The plan follows from the verdicts, and takes most of the time. So it is made only after the last line. */
function judgeOn(log, prices = PRICES) {
  Array.from(log.catchUp());
  return log.readingWithoutPlan(prices, false);
}

/** What the report shows, and the state that it rests on. */
const allOf = (reading) =>
  jsonOf(reading) +
  JSON.stringify(reading.requests.map((one) => [one.readFrom, one.blocksRead, one.cached, one.tokensPerByte]));

/** Appends the lines one by one. After each, a log that follows the file must agree with `freshReading`. */
function expectSameLineByLine(path, lines, unsettled, freshReading = () => judgeOn(new Log(path))) {
  replaceFile(path, '');
  const log = new Log(path, unsettled);
  for (const line of lines) {
    appendFileSync(path, `${line}\n`);
    expect(allOf(judgeOn(log))).toBe(allOf(freshReading()));
  }
  expect(allOf(readOn(log))).toBe(allOf(readingAt(path)));
  return log;
}

/** Judges all requests afresh each time, as a change of prices makes a log do, but parses each line only once. */
function judgingAfresh(path) {
  const log = new Log(path, 0);
  let calls = 0;
  return () => judgeOn(log, calls++ % 2 === 0 ? PRICES : OTHER_PRICES);
}

test.each(FIXTURES)('$name gives a fresh analysis after each line, however much is settled', ({ name }) => {
  const path = copyOfFixture(name);
  const lines = readFileSync(path, 'utf8').trim().split('\n');
  for (const unsettled of [0, 1, 3]) expectSameLineByLine(path, lines, unsettled);
});

test('so does a transcript whose requests name an alias, and whose later lines name the model', () => {
  const rows = recordsIn(fixture('claude-code/ferry-session.jsonl'));
  for (const { params } of rows) if (params) params.model = 'team-alias';
  const path = saved('');
  const log = expectSameLineByLine(path, linesOf(rows).trim().split('\n'), 3);
  const rulesIn = ({ requests }) => requests.map((request) => request.rules);
  expect(rulesIn(readOn(log))).toEqual(rulesIn(readingAt(path)));
});

const MOVES = {
  ask: (chat) => chat.ask(),
  callTool: (chat) => chat.callTool(),
  retry: (chat) => chat,
  rewind: (chat) => chat.change(({ messages }) => messages.splice(1)).callTool(),
  editSystem: (chat) => chat.change(({ system }) => (system[1] += '.')).ask(),
  editHistory: (chat) => chat.change(({ messages }) => (messages[0].content[0].text += '.')).ask(),
};

const step = fc.record({
  who: fc.nat(2),
  move: fc.constantFrom(...Object.keys(MOVES)),
  cache: fc.constantFrom('hit', 'miss', 'unlogged'),
  fails: fc.nat(4).map((roll) => roll === 0),
  // Seconds: a request may have started before the line above it, or after an entry has expired.
  after: fc.constantFrom(10, 10, 200, 400, -15, -250),
});

test('so does any traffic, with failures, gaps in usage and lines out of order', () => {
  const path = saved('');
  fc.assert(
    fc.property(fc.array(step, { minLength: 4, maxLength: 14 }), fc.nat(5), (steps, unsettled) => {
      const records = [];
      const chats = [1, 1, 2].map((seed) => new Chat({ seed, records, length: JUST_CACHED }).ask());
      for (const { who, move, cache, fails, after } of steps) {
        const edit = fails ? (record) => (record.response = { status: 529 }) : undefined;
        MOVES[move](chats[who]).send(cache, { after, edit });
      }
      expectSameLineByLine(path, linesOf(records).trim().split('\n'), unsettled, judgingAfresh(path));
    }),
    SEEDED,
  );
});

test('so does a retry that shows a settled request to have failed', () => {
  const [{ request }] = Chat.warm().records;
  const sent = (seconds) =>
    JSON.stringify({ stage: 'request', runId: 'a', ts: START + seconds * 1000, payload: request });
  expectSameLineByLine(saved(''), [sent(0), sent(1)], 0);
  expect(reportOn(`${sent(0)}\n${sent(1)}`).requests[0].verdict).toBe('failed');
});

test('a settled request is not judged again, until the prices change', () => {
  const chat = Chat.warm();
  const path = saved(chat.log);
  const log = new Log(path, 1);
  const before = readOn(log).requests;
  const isKept = ({ requests }) => requests.map((request, index) => request === before[index]);
  appendFileSync(path, linesOf(chat.ask().send().records.slice(-1)));
  expect(isKept(readOn(log))).toEqual([true, false, false]);
  expect(isKept(readOn(log, new PriceList()))).toEqual([false, false, false]);
});

test('an estimate stands still when its model is measured again', () => {
  const { records } = Chat.warm();
  new Chat({ seed: 2, records }).ask().send('unlogged');
  const estimate = () => reportOn(linesOf(records)).requests[2].usage;
  const before = estimate();
  new Chat({ seed: 3, records }).ask().send('miss').ask().send(50_000);
  expect(estimate()).toEqual({ ...before, source: 'estimated' });
});
