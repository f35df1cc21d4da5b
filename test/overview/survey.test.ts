import {
  appendFileSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { DigestCache } from '../../src/overview/cache';
import { digestLog } from '../../src/assessment/digest';
import { logsAt } from '../../src/formats/find-logs';
import { parseSince } from '../../src/overview/period';
import { Survey } from '../../src/overview/survey';
import { overviewPage } from '../../src/present/overview/page';
import { printedOverview } from '../../src/present/reports/overview';
import { overviewJson } from '../../src/present/reports/overview-json';
import { PLAIN } from '../../src/present/reports/screen';
import { inTerminal } from '../../src/present/reports/write';
import { PriceList } from '../../src/providers/rates';
import { Agent } from '../support/apis';
import { Chat, linesOf, logWithChange } from '../support/chat';
import { reportAt, temporaryFolder } from '../support/logs';
import { HEALTHY, PAUSED, transcript, writeFiles } from '../support/overview';
import { at, codex } from '../support/sessions';
import { nameOnTopLog } from '../support/support-bot';

const folderOf = (files) => writeFiles(temporaryFolder(), files);
const dollars = (amount) => expect.closeTo(amount, 6);

/** A look with no threads, and the names of the logs that it had to read. */
async function look(path, { since = undefined, cache = temporaryFolder(), program = '1', stopAfter = Infinity } = {}) {
  const read = [];
  const digest = (log) => (read.push(basename(log)), digestLog(log, new PriceList()));
  const survey = new Survey(logsAt([path].flat()));
  const cancellation = new AbortController();
  const tools = { digesters: [{ digest, async stop() {} }], cache: new DigestCache(cache, program, '') };
  await survey.run(tools, cancellation.signal, () => survey.progress.logsRead >= stopAfter && cancellation.abort());
  const overview = survey.overview(since);
  return { ...JSON.parse(overviewJson(overview)), overview, page: overviewPage(overview, 10), read: read.sort() };
}

test('the plans of the logs add up', async () => {
  const logs = {
    'a.jsonl': nameOnTopLog(),
    'b.jsonl': nameOnTopLog({ secondsApart: 33, nameOf: (index) => `guest ${index}` }),
  };
  const folder = folderOf(logs);
  const [a, b] = Object.keys(logs).map((name) => reportAt(join(folder, name)).plan);
  expect(a.costAfter).toBeLessThan(a.cost);
  expect((await look(folder)).plan).toEqual({
    cost: dollars(a.cost + b.cost),
    costAfter: dollars(a.costAfter + b.costAfter),
  });
});

test('sessions add up by day, project and model, and their findings merge into a habit', async () => {
  const later = PAUSED.map(([second, ...rest]) => [second + 2 * 86_400, ...rest]);
  const folder = folderOf({
    'a.jsonl': transcript('a', HEALTHY, { cwd: '/work/dock' }),
    'deep/er/b.jsonl': transcript('b', PAUSED),
    'c.jsonl': transcript('c', [...later, [3 * 86_400 - 80_000, 0, 100_000]]),
  });
  const { totals, days, projects, models, logs, findings, page, overview } = await look(folder);
  expect(totals).toMatchObject({ logs: 3, requests: 9, breaks: 3, cost: dollars(2.34), wasted: dollars(1.035) });
  expect(days.map(({ requests }) => requests)).toEqual([5, 4]);
  expect(page.chart.map(({ spent }) => spent)).toEqual(['$1.19', '–', '$1.16']);
  expect(projects).toMatchObject([
    { project: '/work/ferry', wasted: dollars(1.035) },
    { project: '/work/dock', wasted: 0, cost: dollars(0.405) },
  ]);
  expect(models).toMatchObject([{ model: 'claude-sonnet-4-6', requests: 9 }]);
  expect(logs.map(({ title }) => title)).toEqual(['About c', 'About b', 'About a']);
  expect(logs[1]).toMatchObject({
    agent: 'Claude Code',
    costliest: { path: join(folder, 'deep/er/b.jsonl'), line: 6 },
  });
  // An hour would not have covered the longest pause, so the advice on that one differs.
  expect(findings).toMatchObject([
    { cause: 'expired', count: 1, advice: expect.stringMatching(/^After a long pause/) },
    { cause: 'expired', count: 2, logs: 2, wasted: dollars(0.69), advice: expect.stringMatching(/^Do not set/) },
  ]);
  expect(inTerminal(printedOverview(overview), PLAIN).match(/list prices/g)).toHaveLength(1);
});

test('one log has the totals and the findings of its own report', async () => {
  const path = join(folderOf({ 'a.jsonl': logWithChange('id: 1', 'id: 2') }), 'a.jsonl');
  const [{ totals, findings }, report] = [await look(path), reportAt(path)];
  const { requests, breaks, cost, wasted } = report.totals;
  expect(totals).toMatchObject({ requests, breaks, cost, wasted });
  expect(findings).toMatchObject(report.findings.map(({ key, summary, advice }) => ({ key, summary, advice })));
  expect(findings).toHaveLength(1);
});

test('a fork, a copy and a link repeat requests, which count once, in the original', async () => {
  const folder = folderOf({
    'original.jsonl': transcript('a', PAUSED),
    'a-fork.jsonl': transcript('a', [...PAUSED, [1010, 100_000, 0]]),
    'plain.jsonl': Chat.warm().log,
    'plain-copy.jsonl': Chat.warm().log,
  });
  symlinkSync(folder, join(folder, 'circle'), 'junction');
  const { totals, logs } = await look([folder, join(folder, 'original.jsonl')]);
  expect(totals).toMatchObject({ requests: 6, breaks: 1, repeatedRequests: 5 });
  expect(logs.map(({ path, requests }) => `${basename(path)} ${requests}`).sort()).toEqual([
    'a-fork.jsonl 1',
    'original.jsonl 3',
    'plain-copy.jsonl 2',
  ]);
});

test('a recording of a session counts in its place, since it shows why the cache broke', async () => {
  const records = logWithChange('id: 1', 'id: 2')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  records.forEach(({ response }, index) => Object.assign(response, { type: 'message', id: `msg_a_${index}` }));
  const steps = records.map(({ response }, index) => [index * 10, 0, response.usage.cache_creation_input_tokens + 3]);
  const { totals, findings, logs } = await look(
    folderOf({ 'a.jsonl': transcript('a', steps), 'ferry/.prefixbreak/one.jsonl': linesOf(records) }),
  );
  expect(totals).toMatchObject({ logs: 1, requests: 2, breaks: 1 });
  expect(findings.map(({ cause }) => cause)).toEqual(['volatile-value']);
  expect(basename(logs[0].project)).toBe('ferry');
});

test('a gateway that gives every response one id loses no request', async () => {
  const logOf = (length) =>
    linesOf(
      Chat.warm({ length })
        .send()
        .records.map((one) => ({ ...one, response: { ...one.response, id: 'same' } })),
    );
  expect((await look(folderOf({ 'a.jsonl': logOf(6000), 'b.jsonl': logOf(9000) }))).totals.requests).toBe(6);
});

test('sub-agents count toward their parent, without what they copied from it', async () => {
  const spawned = { source: { subagent: { thread_spawn: { parent_thread_id: codex.id(0) } } }, id: codex.id(5) };
  const rollout = (order, header) =>
    linesOf([codex.header(header), ...codex.turn(order, 1, 'Go'), ...codex.reply(2, 5000, 0)]);
  const folder = folderOf({
    'a.jsonl': transcript('a', HEALTHY),
    'a/subagents/workflows/w/agent-1.jsonl': transcript('one', PAUSED, { cwd: '/elsewhere' }),
    'a/subagents/agent-2.jsonl': transcript('a', HEALTHY),
    [`rollout-1-${codex.id(0)}.jsonl`]: rollout(1, {}),
    [`rollout-2-${codex.id(5)}.jsonl`]: rollout(6, spawned),
  });
  const [claude, ofCodex, ...others] = (await look(folder)).logs;
  expect(claude).toMatchObject({
    title: 'About a',
    project: '/work/ferry',
    requests: 5,
    subAgents: { requests: 3, cost: dollars(0.78) },
    costliest: { path: expect.stringContaining('agent-1') },
  });
  expect([ofCodex, others]).toMatchObject([{ requests: 2, subAgents: { requests: 1 } }, []]);
  expect((await look(join(folder, 'a.jsonl'))).logs).toEqual([claude]);
});

test('a period cuts through a session, and says what it cannot place', async () => {
  const undated = linesOf(Chat.warm().records.map((record) => ({ ...record, timestamp: undefined })));
  const folder = folderOf({ 'a.jsonl': transcript('a', PAUSED), 'b.jsonl': undated });
  const { totals, notices } = await look(folder, { since: Date.parse(at(500)) });
  expect(totals).toMatchObject({ logs: 1, requests: 1, breaks: 1, cost: dollars(0.375), undatedRequests: 2 });
  expect(notices).toEqual([expect.stringContaining('2 requests with no time')]);
  expect((await look(folder)).days[0]).toMatchObject({ day: null, requests: 2 });
});

test('periods start at local midnight', () => {
  const now = new Date(2026, 5, 10, 15).getTime();
  const since = (text) => parseSince(text, now);
  expect(['7d', '1w', '2026-06-04'].map(since)).toEqual(Array(3).fill(new Date(2026, 5, 4).getTime()));
  expect(since('2h')).toBe(new Date(2026, 5, 10, 13).getTime());
  expect(['0d', '7', '2026-02-30', '6/4/2026', 'week'].map(since)).toEqual(Array(5).fill(undefined));
});

test('what has no price or no usage is never zero', async () => {
  const unpriced = await look(
    folderOf({ 'a.jsonl': logWithChange('a', 'b').replaceAll('claude-sonnet-4-6', 'ferry-1') }),
  );
  expect(unpriced.totals).toMatchObject({ breaks: 1, cost: null, wasted: null, unpricedRequests: 2 });
  expect(unpriced.page.sessions.rows).toMatchObject([{ spent: 'unpriced', lost: expect.stringContaining('tokens') }]);
  expect(unpriced.page.headlines[0]).toMatchObject({ figure: '1', label: 'session' });
  expect(unpriced.carried).toEqual([]);
  expect(unpriced.page.chart).toMatchObject([{ heights: undefined }]);

  const unlogged = await look(folderOf({ 'a.jsonl': new Chat().ask().send('unlogged').ask().send('unlogged').log }));
  expect(unlogged.health).toBe('cannot-judge');
  expect(unlogged.page.sessions.rows).toMatchObject([{ lost: '?' }]);
});

test('a file that cannot be read is listed, stops nothing, and keeps the rest from being called healthy', async () => {
  const folder = folderOf({ 'a.jsonl': transcript('a', HEALTHY), 'notes.txt': 'no log' });
  expect(await look(folder)).toMatchObject({ health: 'healthy', skipped: [] });
  writeFiles(folder, { 'b.jsonl': 'stray text\n', 'c.jsonl.zst': Buffer.from('28b52ffd00', 'hex') });
  const { health, totals, skipped } = await look([folder, join(folder, 'gone.jsonl')]);
  expect([health, totals.requests]).toEqual(['cannot-judge', 2]);
  expect(skipped.map(({ message }) => message)).toEqual(
    ['No requests found', 'zstd', 'does not exist'].map((words) => expect.stringContaining(words)),
  );
});

test('a cancelled look has what was read, and is not called healthy', async () => {
  const folder = folderOf({ 'a.jsonl': transcript('a', HEALTHY), 'b.jsonl': transcript('b', HEALTHY) });
  expect(await look(folder, { stopAfter: 1 })).toMatchObject({
    complete: false,
    health: 'cannot-judge',
    totals: { logs: 1 },
  });
});

test('a title reaches the terminal with no key and no control character', async () => {
  const title = `\x1b[2J use sk-ant-api03-${'Ab3x'.repeat(20)}`;
  const { overview } = await look(folderOf({ 'a.jsonl': transcript('a', HEALTHY, { title, cwd: '/\x1b[2J' }) }));
  const text = inTerminal(printedOverview(overview), PLAIN);
  expect(text).toContain(' use ');
  expect([text.includes('\x1b'), text.includes('Ab3xAb3x')]).toEqual([false, false]);
});

test('the second look reads only what changed, and a new release or a damaged cache reads all', async () => {
  const folder = folderOf({ 'a.jsonl': transcript('a', PAUSED), 'b.jsonl': transcript('b', HEALTHY) });
  const cache = join(temporaryFolder(), 'cache');
  const first = await look(folder, { cache });
  expect(await look(folder, { cache })).toEqual({ ...first, read: [] });

  appendFileSync(join(folder, 'b.jsonl'), transcript('b', PAUSED).slice(transcript('b', HEALTHY).length));
  expect(await look(folder, { cache })).toMatchObject({ read: ['b.jsonl'], totals: { breaks: 2 } });
  expect((await look(folder, { cache, program: '2' })).read).toEqual(first.read);

  const entries = readdirSync(cache).map((name) => join(cache, name));
  if (process.platform !== 'win32') for (const path of [cache, ...entries]) expect(statSync(path).mode & 0o077).toBe(0);
  for (const path of entries) writeFileSync(path, readFileSync(path).subarray(0, 100));
  expect(await look(folder, { cache, program: '2' })).toMatchObject({ read: first.read, totals: { breaks: 2 } });

  rmSync(join(folder, 'a.jsonl'));
  for (const path of entries) utimesSync(path, 0, 0);
  await look(folder, { cache, program: '2' });
  expect(readdirSync(cache)).toHaveLength(1);
});

test('a log is read again when a file beside it brings usage, and a cache that cannot be written stops nothing', async () => {
  const [folder, cache] = [folderOf({ 'logs/a.jsonl': Chat.warm().log }), temporaryFolder()];
  await look(folder, { cache });
  writeFiles(folder, { 'logs/cache-trace.jsonl': '{}\n' });
  expect((await look(folder, { cache })).read).toEqual(['a.jsonl']);
  expect((await look(folder, { cache: join(folder, 'logs/a.jsonl') })).totals.requests).toBe(2);
});

test('two runs against a mock that reuses its ids are two, and a copy of one is not a third', async () => {
  const runAt = (start) =>
    linesOf(
      Chat.warm().records.map((record, index) => ({
        ...record,
        timestamp: at(start + index),
        response: { ...record.response, id: `msg_${index}`, type: 'message', content: [] },
      })),
    );
  const { totals } = await look(folderOf({ 'a.jsonl': runAt(0), 'b.jsonl': runAt(20), 'copy.jsonl': runAt(20) }));
  expect(totals).toMatchObject({ requests: 4, repeatedRequests: 2 });
});

test('a log that cannot be judged alone keeps an overview from being healthy', async () => {
  const files = {
    'a.jsonl': transcript('a', HEALTHY),
    'a/subagents/agent-1.jsonl': transcript('one', HEALTHY.slice(0, 1)),
  };
  expect((await look(folderOf(files))).health).toBe('healthy');
  expect((await look(folderOf({ ...files, 'b.jsonl': transcript('b', HEALTHY.slice(0, 1)) }))).health).toBe(
    'cannot-judge',
  );
});

test('what was carried adds up to the reads, with copies counted once and in any period', async () => {
  const steps = [...HEALTHY, [20, 100_000, 150_000], [600, 250_000, 0]];
  const folder = folderOf({
    'a.jsonl': transcript('a', steps),
    'fork.jsonl': transcript('a', [...steps, [610, 250_000, 0]]),
    'b.jsonl': Agent.warm('Chat').callTool().send().log,
  });
  for (const since of [undefined, Date.parse(at(15)), Date.parse(at(605))]) {
    const { account, carried } = await look(folder, { since });
    expect(account.read).toBeGreaterThan(0);
    expect(carried.reduce((sum, { cost }) => sum + cost, 0)).toEqual(dollars(account.read));
  }
  const { carried, longContext, unusedTools } = await look(folder);
  expect(carried.map(({ what }) => what)).toEqual(expect.arrayContaining(['start', 'unplaced', 'booking']));
  expect(carried[0].costliest).toEqual({ path: join(folder, 'a.jsonl'), line: 2 });
  // Two reads went 50,000 tokens beyond 200,000, at $0.30 a million.
  expect(longContext).toEqual([{ agent: 'Claude Code', cost: dollars(0.03), usualCompaction: null }]);
  expect(unusedTools.map(({ name }) => name)).toEqual(['sailing']);
  const report = reportAt(join(folder, 'b.jsonl'));
  expect((await look(join(folder, 'b.jsonl'))).carried).toMatchObject(report.carried);
});

test('a tool that one log calls is not called unused for another', async () => {
  const { log } = Agent.warm('Chat').ask().send();
  const other = log.replaceAll('"name":"booking","arguments"', '"name":"sailing","arguments"');
  expect((await look(folderOf({ 'a.jsonl': log, 'b.jsonl': other }))).unusedTools).toEqual([]);
});

test('the bill comes before a small fix, with the trade-off outside the plan, and folds away for a large one', async () => {
  const long = Array.from({ length: 60 }, (_, index) => [index, index && 400_000, index ? 0 : 400_000]);
  const { overview, plan } = await look(
    folderOf({ 'a.jsonl': transcript('a', long), 'b.jsonl': transcript('b', [...HEALTHY, [9000, 0, 100_000]]) }),
  );
  expect(inTerminal(printedOverview(overview), PLAIN)).toMatch(
    /Where the money went[^]*~\$7\.11 +The starting context[^]*beyond 200,000 tokens cost \$3\.54.*"autoCompactWindow": 200000.*no saving is promised[^]*after a pause/,
  );
  expect(plan.costAfter ?? plan.cost).toBe(plan.cost);

  const paused = inTerminal(
    printedOverview((await look(folderOf({ 'a.jsonl': transcript('a', PAUSED) }))).overview),
    PLAIN,
  );
  expect(paused).toMatch(/What to fix[^]*Where the money went\n.*context read from cache.*paid for again\n\n/);
  expect(paused.match(/\$0\.78 spent/g)).toHaveLength(1);
});

test('projects of one name are told apart, and a log with a bad line is named', async () => {
  const folders = ['/home/ann/work/ferry', '/home/bo/work/ferry', 'C:\\play\\ferry', '/home/ann/dock'];
  const logs = folders.map((cwd, index) => [`${index}.jsonl`, transcript(cwd, HEALTHY, { cwd })]);
  logs[3][1] += '{"cut\n';
  const folder = folderOf(Object.fromEntries(logs));
  const { page, damaged, overview } = await look(folder);
  const names = ['ann/work/ferry', 'bo/work/ferry', 'play/ferry', 'dock'];
  expect(page.projects.rows.map(({ name }) => name)).toEqual(names);
  expect(page.sessions.rows.map(({ facts }) => facts[1])).toEqual(names);
  expect(damaged).toEqual([{ path: join(folder, '3.jsonl'), problems: 1 }]);
  expect(inTerminal(printedOverview(overview), PLAIN)).toContain('3.jsonl: 1 line could not be read');
});

test('applications that only open with the same words stay apart, and two logs of one are merged', async () => {
  const logOf = (seed, day) => {
    const chat = new Chat({ seed });
    for (let turn = 0; turn < 3; turn++) {
      chat.system[0] = `You are a helpful assistant.\nTime: ${day} 09:1${turn}`;
      chat.ask().send('miss', { after: day });
    }
    return chat.log;
  };
  const { overview } = await look(
    folderOf({ 'a.jsonl': logOf(1, 11), 'b.jsonl': logOf(1, 12), 'c.jsonl': logOf(2, 13) }),
  );
  expect(overview.items.map(({ sessions }) => sessions)).toEqual([2, 1]);
});
