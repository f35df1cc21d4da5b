import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Chat, linesOf, logWithChange } from '../support/chat';
import { copyOfFolder, fixture, recordsIn, reportAt, reportOn, verdictsOf } from '../support/logs';

const LOG = 'logs/anthropic-payload.jsonl';
const TRANSCRIPT = 'agents/main/sessions/ferry-1.jsonl';

const sourcesOf = (report) => report.requests.map((request) => request.usage?.source);
const placesOf = (report) => report.requests.map((request) => request.break?.divergences);

/** Plain records as OpenClaw lines, a run each. */
const asOpenClaw = (records) =>
  records.flatMap(({ timestamp: ts, request, response }, run) => {
    const ids = { runId: `run-${run}`, sessionId: 'ferry', ts };
    const { cache_creation_input_tokens: cacheWrite, cache_read_input_tokens: cacheRead } = response.usage;
    return [
      { ...ids, stage: 'request', payload: request },
      { ...ids, stage: 'usage', usage: { input: 3, output: 50, cacheWrite, cacheRead } },
    ];
  });
const withChange = (before, after) =>
  asOpenClaw(
    logWithChange(before, after)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  );

test('away from its transcripts, a log has the same breaks at the same places, as predictions', () => {
  const path = fixture(`openclaw-exact/${LOG}`);
  const alone = reportOn(readFileSync(path));
  expect(sourcesOf(alone)).toEqual(['estimated', 'logged', 'estimated', 'logged']);
  expect(placesOf(alone)).toEqual(placesOf(reportAt(path)));
  expect(alone.requests[2].break).toMatchObject({ evidence: 'predicted', estimated: true });
  expect(alone.notices.join()).toContain('`../agents`');
});

test('a damaged transcript costs only its damaged rows', () => {
  const folder = copyOfFolder('openclaw-exact');
  const transcript = readFileSync(join(folder, TRANSCRIPT), 'utf8');
  writeFileSync(join(folder, TRANSCRIPT), transcript.replace('"cacheWrite":1508', '"cacheWr'));
  const report = reportAt(join(folder, LOG));
  expect(sourcesOf(report)).toEqual(['estimated', 'logged', 'joined', 'logged']);
  expect(report.problems).toEqual([{ line: 1, message: expect.stringContaining('ferry-1.jsonl') }]);
});

test('a session id is a name, never a path', () => {
  const folder = copyOfFolder('openclaw-exact');
  cpSync(join(folder, TRANSCRIPT), join(folder, 'agents/outside.jsonl'));
  const records = recordsIn(join(folder, LOG)).map((record) => ({ ...record, sessionId: '../../outside' }));
  writeFileSync(join(folder, LOG), linesOf(records));
  expect(sourcesOf(reportAt(join(folder, LOG)))).not.toContain('joined');
});

test('a cut log says so once, and without the trace it raises no break that it cannot show', () => {
  const folder = copyOfFolder('openclaw-cut');
  expect(reportAt(join(folder, LOG)).notices.filter((notice) => notice.includes('prefixbreak record'))).toHaveLength(1);
  rmSync(join(folder, 'logs/cache-trace.jsonl'));
  const report = reportAt(join(folder, LOG));
  expect(report.totals.breaks).toBe(0);
  expect(report.requests[2]).toMatchObject({ verdict: 'unknown', usage: null, cost: null, hashes: { system: null } });
});

test('a masked value is neither equal nor changed', () => {
  const hidden = reportOn(linesOf(withChange('token=abcdef…wxyz', 'token=abcdeg…wxyz'))).requests[1].break;
  expect(hidden).toMatchObject({ cause: 'not-visible', divergences: [] });
  const behind = reportOn(linesOf(withChange('key: <redacted>\nBe kind.', 'key: ***\nBe brief.'))).requests[1].break;
  expect(behind).toMatchObject({ cause: 'system-changed', divergences: [{ after: 'Be brief.' }] });
});

test('usage of all zeros is unknown, and a prompt sent again within its run shows a failure', () => {
  const [request, usage] = asOpenClaw(Chat.warm().records);
  const zeros = { ...usage, usage: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } };
  const report = reportOn(
    linesOf([request, zeros, { ...request, ts: new Date(Date.parse(request.ts) + 1).toISOString() }, usage]),
  );
  expect(verdictsOf(report)).toEqual(['failed', 'first']);
  expect(report.requests[0].usage).toBeNull();
});

test('a summary request under the turn’s own id is no break, and no predecessor', () => {
  const [first, firstUsage, second, secondUsage] = asOpenClaw(Chat.warm().records);
  const payload = { model: first.payload.model, messages: [{ role: 'user', content: 'Summarise this.' }] };
  const report = reportOn(linesOf([first, firstUsage, { ...first, payload }, second, secondUsage]));
  expect(verdictsOf(report)).toEqual(['first', 'uncached', 'hit']);
  expect(report.requests[2].previousLine).toBe(1);
});

test('the cache trace points to the payload log', () => {
  const trace = fixture('openclaw-cut/logs/cache-trace.jsonl');
  expect(() => reportAt(trace)).toThrow(/Open the payload log, `anthropic-payload.jsonl`/);
});
