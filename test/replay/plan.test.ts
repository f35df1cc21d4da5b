import { expect, test } from 'vitest';
import { run as command } from '../../src/cli/run';
import { copyOf } from '../redaction/support';
import { Chat, linesOf } from '../support/chat';
import { reportAt, reportOn, saved } from '../support/logs';
import { readingOf } from '../support/sessions';
import { run } from './support/application';
import { wellWritten, withFault } from './support/shapes';
import { judged } from './support/trial';

const appWith = (kind, faults, more = {}) =>
  faults.reduce(withFault, wellWritten(kind, more.api ?? 'anthropic', 1, { style: 'lines', ...more }));
const logOf = (app, options = {}) => linesOf(run([app], options).records);
const figuresOf = ({ plan }) => plan.steps.map(({ actions, costAfter }) => ({ actions, costAfter }));
const changesOf = ({ items }) => items.flatMap(({ step }) => step?.changes ?? []);

test.each([
  ['support bot', ['a name in the rules', 'quiet hours'], 'lines'],
  ['batch', ['the document before the instructions'], 'one-line'],
  ['long chat', ['a clock', 'a sliding window', 'changing tools'], 'chinese'],
])('a redacted copy of a %s gives the same plan', async (kind, faults, style) => {
  const path = saved(logOf(appWith(kind, faults, { style })));
  const figures = figuresOf(reportAt(path));
  expect(figures).not.toEqual([]);
  expect(figuresOf(reportAt((await copyOf(path)).out))).toEqual(figures);
});

test('an unpriced model gets its plan in tokens, and no dollars', async () => {
  const [priced, unpriced] = [undefined, 'claude-sonnet-9-house'].map((model) =>
    run([appWith('support bot', ['a name in the rules'], { model })]),
  );
  const [inDollars, inTokens] = [readingOf(priced.records), readingOf(unpriced.records)];
  expect(inTokens.plan.unit).toBe('tokens');
  expect(changesOf(inTokens)).toEqual(changesOf(inDollars));
  // The priced model costs $3 a million.
  expect((inTokens.items[0].saving * 3) / 1e6).toBeCloseTo(inDollars.items[0].saving, 3);
  const path = saved(linesOf(unpriced.records));
  expect(reportAt(path).plan).toMatchObject({ cost: null, costAfter: null, steps: [{ costAfter: null }] });
  expect((await command(['report', path])).output).toMatch(/uncached tokens/);
});

test('the order in which conversations arrive does not matter', () => {
  const app = appWith('bot with tenants', ['the tenant before the rules', 'a name in the rules'], { turns: 1 });
  const [forwards, backwards] = [false, true].map((isReversed) => readingOf(run([{ ...app, isReversed }]).records));
  expect(changesOf(forwards)).toMatchObject([{ move: 'kept', markShared: 'groups' }]);
  expect(changesOf(backwards)).toEqual(changesOf(forwards));
  expect(backwards.items[0].saving).toBeCloseTo(forwards.items[0].saving, 3);
});

test('a turn counter that reads what an earlier run wrote is not healthy, does not pass and is not fixed', async () => {
  const app = appWith('long chat', ['a turn counter'], { conversations: 1, turns: 5 });
  const [first, second] = [saved(logOf(app)), saved(logOf(app, { runs: 2 }))];
  expect(reportAt(second)).toMatchObject({ health: 'losing', totals: { breaks: 0 } });
  expect((await command(['check', second])).status).toBe(1);
  const { findings } = JSON.parse((await command(['compare', first, second, '--json'])).output);
  expect(findings.map(({ status }) => status)).toEqual(['remaining']);
});

const onOwnHosts = (app) =>
  linesOf(
    run([app]).records.map((record, index) => ({
      ...record,
      url: `https://gateway-${index}.example/v1/chat/completions`,
    })),
  );
const splitKeys = appWith('classifier', ['split cache keys'], { api: 'openai' });
test.each([
  ['move', logOf(appWith('support bot', ['a name in the rules'])), 1],
  ['mark', logOf(appWith('classifier', ['only the newest message marked'])), 1],
  ['route', logOf(splitKeys), 1],
  ['stagger', logOf(appWith('classifier', [], { together: 8, gap: 60, conversations: 8 })), 1],
  ['lifetime', logOf(appWith('support bot', ['quiet hours'])), 0],
  ['route', onOwnHosts({ ...splitKeys, turns: 1 }).replace(/"prompt_cache_key":"[^"]*",/g, ''), 0],
])('a step to %s is a loss, and check fails only if a test would show it (%#)', async (action, log, status) => {
  const report = reportOn(log);
  expect(report.plan.steps[0].actions).toContain(action);
  expect(report.health).toBe('losing');
  expect((await command(['check', saved(log)])).status).toBe(status);
});

test('a batch is never told to mark a reply that it does not have', () => {
  const { steps } = judged([appWith('classifier', [], { marksHistory: 'newest', questionTokens: 1500 })]);
  expect(steps.map(({ changes }) => changes)).toEqual([{ markHistory: 'none' }]);
});

test.each([
  ['support bot', ['a name in the rules']],
  ['bot with tenants', ['the tenant before the rules']],
  ['batch', ['the document before the instructions']],
  ['support bot', ['a clock', 'a profile in the rules', 'articles in the system prompt']],
])('what is wrong with the order in a %s takes one line', (kind, faults) => {
  const { summary } = judged([appWith(kind, faults)]).steps.find(({ changes }) => changes.move);
  expect(summary.length).toBeLessThanOrEqual(110);
});

function withNewSystemPrompt(length, rewrite) {
  const chat = new Chat({ length: 8000 });
  chat.ask(chat.system[1]).system = [chat.system[1].replaceAll('\n', ' ').slice(0, length)];
  for (let turn = 0; turn < 8; turn++) {
    if (turn === 4) chat.system = [rewrite(chat.system[0])];
    chat.ask().send(turn % 4 === 0 ? 'miss' : 'hit');
  }
  return readingOf(chat.records);
}

test('an edit in a system prompt of one line moves no more than its sentence', () => {
  const { items } = withNewSystemPrompt(8000, (text) => `${text.slice(0, 3000)} always ${text.slice(3000)}`);
  const [{ name }, ...others] = items[0].step.details.moved.texts;
  expect(others).toEqual([]);
  expect(name.follows).toBeDefined();
  expect(items[0].step.details.moved.count).toBe(1);
});

test('a short system prompt that is edited once is not advised to go into the messages', () => {
  const { items } = withNewSystemPrompt(400, (text) => `${text} Be brief.`);
  expect(items).toMatchObject([{ status: 'fix', step: undefined }]);
});
