import { expect, test } from 'vitest';
import { run as command } from '../../src/cli/run';
import { linesOf } from '../support/chat';
import { saved } from '../support/logs';
import { part, run } from './support/application';
import { wellWritten, withFault } from './support/shapes';

const BOT = wellWritten('support bot', 'anthropic', 1, { style: 'lines' });
const withLine = (index, scope, text, more = {}) => ({
  ...BOT,
  system: BOT.system.toSpliced(index, 0, part('line', scope, 10, { text })),
  ...more,
});

async function comparisonOf(...apps) {
  const paths = apps.map((app) => saved(linesOf(run([app]).records)));
  const { findings } = JSON.parse((await command(['compare', ...paths, '--json'])).output);
  return { statuses: findings.map(({ status }) => status), text: (await command(['compare', ...paths])).output };
}

const naming = (index, label) =>
  withLine(index, 'conversation', ({ conversation }) => `${label} guest ${conversation}.`);
test.each([
  ['taken out', BOT, 'fixed'],
  ['moved within the prefix', naming(2, 'You are talking to'), 'remaining'],
  ['renamed', naming(1, 'The customer is'), 'remaining'],
])('a name that is %s', async (_, after, status) => {
  expect((await comparisonOf(naming(1, 'You are talking to'), after)).statuses).toEqual([status]);
});

test('a clock that had no time to change is untested', async () => {
  const clock = ({ time }) => `The time now: ${new Date(time).toISOString().slice(0, 16)}`;
  const [slow, fast] = [70, 1].map((pause) => withLine(1, 'request', clock, { conversations: 1, turns: 3, pause }));
  expect((await comparisonOf(slow, fast)).statuses).toEqual(['untested']);
});

test('logs of different agents are said to be that, and fix nothing', async () => {
  const { statuses, text } = await comparisonOf(naming(1, 'You are talking to'), wellWritten('agent', 'anthropic', 1));
  expect(statuses).toEqual(['untested']);
  expect(text).toMatch(/different agents/);
});

const compared = async (...runs) =>
  JSON.parse((await command(['compare', ...runs.map(({ records }) => saved(linesOf(records))), '--json'])).output);
const NAMING = naming(1, 'You are talking to');

test('a name is not tested by a run in which every guest has the same', async () => {
  const oneGuest = withLine(1, 'conversation', () => 'You are talking to guest 0.');
  expect((await comparisonOf(NAMING, oneGuest)).statuses).toEqual(['untested']);
});

test('a name that went behind the shared text is fixed', async () => {
  const system = [...BOT.system.with(-1, { ...BOT.system.at(-1), marked: true }), NAMING.system[1]];
  expect((await comparisonOf(NAMING, { ...BOT, system })).statuses).toEqual(['fixed']);
});

test.each(['anthropic', 'openai'])('an unchanged program costs the same in a warm cache of %s', async (api) => {
  const app = { ...NAMING, api, conversations: 3, gap: 10, pause: 5 };
  const { saved, before, after, notices } = await compared(run([app]), run([app], { runs: 2 }));
  expect(after.cost).toBeLessThan(before.cost * 0.6);
  expect([before.warm, after.warm, Math.abs(saved.share) < 0.01]).toEqual([false, true, true]);
  expect(notices[0]).toMatch(/second run read what earlier calls/);
});

test('a step has its promise beside what its own application achieved', async () => {
  const other = withFault(wellWritten('agent', 'anthropic', 2), 'changing tools');
  const { findings } = await compared(run([NAMING, other]), run([BOT, other]));
  const [before, after] = [run([NAMING]), run([BOT])];
  const fixed = findings.filter(({ status }) => status === 'fixed');
  expect(fixed).toHaveLength(1);
  expect(fixed[0].achieved).toBeCloseTo((before.cost - after.cost) / before.records.length, 6);
  expect(fixed[0].promised / fixed[0].achieved).toBeCloseTo(1, 0);
  expect(findings[0]).toMatchObject({ status: 'remaining', achieved: expect.closeTo(0, 6) });
});

test('an application that the second run lacks is not fixed', async () => {
  const other = wellWritten('agent', 'anthropic', 2);
  const { findings } = await compared(run([NAMING, other]), run([other]));
  expect(findings).toMatchObject([{ status: 'untested', whyUntested: expect.stringMatching(/no calls of this/) }]);
});

test('more calls of a cheap application are no saving, and nor is output that was not logged', async () => {
  const cheap = wellWritten('classifier', 'anthropic', 3, { conversations: 100, gap: 2 });
  const agent = wellWritten('agent', 'anthropic', 2);
  const mixed = await compared(run([agent, cheap]), run([agent, { ...cheap, conversations: 300 }]));
  expect(mixed.after.cost / mixed.after.requests).toBeLessThan((0.9 * mixed.before.cost) / mixed.before.requests);
  expect(Math.abs(mixed.saved.share)).toBeLessThan(0.05);

  const silent = run([BOT]);
  for (const { response } of silent.records) delete response.usage.output_tokens;
  expect((await compared(run([BOT]), silent)).saved.share).toBeCloseTo(0, 6);
});
