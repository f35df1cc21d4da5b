import { breakpointsIn, isShared, textOf } from './application';

// Follows the advice of a step, sentence by sentence, as its reader would. It knows nothing of how the replay works.

const MAX_BREAKPOINTS = 4;
const MOMENT = { tenant: 1, conversation: 0, turn: 0, round: 0, time: 0 };

const changesWithin = ({ scope }) => scope === 'turn' || scope === 'request';
const isFixed = ({ scope }) => scope === 'fixed';
const first = (parts, goesFirst) => [...parts.filter(goesFirst), ...parts.filter((each) => !goesFirst(each))];

/** A breakpoint stays at the end of what is left of its block. */
function systemWithout(app, isTaken) {
  const system = [];
  for (const each of app.system) {
    const isWholeBlock = system.length === 0 || system.at(-1).marked;
    if (!isTaken(each)) system.push(each);
    else if (each.marked && !isWholeBlock) system.push({ ...system.pop(), marked: true });
  }
  return system;
}

function takenOut(app, how) {
  const taken = app.system.filter(changesWithin).map((each) => ({ ...each, ...how }));
  return { system: systemWithout(app, changesWithin), attached: [...app.attached, ...taken] };
}

const isOwnForGood = (each) => !isFixed(each) && !changesWithin(each);
const intoMessage = (app, field) => ({
  system: systemWithout(app, isOwnForGood),
  [field]: [
    ...app[field],
    ...first(app.system.filter(isOwnForGood), isShared).map((each) => ({ ...each, marked: false })),
  ],
});

/** The part that ends with these quoted words. With none, the last that some conversations share. */
function partEndingWith(app, segment, words) {
  if (words === undefined) return app[segment].findLastIndex(isShared);
  const index = app[segment].findLastIndex((each) => isFixed(each) && textOf(app, each, MOMENT).endsWith(words));
  if (index < 0) throw new Error(`No part of the ${segment} ends with: ${words}`);
  return index;
}

function withMark(app, segment, index, marked) {
  const parts = app[segment].map((each, at) => (at === index ? { ...each, marked, endsBlock: true } : each));
  return { [segment]: parts, ...(segment === 'system' && index === parts.length - 1 && { marksSystem: marked }) };
}

const markAfter = (segment, marked) => (app, words) =>
  withMark(app, segment, partEndingWith(app, segment, words), marked);
const markSystemEnd = (marked) => (app) => withMark(app, 'system', app.system.length - 1, marked);

const historyMarked = (place) => (app, marker) => ({
  marksHistory: place,
  ofHistoryMark: { lifetime: marker.includes('1h') ? 'hour' : 'five-minutes' },
});

function withoutEdits({ attached }) {
  const isDropped = ({ kept, followsMarks }) => !kept && !followsMarks;
  if (!attached.some(isDropped)) return { shortensOldResults: false };
  return { attached: attached.map((each) => (isDropped(each) ? { ...each, kept: true, isRepeated: true } : each)) };
}

const SENTENCES = [
  [/Move .*? to the end of the system prompt/, (app) => ({ system: first(first(app.system, isShared), isFixed) })],
  [/into the first user message, after the text that all calls share/, (app) => intoMessage(app, 'opening')],
  [/to the start of the first user message/, (app) => intoMessage(app, 'leading')],
  [/In the first user message, move/, (app) => ({ opening: first(app.opening, isFixed) })],
  [/Add it to the end of the newest user message, and leave it there/, (app) => takenOut(app, { kept: true })],
  [/at the very end of each request/, (app) => takenOut(app, { followsMarks: true })],
  [/Always send all tools|Sort the tools/, () => ({ toolChoice: 'same' })],
  [/Replay earlier/, withoutEdits],
  [/let it grow to twice the size|would halve the length of the messages/, () => ({ trimsAt: 2 })],
  [/Take the breakpoint off the last tool/, () => ({ marksTools: false })],
  [/Take the breakpoint off the last block of the system prompt/, markSystemEnd(false)],
  [/Take the breakpoint off the block of the system prompt that ends with `… (.*?)`/, markAfter('system', false)],
  [
    /Take the breakpoint off the (?:last message block|message block that ends with `… (.*?)`)/,
    markAfter('opening', false),
  ],
  [/Mark the last tool/, () => ({ marksTools: true })],
  [/Mark the last block of the system prompt/, markSystemEnd(true)],
  [/Mark the block of the system prompt that ends with `… (.*?)`/, markAfter('system', true)],
  [/Mark the (?:last message block|message block that ends with `… (.*?)`)/, markAfter('opening', true)],
  [/Split the system prompt into separate text blocks after (?:`… (.*?)`)?/, markAfter('system', true)],
  [/Split the first user message into separate text blocks after (?:`… (.*?)`)?/, markAfter('opening', true)],
  [/put (`[^`]*`) on the (?:last block of the newest message|block just before the text)/, historyMarked('newest')],
  [/put (`[^`]*`) on the last assistant message/, historyMarked('last-reply')],
  [/put (`[^`]*`) on the second-to-last block/, historyMarked('before-last-block')],
  [/Take the breakpoint off the newest message/, () => ({ marksHistory: 'none' })],
  [/with no longer lifetime/, () => ({ lifetime: 'five-minutes', ofHistoryMark: {} })],
  [/Write every breakpoint as `[^`]*"1h"/, () => ({ lifetime: 'hour', ofHistoryMark: {} })],
  [/"1h"}`, and leave the others/, () => ({ lifetime: 'hour-for-shared' })],
  [/Send one request first/, () => ({ staggers: ['all'] })],
  [/In each group of requests/, () => ({ staggers: ['tenant'] })],
  [/send one of each group/, () => ({ staggers: ['all', 'tenant'] })],
  [/the same `prompt_cache_key`/, () => ({ cacheKey: 'one' })],
  [
    /Write about ([\d,]+) more tokens/,
    (app, figure) => {
      const segment = app.opening.some(isFixed) ? 'opening' : 'system';
      const more = { name: 'more examples', scope: 'fixed', tokens: Number(figure.replace(',', '')) };
      return { [segment]: app[segment].toSpliced(app[segment].findLastIndex(isFixed), 0, more) };
    },
  ],
];

export function following({ advice }, app) {
  const instructions = SENTENCES.flatMap(([words, change]) =>
    [...advice.matchAll(new RegExp(words, 'g'))].map((match) => ({ match, change })),
  ).sort((a, b) => a.match.index - b.match.index);
  if (instructions.length === 0) throw new Error(`This cannot be followed: ${advice}`);
  const changed = instructions.reduce((sofar, { match, change }) => ({ ...sofar, ...change(sofar, match[1]) }), app);
  if (breakpointsIn(changed) > MAX_BREAKPOINTS)
    throw new Error(`The provider would refuse so many breakpoints: ${advice}`);
  return changed;
}
