// Runs an application against a simulated cache, follows each step of its plan, and runs it again.
import { describe, expect, test } from 'vitest';
import { run } from './support/application';
import { anyApplication, FAULTS, canHave, KINDS, wellWritten, withFault } from './support/shapes';
import { judged, trialOf } from './support/trial';

const APIS = ['anthropic', 'openai'];
/** As a share of the first bill. */
const MAX_ERROR = 0.1;
/** To try more applications: PLAN_SEEDS=1000 npm test promises */
const SEEDS = [...Array(Number(process.env.PLAN_SEEDS ?? 30)).keys()];

/** An empty plan is a promise too: that there is nothing to fix. */
function expectPromisesKept(apps) {
  const trial = trialOf(apps);
  for (const { advice, cost, costBefore, error } of trial.steps) {
    expect(cost, advice).toBeLessThan(costBefore);
    expect(Math.abs(error), advice).toBeLessThanOrEqual(MAX_ERROR);
  }
  expect(trial.after).toMatchObject({ health: 'healthy', steps: [] });
  return trial;
}

/** A fault gets a step. Otherwise its price is accepted with a reason, or it costs next to nothing. */
function expectFaultAnswered(app, sound) {
  const { before, steps } = expectPromisesKept([app]);
  const isAccepted = before.reading.items.some(({ status }) => status === 'accepted');

  // A log of less than an hour cannot show that the hour is not needed.
  const mayNeedItsHour = app.lifetime === 'hour' && app.conversations * app.gap < 3600;
  const isHarmless = before.cost < (1 + MAX_ERROR) * run([sound]).cost;
  expect([steps.length > 0, isAccepted, isHarmless, addsContent(app, sound), mayNeedItsHour]).toContain(true);
}

/** Some faults also send more text, which has its price wherever it stands. */
const addsContent = (app, sound) => app.attached.length > sound.attached.length || app.tools > sound.tools;

describe.each(APIS)('on the cache of %s', (api) => {
  test.each(Object.keys(KINDS))('a well-written %s gets no step', (kind) => {
    expect(judged([wellWritten(kind, api, 1)])).toMatchObject({ steps: [], health: 'healthy' });
  });

  const applicationsFor = (fault) =>
    Object.keys(KINDS)
      .map((kind) => wellWritten(kind, api, 2))
      .filter((app) => canHave(app, fault));
  test.each(Object.keys(FAULTS).filter((fault) => applicationsFor(fault).length > 0))(
    'the plan for %s holds',
    (fault) => {
      const [sound] = applicationsFor(fault);
      expectFaultAnswered(withFault(sound, fault), sound);
    },
  );
});

test.each([
  ['anthropic', 'support bot', ['a name in the rules'], ['move'], 0.5],
  ['openai', 'support bot', ['a name in the rules'], ['move'], 0.2],
  ['anthropic', 'bot with tenants', ['the tenant before the rules'], ['move'], 0.1, { tenants: 6 }],
  ['anthropic', 'classifier', ['a fan-out'], ['stagger'], 0.3],
  ['anthropic', 'support bot', ['quiet hours'], ['lifetime'], 0.3],
  ['anthropic', 'support bot', ['a needless hour'], ['lifetime'], 0.1, { conversations: 24, gap: 200 }],
  ['anthropic', 'batch', ['the document before the instructions'], ['move', 'markShared'], 0.3],
  ['openai', 'batch', ['the document before the instructions'], ['move'], 0.2],
  ['anthropic', 'long chat', ['a clock', 'a sliding window', 'changing tools'], ['move', 'tools', 'trims'], 0.5],
  ['openai', 'long chat', ['a clock', 'a sliding window', 'changing tools'], ['move', 'tools', 'trims'], 0.4],
  ['anthropic', 'long chat', ['a turn counter'], ['move'], 0.5],
  ['openai', 'classifier', ['split cache keys'], ['cacheKey'], 0.4],
])(
  'on %s, the plan for a %s with %j finds the saving, and leaves nothing to do',
  (api, kind, faults, changes, share, more = {}) => {
    const { before, steps, after } = expectPromisesKept([faults.reduce(withFault, wellWritten(kind, api, 3, more))]);
    expect(steps.flatMap((step) => Object.keys(step.changes))).toEqual(expect.arrayContaining(changes));
    expect(1 - after.cost / before.cost).toBeGreaterThan(share);
    expect(after.steps).toEqual([]);
  },
);

test('a program that has taken the advice to trim rarely is not given it again', () => {
  const app = withFault(wellWritten('long chat', 'openai', 3), 'a sliding window');
  const { reading } = trialOf([app]).after;
  expect(reading.items).toMatchObject([{ status: 'accepted', reason: 'rare-trims' }]);
});

test.each(SEEDS)('the plan for application %i, with up to three faults, holds', (seed) => {
  const { app, sound } = anyApplication(seed);
  expectFaultAnswered(app, sound);
});

test.each(SEEDS.slice(0, SEEDS.length / 5))('the plan for pair %i of applications in one log holds', (seed) => {
  expectPromisesKept([anyApplication(100_000 + seed).app, anyApplication(200_000 + seed).app]);
});

test('a well-written application gets no step from sharing a log with a faulty one', () => {
  const faulty = withFault(wellWritten('support bot', 'anthropic', 4), 'a name in the rules');
  const { steps } = expectPromisesKept([faulty, wellWritten('classifier', 'anthropic', 4)]);
  expect(new Set(steps.flatMap(({ about }) => [...about]))).toEqual(new Set([faulty.name]));
});

test('applications that need the same kind of change in different places each get their own step', () => {
  const { steps } = expectPromisesKept([
    ['a profile in the rules', 'only the newest message marked'].reduce(
      withFault,
      wellWritten('bot with tenants', 'anthropic', 100_388),
    ),
    withFault(wellWritten('batch', 'anthropic', 200_388), 'the document before the instructions'),
  ]);
  expect(steps.filter(({ changes }) => changes.move).map(({ about }) => about.size)).toEqual([1, 1]);
});

test('a log that is too large to search whole, and so busy that turns lie far apart, gets a plan that holds', () => {
  const app = wellWritten('support bot', 'anthropic', 1, {
    turns: 3,
    conversations: 340,
    gap: 0.05,
    questionTokens: 1200,
  });
  const { steps } = expectPromisesKept([{ ...app, marksHistory: 'none' }]);
  expect(steps.map(({ changes }) => changes.markHistory)).toContain('newest');
});

test.each([
  [
    'articles that an automatic cache often reads are left in place',
    'support bot',
    'openai',
    3125,
    ['a fan-out', 'articles in the system prompt', 'split cache keys'],
  ],
  [
    'English tools before Chinese text are no miss by the provider',
    'long chat',
    'anthropic',
    3890,
    ['a breakpoint under the minimum', 'changing tools'],
  ],
  [
    'only one request of a burst is sent ahead',
    'bot with tenants',
    'anthropic',
    199,
    ['a fan-out', 'changing tools', 'quiet hours'],
  ],
  [
    'a prompt of one line is taken by sentences',
    'batch',
    'openai',
    174,
    ['quiet hours', 'the document before the instructions', 'split cache keys'],
  ],
])('%s', (_, kind, api, seed, faults) => {
  expect(expectPromisesKept([faults.reduce(withFault, wellWritten(kind, api, seed))]).steps).not.toEqual([]);
});

test.each([
  ['a move leaves a breakpoint at the end of its block', 'support bot that knows its user', ['a clock']],
  ['retrieved articles are no text to put first', 'bot with tenants', ['articles that are not kept']],
  ['an article that stays for two turns still changes', 'bot with tenants', ['articles in the system prompt']],
  ['a rare trim does not undo an edit', 'long chat', ['a sliding window', 'articles that are not kept']],
  [
    'a lifetime is set after the text has moved',
    'support bot',
    ['a turn counter', 'a stalled breakpoint', 'quiet hours'],
  ],
  ['a block’s index counts the split before it', 'bot with tenants', ['no breakpoints']],
  ['text goes from the system prompt behind shared instructions', 'batch', ['a job number before the instructions']],
])('%s', (_, kind, faults) => {
  for (const seed of [5, 6]) {
    const { steps } = expectPromisesKept([faults.reduce(withFault, wellWritten(kind, 'anthropic', seed))]);
    expect(steps).not.toEqual([]);
  }
});
