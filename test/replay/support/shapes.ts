// Kinds of application, written well, and the faults that developers put into them.
import { breakpointsIn, DEFAULTS, part } from './application';
import { HOSTS } from './hosts';
import { diceFor, prose } from './writer';

const rules = (dice) => [
  part('role', 'fixed', dice.between(10, 40)),
  part('rules', 'fixed', dice.between(1300, 2500)),
  part('examples', 'fixed', dice.between(600, 2000)),
];
const endMarked = (parts) => [...parts.slice(0, -1), { ...parts.at(-1), marked: true }];

export const KINDS = {
  'support bot': (dice) => ({ system: rules(dice), conversations: dice.between(8, 16), turns: dice.between(2, 4) }),
  'support bot that knows its user': (dice) => ({
    ...KINDS['support bot'](dice),
    system: [...endMarked(rules(dice)), part('profile', 'conversation', dice.between(30, 300))],
  }),
  'bot with tenants': (dice) => ({
    system: [...endMarked(rules(dice)), part('brand', 'tenant', dice.between(300, 1500))],
    tenants: dice.between(2, 4),
    conversations: dice.between(14, 20),
    gap: 15,
    turns: 2,
  }),
  'long chat': (dice) => ({
    system: rules(dice),
    conversations: dice.between(1, 2),
    turns: dice.between(14, 22),
    questionTokens: dice.between(40, 200),
    replyTokens: dice.between(150, 500),
  }),
  agent: (dice) => ({
    system: rules(dice),
    tools: dice.between(5, 12),
    conversations: dice.between(1, 3),
    turns: dice.between(3, 4),
    rounds: dice.between(2, 4),
    resultTokens: dice.between(200, 900),
  }),
  batch: (dice) => ({
    system: [part('role', 'fixed', 20)],
    opening: [
      part('instructions', 'fixed', dice.between(1300, 3000), { marked: true }),
      part('document', 'conversation', dice.between(300, 2000)),
    ],
    conversations: dice.between(15, 30),
    turns: 1,
    gap: 5,
    marksSystem: false,
    marksHistory: 'none',
  }),
  classifier: (dice) => ({
    system: rules(dice),
    conversations: dice.between(15, 30),
    questionTokens: dice.between(30, 600),
    turns: 1,
    gap: 8,
    marksHistory: 'none',
  }),
};

const insertAt = (parts, index, added) => [...parts.slice(0, index), added, ...parts.slice(index)];
const inSystem = (app, dice, added) => ({ system: insertAt(app.system, dice.between(0, 2), added) });
const labelled = (name, scope, value) => part(name, scope, 10, { text: (moment) => `${name}: ${value(moment)}.` });
const unmarked = (parts) => parts.map((each) => ({ ...each, marked: false }));

/** Three of a dozen articles, so the same ones come up in other conversations. */
function articles(app, dice, more) {
  const tokens = dice.between(100, 400);
  const text = ({ conversation, turn }) =>
    diceFor(app.name, 'search', conversation, turn)
      .shuffled([...Array(12).keys()])
      .slice(0, 3)
      .map((article) => prose(app.style, tokens, app.name, 'article', article))
      .join('\n');
  return part('articles', 'turn', 3 * tokens, { text, ...more });
}

const hasRules = (app) => app.system.length > 1;
const talks = (app) => app.turns > 1;
const isMany = (app) => app.conversations >= 8;
const hasMarks = (app) => HOSTS[app.api].hasMarks;

/** For each fault: the applications that can have it, and what it changes in one. */
export const FAULTS = {
  'a name in the rules': [
    (app) => hasRules(app) && isMany(app),
    (app, dice) =>
      inSystem(
        app,
        dice,
        labelled('You are talking to', 'conversation', ({ conversation }) => prose(app.style, 1, conversation)),
      ),
  ],
  'a profile in the rules': [
    (app) => hasRules(app) && isMany(app),
    (app, dice) => inSystem(app, dice, part('account', 'conversation', dice.between(50, 600))),
  ],
  'the tenant before the rules': [
    (app) => app.tenants > 1,
    (app) => ({ system: unmarked([app.system.at(-1), ...app.system.slice(0, -1)]) }),
  ],
  'a clock': [
    hasRules,
    (app, dice) =>
      inSystem(
        app,
        dice,
        labelled('Current time', 'request', ({ time }) => new Date(time).toISOString()),
      ),
  ],
  'a turn counter': [
    (app) => hasRules(app) && talks(app),
    (app, dice) =>
      inSystem(
        app,
        dice,
        labelled('Turn', 'turn', ({ turn }) => turn + 1),
      ),
  ],
  'articles in the system prompt': [
    hasRules,
    (app, dice) => ({ system: insertAt(app.system, dice.pick([1, app.system.length]), articles(app, dice)) }),
  ],
  'articles that are not kept': [talks, (app, dice) => ({ attached: [articles(app, dice, { kept: false })] })],
  'the document before the instructions': [
    (app) => app.opening.length > 0,
    (app, dice) => ({ opening: unmarked(app.opening.toReversed()), marksHistory: dice.pick(['none', 'newest']) }),
  ],
  'a job number before the instructions': [
    (app) => app.opening.length > 0,
    (app, dice) =>
      inSystem(
        app,
        dice,
        labelled('Job', 'conversation', ({ conversation }) => 7000 + conversation),
      ),
  ],
  'a fan-out': [isMany, (app, dice) => ({ together: dice.between(5, 8), gap: dice.pick([60, 2400]) })],
  'quiet hours': [isMany, (app, dice) => ({ gap: dice.between(500, 1200) })],
  'slow users': [talks, (app, dice) => ({ pause: dice.between(420, 900) })],
  'a sliding window': [(app) => app.turns > 10, (app, dice) => ({ keptTurns: dice.between(3, 6) })],
  'changing tools': [
    hasRules,
    (app, dice) => ({ tools: app.tools || 6, toolChoice: dice.pick(['shuffled', 'turn', 'conversation']) }),
  ],
  'an edited history': [(app) => app.rounds > 0, () => ({ shortensOldResults: true })],
  'no breakpoints': [
    hasMarks,
    (app) => ({
      system: unmarked(app.system),
      opening: unmarked(app.opening),
      marksSystem: false,
      marksHistory: 'none',
    }),
  ],
  'only the newest message marked': [
    hasMarks,
    (app) => ({
      system: unmarked(app.system),
      opening: unmarked(app.opening),
      marksSystem: false,
      marksHistory: 'newest',
    }),
  ],
  'a stalled breakpoint': [
    (app) => hasMarks(app) && talks(app),
    (app, dice) => ({ marksHistory: dice.pick(['first', 'none']) }),
  ],
  'a breakpoint under the minimum': [
    (app) => hasMarks(app) && hasRules(app) && app.tools === 0,
    ({ system: [first, ...rest] }) => ({
      system: [{ ...first, marked: true }, ...unmarked(rest)],
      marksSystem: false,
      marksHistory: 'none',
    }),
  ],
  'a needless hour': [hasMarks, () => ({ lifetime: 'hour' })],
  'split cache keys': [(app) => HOSTS[app.api].hasKeys && isMany(app), () => ({ cacheKey: 'conversation' })],
};

export function wellWritten(kind, api, seed, more = {}) {
  const dice = diceFor(kind, api, seed);
  const style = dice.pick(['lines', 'lines', 'lines', 'one-line', 'chinese']);
  return { ...DEFAULTS, name: `${kind} ${seed}`, api, style, ...KINDS[kind](dice), ...more };
}

export const canHave = (app, fault) => FAULTS[fault][0](app);
export function withFault(app, fault) {
  const faulty = { ...app, ...FAULTS[fault][1](app, diceFor(app.name, fault)) };
  // A lifetime is set on a breakpoint, so a program that has none has chosen none.
  return breakpointsIn(faulty) > 0 ? faulty : { ...faulty, lifetime: DEFAULTS.lifetime };
}

/** An application of any kind, with up to three faults. `sound` is the same without them. */
export function anyApplication(seed, apis = ['anthropic', 'anthropic', 'openai']) {
  const dice = diceFor('any', seed);
  const sound = wellWritten(dice.pick(Object.keys(KINDS)), dice.pick(apis), seed);
  const faults = dice
    .shuffled(Object.keys(FAULTS).filter((fault) => canHave(sound, fault)))
    .slice(0, dice.between(1, 3));
  return { sound, faults, app: faults.reduce(withFault, sound) };
}
