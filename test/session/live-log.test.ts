import { appendFileSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonReport } from '../../src/present/reports/json';
import { PriceList } from '../../src/pricing/rates';
import { Log } from '../../src/session/log';
import { Chat, linesOf, logWithChange } from '../support/chat';
import { FIXTURES } from '../support/fixtures';
import { copyOfFolder, fixture, reportAt, saved, sessionAt } from '../support/logs';
import { SEEDED } from '../support/seeded';

test.each(FIXTURES)('$name read in pieces gives the report of the whole', ({ name }) => {
  const whole = readFileSync(fixture(name));
  const path = join(copyOfFolder('.'), name);
  const lineEnds = [...whole.keys()].filter((at) => whole[at] === 0x0a).flatMap((at) => [at, at + 1]);
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.nat(whole.length), fc.constantFrom(...lineEnds))), (cuts) => {
      writeFileSync(path, '');
      const log = new Log(path);
      let reading;
      for (const end of [...cuts.sort((a, b) => a - b), whole.length]) {
        appendFileSync(path, whole.subarray(statSync(path).size, end));
        Array.from(log.catchUp());
        reading = log.reading(new PriceList(), true);
        expect(reading.problems).toEqual([]);
      }
      expect(JSON.parse(jsonReport(reading))).toEqual(reportAt(fixture(name)));
    }),
    { ...SEEDED, numRuns: 25 },
  );
});

test('usage that a companion gets later updates its row', async () => {
  const folder = copyOfFolder('openclaw-exact');
  const transcript = join(folder, 'agents/main/sessions/ferry-1.jsonl');
  const rows = readFileSync(transcript);
  rmSync(transcript);
  const session = await sessionAt(join(folder, 'logs/anthropic-payload.jsonl'));
  const written = () => session.costCard('r4').lines[1].tokens;
  expect(written()).toMatch(/^~/);
  writeFileSync(transcript, rows);
  await session.poll();
  expect(written()).toBe('1,668');
});

test('only a new break is announced, and an unchanged log says nothing', async () => {
  const chat = Chat.warm().ask().send('miss');
  const path = saved(chat.log);
  const session = await sessionAt(path);
  await session.poll();
  expect(session.told).toMatchObject({ statuses: [{ isWhole: true }], breaks: [] });
  appendFileSync(
    path,
    linesOf(
      chat
        .change(({ tools }) => tools.pop())
        .ask()
        .send('miss')
        .records.slice(-1),
    ),
  );
  await session.poll();
  expect(session.told.breaks).toMatchObject([{ value: 'r4.0', label: '#4  Tools changed' }]);
});

test('a last line that has stopped growing is a problem after all', async () => {
  const path = saved(Chat.warm().log.slice(0, -100));
  expect((await sessionAt(path)).summary().problems.listed).toEqual([]);
  utimesSync(path, 1000, 1000);
  expect((await sessionAt(path)).summary().problems.listed).toMatchObject([{ line: 2 }]);
});

const OTHER = logWithChange('id: 3', 'id: 4');

test.each([
  ['rewritten to the same size', (path) => [writeFileSync(path, OTHER), utimesSync(path, 1000, 1000)], 2],
  ['rewritten longer', (path) => writeFileSync(path, OTHER + Chat.warm({ seed: 2 }).log), 4],
  ['truncated', (path) => writeFileSync(path, OTHER.split('\n')[0]), 1],
  ['replaced', (path) => renameSync(saved(OTHER), path), 2],
])('a log that is %s is read afresh, and gives no diff from old offsets', async (_, replace, requests) => {
  const path = saved(logWithChange('id: 1', 'id: 2'));
  const session = await sessionAt(path);
  const { spec } = session.breakOpening('r2').right;
  replace(path);
  expect(session.document(spec)).toBeUndefined();
  await session.poll();
  await session.poll();
  expect(session.summary().requests).toBe(requests);
  expect(JSON.stringify(session.divergencePicks(''))).not.toContain('1 → 2');
  expect(session.document(spec)).toBeUndefined();
});

test('a deleted log says so, and comes back', async () => {
  const path = saved(Chat.warm().log);
  const session = await sessionAt(path);
  rmSync(path);
  await session.poll();
  expect(session.status()).toEqual({ kind: 'fault', message: expect.stringContaining('deleted') });
  writeFileSync(path, OTHER);
  await session.poll();
  expect(session.summary().costliestBreak).toBe('r2');
});
