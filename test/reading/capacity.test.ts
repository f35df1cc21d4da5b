import { spawnSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import type { Digest } from '../../src/assessment/digest';
import { digestLog } from '../../src/assessment/digest';
import { logsAt } from '../../src/formats/find-logs';
import { MAX_REQUESTS, MAX_REQUESTS_IN_OVERVIEW } from '../../src/log/capacity';
import { DigestCache } from '../../src/overview/cache';
import { Survey } from '../../src/overview/survey';
import { whyWorkerStopped } from '../../src/present/words/faults';
import { Log } from '../../src/reading/log';
import { builtCli } from '../support/built-cli';
import { Chat } from '../support/chat';
import { PRICES, replaceFile, saved, sessionAt, temporaryFolder } from '../support/logs';
import { writeFiles } from '../support/overview';

const line = (content) => `${JSON.stringify({ model: 'm', messages: [{ role: 'user', content }] })}\n`;
const requests = (count, contentOf: (index: number) => unknown = String) =>
  Array.from({ length: count }, (_, index) => line(contentOf(index))).join('');

/** With so small a heap the limit is 20,000 requests. */
function inSmallHeap(...args) {
  const options = { env: { HOME: temporaryFolder() }, encoding: 'utf8', maxBuffer: 1 << 26 } as const;
  return spawnSync(process.execPath, ['--max-old-space-size=64', builtCli().path, ...args], options);
}

test.each(['report', 'check'])('%s refuses a log past the limit, and says how to take a sample', (command) => {
  const { status, stdout, stderr } = inSmallHeap(command, saved(requests(21_000)));
  expect(status).toBe(2);
  expect(stdout + stderr).toMatch(/20,000\s+requests\s+fit[^]*tail\s+-n\s+4000/);
});

test('the sample that is advised can be read', () => {
  const { status, stdout } = inSmallHeap('report', '--json', saved(requests(4000)));
  expect([status, JSON.parse(stdout).totals.requests]).toEqual([0, 4000]);
});

const manyBlocks = (index) => Array.from({ length: 400 }, (_, block) => ({ type: 'text', text: `${index} ${block}` }));

test.each([
  ['a few requests with very many blocks', () => requests(2500, manyBlocks)],
  ['one huge line', () => line('船'.repeat(10e6))],
])('a log that fills the memory with %s is refused in words', (_, content) => {
  expect(inSmallHeap('report', saved(content()))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/not\s+enough\s+memory[^]*tail/),
  });
});

test('an overview names the log that is too long, and reads the others', () => {
  const folder = writeFiles(temporaryFolder(), { 'long.jsonl': requests(21_000), 'short.jsonl': requests(3) });
  const { totals, skipped } = JSON.parse(inSmallHeap('overview', '--json', folder).stdout);
  expect(totals.requests).toBe(3);
  expect(JSON.stringify(skipped)).toMatch(/long\.jsonl.*too long/);
});

test('an overview that is full reads no older logs, and says so', async () => {
  const folder = writeFiles(temporaryFolder(), { 'a.jsonl': Chat.warm().log, 'b.jsonl': Chat.warm().log });
  const digest = vi.fn(async (path) => {
    const read = (await digestLog(path, PRICES)) as Digest;
    return { ...read, requests: new Array(MAX_REQUESTS_IN_OVERVIEW).fill(read.requests[0]), isLasting: false };
  });
  const survey = new Survey(logsAt([folder]));
  const tools = { digesters: [{ digest, async stop() {} }], cache: new DigestCache(temporaryFolder(), '1', '') };
  await survey.run(tools, new AbortController().signal, () => {});
  expect(digest).toHaveBeenCalledOnce();
  expect(survey['skipped']).toMatchObject([{ why: { fault: 'overview-full' } }]);
});

test('the editor refuses a long log early, and reads it again only once it has been cut', async () => {
  const path = saved(requests(MAX_REQUESTS / 50) + line('and so on').repeat(MAX_REQUESTS));
  const session = await sessionAt(path);
  expect(session.status()).toMatchObject({ kind: 'fault', message: expect.stringContaining('tail -n') });

  const catchUp = vi.spyOn(Log.prototype, 'catchUp');
  appendFileSync(path, line('one more'));
  await session.poll();
  expect(catchUp).not.toHaveBeenCalled();

  replaceFile(path, Chat.warm().log);
  await session.poll();
  expect(session.status().kind).not.toBe('fault');
});

test('a worker that ran out of memory gets the same advice, and any other error is not quoted', () => {
  const why = (code) => whyWorkerStopped(Object.assign(new Error('log text'), { code }), (kind) => `Stopped: ${kind}`);
  expect(why('ERR_WORKER_OUT_OF_MEMORY')).toContain('Take a sample');
  expect(why('ERR_OTHER')).toBe('Stopped: ERR_OTHER');
});
