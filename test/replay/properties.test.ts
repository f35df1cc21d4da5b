import { describe, expect, test } from 'vitest';
import { digestLog } from '../../src/assessment/digest';
import { merge } from '../../src/assessment/merge';
import { run as command } from '../../src/cli/run';
import { overviewJson } from '../../src/present/reports/overview-json';
import { linesOf } from '../support/chat';
import { PRICES, recordsIn, reportAt, reportOn, saved } from '../support/logs';
import { readingOf } from '../support/sessions';
import { faultsIn } from '../support/valid-requests';
import { hostAt, run, sendAll } from './support/application';
import { HOSTS } from './support/hosts';
import { anyApplication, wellWritten, withFault } from './support/shapes';

// What holds for every generated application, in every API.

/** To try more applications: PLAN_SEEDS=1000 npm test replay/properties */
const SEEDS = [...Array(Number(process.env.PLAN_SEEDS ?? 30) / 10).keys()].map((index) => 500 + index);
/** As a share of the first bill. */
const MAX_ERROR = 0.05;

const sum = (figures) => figures.reduce((total, figure) => total + (figure ?? 0), 0);

async function overviewAt(path) {
  const merged = merge([{ path, parent: undefined, digest: await digestLog(path, PRICES) }], undefined);
  return JSON.parse(overviewJson({ ...merged, skipped: [], progress: { logs: 1, logsRead: 1, part: 1 } }));
}

/** The sentences of a body's prompt, however they are spread over its blocks and fields. */
function sentencesIn(value) {
  if (typeof value === 'string')
    return value.split(/(?<=[.。])|\n/).flatMap((one) => (/[.。]$/.test(one) ? one.trim() : []));
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(sentencesIn) : [];
}

describe.each(Object.keys(HOSTS))('in the API of %s', (api) => {
  test.each(SEEDS)('application %i has one answer, whose requests cost what it promises', async (seed) => {
    const { records, cost } = run([anyApplication(seed + 100 * api.length, [api]).app]);
    const path = saved(linesOf(records));

    const [report, { items }] = [reportAt(path), readingOf(records)];
    const fixes = report.items.filter(({ status }) => status === 'fix');

    // The account adds up, and so does the list.
    expect(sum(Object.values(report.account))).toBeCloseTo(cost, 6);
    expect(Math.min(...Object.values(report.account))).toBeGreaterThan(-1e-9);
    expect(sum(fixes.map(({ amount }) => amount))).toBeCloseTo(report.plan.cost - report.plan.costAfter, 9);
    expect(new Set(report.items.map(({ id }) => id)).size).toBe(report.items.length);

    // Each request's loss is in one item, and every break is among them.
    const owned = items.flatMap(({ shares }) => shares.flatMap(({ line, loss }) => (loss ? line : [])));
    expect(new Set(owned).size).toBe(owned.length);
    expect(owned).toEqual(
      expect.arrayContaining(report.requests.flatMap(({ line, break: broke }) => (broke ? line : []))),
    );
    const lostTokens = sum(report.items.map((item) => item.lostTokens));
    const readRate = report.account.read / sum(report.requests.map(({ usage }) => usage.cacheRead));
    if (readRate)
      expect(report.account.paidAgain).toBeCloseTo(
        sum(report.items.map(({ wasted }) => wasted)) + lostTokens * readRate,
        6,
      );

    // The overview and the gate give the report's answer.
    const [overview, check] = [await overviewAt(path), JSON.parse((await command(['check', path, '--json'])).output)];
    const answerOf = ({ health, items: all }) => [
      health,
      all.map(({ status, amount }) => `${status} ${amount?.toFixed(6)}`),
    ];
    expect(answerOf(overview)).toEqual(answerOf(report));
    const testable = report.plan.steps.filter(({ actions }) => actions.some((action) => action !== 'lifetime'));
    expect(check.result).toBe(testable.length > 0 ? 'fail' : 'pass');
    expect(report.health).toBe(report.plan.steps.length > 0 ? 'losing' : 'healthy');
    if (report.plan.steps.length === 0) return;

    // The rewritten requests are valid, keep their text, cost what was promised, and leave nothing to fix.
    const out = `${path}.rewritten.jsonl`;
    expect((await command(['preview', path, '--out', out])).status).toBe(0);
    const rewritten = recordsIn(out);
    expect(rewritten.flatMap(({ url, request }) => faultsIn(hostAt(url).api, request))).toEqual([]);
    const [before, after] = [records, rewritten].map((all) => all.map(({ request }) => new Set(sentencesIn(request))));
    expect(before.filter((own) => !after.some((other) => [...own].every((one) => other.has(one))))).toEqual([]);
    const again = sendAll(rewritten);
    expect(Math.abs(again.cost - report.plan.costAfter) / cost).toBeLessThan(MAX_ERROR);
    const followed = saved(linesOf(again.records));
    expect(reportAt(followed)).toMatchObject({ health: 'healthy', plan: { steps: [] } });
    expect((await command(['check', followed])).status).toBe(0);
  });
});

const outlookOf = ({ plan }) => ({
  changes: plan.steps.map(({ changes }) => JSON.stringify(changes)).sort(),
  share: 1 - plan.costAfter / plan.cost,
});

test('a sample does not change the answer, when a log of several models grows tenfold', () => {
  const models = ['claude-sonnet-4-6', 'claude-sonnet-4-5', 'claude-sonnet-4-0'];
  const logOf = (conversations) =>
    linesOf(
      run(
        [['a name in the rules'], ['a clock'], ['no breakpoints']].map((faults, index) =>
          faults.reduce(
            withFault,
            wellWritten('support bot', 'anthropic', index, {
              model: models[index],
              conversations,
              turns: 2,
              style: 'lines',
            }),
          ),
        ),
      ).records,
    );
  const [small, large] = [reportOn(logOf(30)), reportOn(logOf(300))];
  expect([small.plan.of, large.plan.of < large.requests.length]).toEqual([small.requests.length, true]);
  expect(outlookOf(large).changes).toEqual(outlookOf(small).changes);
  expect(Math.abs(outlookOf(large).share - outlookOf(small).share)).toBeLessThan(0.04);
});

test('an application that a sample would skip still gets its step', () => {
  const many = wellWritten('classifier', 'anthropic', 1, { conversations: 2400, gap: 10 });
  const few = withFault(
    wellWritten('support bot', 'anthropic', 2, { conversations: 60, gap: 30, turns: 3 }),
    'no breakpoints',
  );
  const later = (record) => ({ ...record, timestamp: new Date(Date.parse(record.timestamp) + 4e6).toISOString() });
  const records = [...run([many]).records, ...run([few]).records.map(later)];
  const report = reportOn(linesOf(records.sort((a, b) => a.timestamp.localeCompare(b.timestamp))));
  expect(report.plan.of).toBeLessThan(report.requests.length);
  expect(report.plan.steps.map(({ advice }) => advice).join(' ')).toContain('Mark the');
});

test('a log that is doubled keeps its steps', () => {
  const faults = ['the document before the instructions', 'a job number before the instructions'];
  const { records } = run([faults.reduce(withFault, wellWritten('batch', 'anthropic', 1))]);
  const nextDay = records.map((record) => ({
    ...record,
    timestamp: new Date(Date.parse(record.timestamp) + 864e5).toISOString(),
  }));
  const [once, twice] = [records, [...records, ...nextDay]].map((all) => outlookOf(reportOn(linesOf(all))));
  expect(once.changes).not.toEqual([]);
  expect(twice).toEqual({ changes: once.changes, share: expect.closeTo(once.share, 2) });
});
