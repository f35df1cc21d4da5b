import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { run } from '../../src/cli/run';
import { FileFault } from '../../src/log/faults';
import { PrivateCopy } from '../../src/log/private-copy';
import { Agent, ALL, SPELLINGS } from '../support/apis';
import { Chat, linesOf, START } from '../support/chat';
import { fixture, recordsIn, reportAt, saved, temporaryFolder } from '../support/logs';
import { nameOnTopLog } from '../support/support-bot';
import { expectValid } from '../support/valid-requests';

const preview = (log, ...flags) => run(['preview', saved(log), ...flags]);

async function rewrite(log, ...flags) {
  const folder = temporaryFolder();
  const out = join(folder, 'out.jsonl');
  const result = await preview(log, '--out', out, ...flags);
  return { ...result, out, files: readdirSync(folder), records: result.status === 0 ? recordsIn(out) : [] };
}

const stepsAt = (path) => reportAt(path).items.filter(({ status }) => status === 'fix');

/** A conversation with a clock on top of its system prompt. */
function clockChat({ change = undefined, edit = undefined, ...options } = {}) {
  const chat = new Chat({ length: 20_000, ...options });
  for (let turn = 0; turn < 6; turn++) {
    chat.system[0] = `Time: 09:1${turn}`;
    change?.(chat, turn);
    chat.ask().send('unlogged', { edit });
  }
  return chat;
}

/** Two applications with one step each. The clock's saves more. */
function twoApplications() {
  const bot = nameOnTopLog().trim().split('\n');
  const onOpus = (record) => (record.request.model = 'claude-opus-4-6');
  return linesOf([...clockChat({ edit: onOpus, seed: 2 }).records, ...bot.map((line) => JSON.parse(line))]);
}

test('it prints the advice, and the change of one request', async () => {
  const { status, output } = await preview(nameOnTopLog());
  expect(status).toBe(0);
  expect(output).toMatch(/1\. .*`You are talking to …`[^]*This is how request #\d+ changes:\n/);
  expect(output).toMatch(/^-You are talking to (\w+)\.$[^]*^\+━━ system\n\+You are talking to \1\.$/m);
});

test('--step takes the number in the report, and --out then stops after that step', async () => {
  const log = twoApplications();
  expect((await preview(log)).output).toMatch(/^-Time: [^]*^-You are talking to/m);
  const { output } = await preview(log, '--step', '2');
  expect(output).toMatch(/^-You are talking to/m);
  expect(output).not.toContain('Time:');

  const left = async (...flags) => stepsAt((await rewrite(log, ...flags)).out).map(({ summary }) => summary);
  expect(await left('--step', '1')).toEqual([expect.stringContaining('You are talking to')]);
  expect(await left()).toEqual([]);
  for (const result of [await preview(log, '--step', '3'), await rewrite(log, '--step', '3')])
    expect(result).toMatchObject({ status: 2, message: expect.stringContaining('no fix 3. The last one is 2.') });
});

test('a change far into a long line is in sight', async () => {
  const long = 'Mind the tide at every pier. '.repeat(200);
  const { log } = clockChat({ change: ({ system }, turn) => (system[0] = `${long}It is 09:1${turn}. ${long}`) });
  expect((await preview(log)).output).toMatch(/^-It is 09:1\d\. ↩$/m);
});

test('a log with nothing to fix says so, and is written as it is', async () => {
  const { log, records } = Chat.warm();
  expect(await preview(log)).toMatchObject({ status: 0, output: expect.stringContaining('no fix that changes') });
  expect((await rewrite(log)).records).toEqual(records.map(({ timestamp, request }) => ({ timestamp, request })));
});

test.each(Object.keys(SPELLINGS))('the requests for %s are valid, and leave nothing to fix', async (api) => {
  const agent = new Agent(api);
  const rules = agent.system;
  for (let turn = 0; turn < 6; turn++) {
    agent.system = `Time: 09:1${turn}\n${rules}`;
    agent.ask().send(ALL);
  }
  const { records, out, output } = await rewrite(linesOf(agent.records));
  expect(output).toContain('6 requests, 6 of them rewritten');
  for (const record of records) {
    expect(Object.keys(record)).toEqual(['timestamp', 'url', 'request']);
    expect(record.url).toBe(SPELLINGS[api].url);
    expectValid(api, record.request);
  }
  expect(stepsAt(out)).toEqual([]);
});

test('a staggered request gets its later time, and the file is in order of time', async () => {
  const records = [];
  for (let number = 0; number < 8; number++)
    new Chat({ records, length: 20_000 }).ask(`Is pier ${number} open?`).send('miss', { after: 0.01 });
  const other = new Chat({ records, seed: 2 }).change((chat) => (chat.model = 'claude-opus-4-6'));
  other.ask().send('miss', { after: 0.01 });

  expect((await preview(linesOf(records))).output).toMatch(/Request #\d is sent [\d.]+ s later/);
  const written = (await rewrite(linesOf(records))).records;
  const times = written.map(({ timestamp }) => Date.parse(timestamp) - START);
  expect(written[1].request).toEqual(records.at(-1).request);
  expect(times.slice(0, 2)).toEqual([10, 90]);
  expect(times[2]).toBeGreaterThan(1000);
});

test('a failed request is written as it was, and as failed', async () => {
  const { records } = clockChat();
  records.splice(3, 0, { ...records[3], response: { status_code: 529 } });
  const written = await rewrite(linesOf(records));
  expect(written.records[3]).toMatchObject({ status: 'failure', request: records[3].request });
  expect(stepsAt(written.out)).toEqual([]);
});

test('only the owner can read the file, and it has no header and no key of an address', async () => {
  const { records } = clockChat();
  const flat = records.map(({ timestamp, request }) => ({
    timestamp,
    url: 'https://me:hunter2@gateway.example/v1/messages?key=swordfish#top',
    headers: { 'x-api-key': 'letmein', 'user-agent': 'ferry' },
    ...request,
  }));
  const { out, records: written } = await rewrite(linesOf(flat));
  if (process.platform !== 'win32') expect(statSync(out).mode & 0o777).toBe(0o600);
  expect(written[0].url).toBe('https://gateway.example/v1/messages');
  expect(Object.keys(written[0].request)).toEqual(Object.keys(records[0].request));
  expect(readFileSync(out, 'utf8')).not.toMatch(/hunter2|swordfish|letmein/);
});

test('images and random ids stay whole, although they may look like keys', async () => {
  const random = 'Zq8Xv3Kw7Jm2Rt9Yp4Ln6Bd1Hf5Gc0Ws';
  const source = { type: 'base64', media_type: 'image/png', data: `${'A'.repeat(300)}/eyJ${random}` };
  const chat = new Chat().ask().callTool();
  chat.messages[0].content.push({ type: 'image', source });
  chat.messages[1].content.at(-1).id = chat.messages[2].content[0].tool_use_id = random;
  const { records } = await rewrite(chat.send('miss').log);
  expect(records[0].request).toEqual(chat.records[0].request);
});

test('it overwrites neither the log nor what a link points at', async () => {
  const log = saved(nameOnTopLog());
  const link = join(temporaryFolder(), 'link');
  symlinkSync(`${log}.gone`, link);
  for (const out of [log, link])
    expect(await run(['preview', log, '--out', out])).toMatchObject({
      status: 2,
      message: expect.stringContaining('already exists'),
    });
  expect(readFileSync(log, 'utf8')).toBe(nameOnTopLog());
});

test('an error halfway leaves no file', async () => {
  vi.spyOn(PrivateCopy.prototype, 'read')
    .mockReturnValueOnce(Buffer.from('{}\n'))
    .mockImplementation(() => {
      throw new FileFault('changed');
    });
  expect(await rewrite(nameOnTopLog())).toMatchObject({ status: 2, files: [] });
});

test('a log that does not hold the requests gives no file', async () => {
  expect(await rewrite(readFileSync(fixture('claude-code-old.jsonl')))).toMatchObject({
    status: 2,
    message: expect.stringContaining('does not hold the requests as they were sent'),
    files: [],
  });
});

test('--prices gives the amounts in dollars', async () => {
  const { log } = clockChat({ edit: (record) => (record.request.model = 'claude-ferry') });
  const prices = saved(JSON.stringify({ 'claude-ferry': { input: 3, cacheRead: 0.3, output: 15 } }));
  expect((await preview(log)).output).toMatch(/1\. +−[\d.]+k tokens/);
  expect((await preview(log, '--prices', prices)).output).toMatch(/1\. +−\$/);
});

test.each([
  [['--step', '0'], '--step takes the number'],
  [['--out', '-'], '--out takes the name of a new file'],
  [['--out', 'no/such/folder.jsonl'], 'could not be written (ENOENT)'],
])('%j is refused', async (flags, message) => {
  expect(await preview(nameOnTopLog(), ...flags)).toEqual({ status: 2, message: expect.stringContaining(message) });
});
