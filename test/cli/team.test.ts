import { expect, test } from 'vitest';
import { requestsIn } from '../../src/assessment/projection';
import { run as command } from '../../src/cli/run';
import { restoreViewState, shapeOf } from '../../src/present/view/state';
import { run } from '../replay/support/application';
import { wellWritten, withFault } from '../replay/support/shapes';
import { linesOf } from '../support/chat';
import { reportOn, runReport, saved, sessionOn } from '../support/logs';

const logOf = (...apps) => linesOf(run(apps).records);
const bot = (seed, more = {}) => wellWritten('support bot', 'anthropic', seed, { style: 'lines', ...more });
const withClock = (seed, more = {}) => withFault(bot(seed, { conversations: 3, turns: 2, ...more }), 'a clock');
const textOf = (log, ...flags) => runReport(saved(log), ...flags).output.replace(/\s+/g, ' ');

test('a month is the log’s mean request, so many times', () => {
  const log = logOf(withClock(1));
  const { monthly, plan, totals } = reportOn(log, '--monthly', '60k');
  expect(monthly).toMatchObject({ requests: 60_000, ownRate: false });
  expect(monthly.cost).toBeCloseTo((plan.cost / totals.requests) * 60_000);
  expect(monthly.costAfter).toBeCloseTo((plan.costAfter / totals.requests) * 60_000);
  for (const flags of [[], ['--markdown']])
    expect(textOf(log, '--monthly', '60000', ...flags)).toMatch(/Projected to 60,000 such requests a month: \\?\$\d/);
  expect(reportOn(log).monthly).toBeNull();
});

test('a log of a day or more gives its own rate', () => {
  const log = logOf(withClock(1, { conversations: 25, gap: 3600 }));
  expect(reportOn(log).monthly).toMatchObject({ requests: 1500, ownRate: true });
  expect(textOf(log)).toContain('Projected at this log’s rate of 1,500 requests a month');
});

test.each([
  ['a longer lifetime', 900, { lifetime: expect.stringContaining('longer') }],
  ['taking the breakpoints off', 7200, { markShared: 'none' }],
])('%s is projected only while calls stay rare', (_, gap, changes) => {
  const log = logOf(wellWritten('classifier', 'anthropic', 1, { gap }));
  const [few, many] = ['300', '1M'].map((requests) => reportOn(log, '--monthly', requests));
  expect(few.plan.steps).toMatchObject([{ changes }]);
  expect(few.monthly.costAfter).toBeLessThan(few.monthly.cost);
  expect(many.monthly).toMatchObject({ costAfter: many.monthly.cost, steps: [{ saving: null }] });
  expect(textOf(log, '--monthly', '1M')).toContain('Left out of the projection');
});

test('a log without prices has no monthly amount, and says so', () => {
  const log = logOf(withClock(1, { model: 'claude-unheard-of' }));
  expect(reportOn(log, '--monthly', '1000').monthly).toBeNull();
  expect(textOf(log, '--monthly', '1000')).toContain('no monthly amount');
});

test('a number of requests is read as people write it', async () => {
  expect(['1500', '1,500', '1.5k', ' 2M '].map(requestsIn)).toEqual([1500, 1500, 1500, 2e6]);
  expect(['', '0', '1.500', '1,5', 'many', '-3'].map(requestsIn).filter(Boolean)).toEqual([]);
  expect((await command(['report', saved(logOf(bot(1))), '--monthly', 'many'])).status).toBe(2);
});

const TEN = Array.from({ length: 10 }, (_, seed) => withClock(seed));

test('each item of ten applications names its own, also where no prompt may be quoted', async () => {
  const log = logOf(...TEN);
  expect(new Set(reportOn(log).items.map(({ application }) => application)).size).toBe(10);
  expect(new Set(textOf(log, '--markdown').match(/claude-sonnet-4-6 · from line \d+/g)).size).toBe(10);
});

test('the one application with a fault is named too', () => {
  expect(textOf(logOf(withClock(1), bot(2, { conversations: 2 })))).toMatch(
    /\[[^\]]+ · claude-sonnet-4-6\] `Current time/,
  );
});

const pageOf = (session, stored) =>
  session.page({ shape: shapeOf(restoreViewState(stored)), first: 0, count: 100, anchor: '', selected: '' });

test('the view can be narrowed to one application', async () => {
  const session = await sessionOn(logOf(withClock(1), withClock(2, { conversations: 5 })));
  const { choices, findings } = session.summary();
  const matchesOf = (application) => pageOf(session, { application }).matches;
  expect(choices.application.map(({ value }) => matchesOf(value))).toEqual([10, 6]);
  expect(new Set(findings.map(({ applicationId }) => applicationId))).toEqual(
    new Set(choices.application.map(({ value }) => value)),
  );
  // A state that an earlier release stored has no application.
  expect(matchesOf(undefined)).toBe(16);
});

test('single calls are one group, and no conversations', async () => {
  const log = logOf(wellWritten('classifier', 'anthropic', 1, { conversations: 20 }));
  for (const flags of [[], ['--markdown']]) {
    expect(textOf(log, ...flags)).toMatch(/Single calls\W+20 requests/);
    expect(textOf(log, ...flags)).not.toMatch(/Conversation \d|[\da-f]{8}/);
    expect(textOf(log, ...flags, '--all').match(/\$[\d.]+[ |]+first/g)).toHaveLength(20);
  }
  const { rows } = pageOf(await sessionOn(log), {});
  expect(rows.map(({ title, kind }) => title ?? kind)).toEqual(['Single calls', ...Array(20).fill('request')]);
  expect(rows[1].text).not.toBe('');
});

/** As OpenInference records them, without their breakpoints. */
function traceOf({ records }) {
  const spans = records.map(({ timestamp, request, response: { usage } }, index) => {
    const attributes = {
      'openinference.span.kind': 'LLM',
      'llm.model_name': request.model,
      'llm.token_count.prompt': usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
      'llm.token_count.completion': usage.output_tokens,
      'llm.token_count.prompt_details.cache_read': usage.cache_read_input_tokens,
      'llm.token_count.prompt_details.cache_write': usage.cache_creation_input_tokens,
    };
    [{ role: 'system', content: request.system }, ...request.messages].forEach(({ role, content }, at) => {
      attributes[`llm.input_messages.${at}.message.role`] = role;
      attributes[`llm.input_messages.${at}.message.content`] = content.map(({ text }) => text).join('');
    });
    return { name: 'call', context: { trace_id: `${index}`, span_id: `${index}` }, start_time: timestamp, attributes };
  });
  return linesOf(spans);
}

test('a trace hides its breakpoints, and still gets the step that shares its rules', () => {
  const sound = wellWritten('classifier', 'anthropic', 1, { style: 'lines' });
  const [before, after] = [withFault(sound, 'a name in the rules'), sound].map((app) => run([app]));
  const { plan } = reportOn(traceOf(before));
  expect(plan.steps).toMatchObject([{ actions: ['move', 'mark'] }]);
  expect(Math.abs(plan.costAfter - after.cost)).toBeLessThan(before.cost * 0.05);
  expect(reportOn(traceOf(after))).toMatchObject({ health: 'healthy', plan: { steps: [] } });
});

test('a step that builds on a clock that only stood still is not tested either', async () => {
  const moving = withClock(1, { conversations: 4, turns: 4 });
  const system = moving.system.map((one) =>
    one.name === 'Current time' ? { ...one, text: () => 'Current time: 08:00.' } : one,
  );
  const paths = [moving, { ...moving, system }].map((app) => saved(traceOf(run([app]))));
  const { findings } = JSON.parse((await command(['compare', ...paths, '--json'])).output);
  expect(findings.map(({ status }) => status)).toEqual(['untested', 'untested']);
});
