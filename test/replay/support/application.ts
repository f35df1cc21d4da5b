// An application is plain data that says how it builds its requests, so that a test can change it as a developer would.
import { MockCache, tokensIn } from '../../support/mock-cache';
import { HOSTS } from './hosts';
import { diceFor, prose, SEPARATORS } from './writer';

const START = Date.UTC(2026, 5, 1, 8);
const SECOND = 1000;
const TIME_TO_ANSWER = 1.5 * SECOND;
const TIME_TO_FINISH = 3 * SECOND;

export const DEFAULTS = {
  name: 'app',
  /** One of `HOSTS`. */
  api: 'anthropic',
  model: undefined,
  style: 'lines',

  conversations: 12,
  tenants: 1,
  /** Seconds from one start to the next, and how many conversations start at each. */
  gap: 40,
  together: 1,
  /** One request goes ahead of 'all' that start with it, or of those of its 'tenant', or both in turn. */
  staggers: [],
  /** The last conversation comes first. */
  isReversed: false,
  turns: 3,
  /** Seconds between turns. */
  pause: 20,
  /** Tool calls in each turn. */
  rounds: 0,

  tools: 0,
  /** 'same', 'shuffled' on each turn, or a choice for each 'conversation' or 'turn'. */
  toolChoice: 'same',
  /** Lists of parts: see `part`. The `opening` is the first message. */
  system: [],
  opening: [],
  /** Parts at the start of whichever message is the first. */
  leading: [],
  /** Parts that go with the newest message. Only those that are `kept` stay in the history, and one that `followsMarks` gets no breakpoint. */
  attached: [],
  questionTokens: 40,
  replyTokens: 120,
  resultTokens: 400,
  /** At each turn the history is trimmed in these two ways, if it has grown to `trimsAt` times what that would leave. */
  keptTurns: Infinity,
  shortensOldResults: false,
  trimsAt: 1,

  marksTools: false,
  marksSystem: true,
  /** 'newest', 'before-last-block', 'last-reply', 'first' or 'none'. */
  marksHistory: 'newest',
  /** 'five-minutes', 'hour' or 'hour-for-shared'. */
  lifetime: 'five-minutes',
  /** What is different for the breakpoint in the history. */
  ofHistoryMark: {},
  /** Undefined, 'one', or one for each 'conversation'. */
  cacheKey: undefined,
};

/**
 * A piece of a prompt. It differs by `scope`: 'fixed', 'tenant', 'conversation', 'turn' or 'request'.
 * It may be `marked`, which ends a block, and may have its own `text(moment)`.
 */
export const part = (name, scope, tokens, more = {}) => ({ name, scope, tokens, ...more });

export const isShared = ({ scope }) => scope === 'fixed' || scope === 'tenant';

export function breakpointsIn({ system, opening, marksTools, marksSystem, marksHistory }) {
  const inParts = [...system.slice(0, marksSystem ? -1 : undefined), ...opening].filter(({ marked }) => marked);
  return inParts.length + marksTools + marksSystem + (marksHistory !== 'none');
}

export function textOf(app, { name, scope, tokens, text }, moment) {
  if (text) return text(moment);
  const { tenant, conversation, turn, round } = moment;
  const owner = {
    fixed: [],
    tenant: [tenant],
    conversation: [conversation],
    turn: [conversation, turn],
    request: [conversation, turn, round],
  }[scope];
  return prose(app.style, tokens, app.name, name, ...owner);
}

export function toolsOf(app, { conversation, turn }) {
  const all = Array.from({ length: app.tools }, (_, index) => ({
    name: `tool_${index}`,
    description: prose('one-line', 150, app.name, 'tool', index),
    input_schema: { type: 'object', properties: { id: { type: 'string' } } },
  }));
  if (app.toolChoice === 'same') return all;
  const dice = diceFor(app.name, 'tools', conversation, app.toolChoice === 'conversation' ? 0 : turn);
  return app.toolChoice === 'shuffled' ? dice.shuffled(all) : all.filter((_, index) => index === 2 || dice.chance(0.8));
}

function marked(app, block, endsSharedText) {
  const isLong = app.lifetime === 'hour' || (app.lifetime === 'hour-for-shared' && endsSharedText);
  return { ...block, cache_control: { type: 'ephemeral', ...(isLong && { ttl: '1h' }) } };
}

/** Parts run on in one block, up to a marked one. */
function blocksOf(app, parts, moment, { marksEnd = false, followsSharedText = true }) {
  const blocks = [];
  let text = '';
  for (const [index, each] of parts.entries()) {
    const isLast = index === parts.length - 1;
    text += textOf(app, each, moment) + SEPARATORS[app.style];
    if (!each.marked && !each.endsBlock && !isLast) continue;
    const block = { type: 'text', text };
    const endsSharedText = followsSharedText && parts.slice(0, index + 1).every(isShared);
    blocks.push(each.marked || (marksEnd && isLast) ? marked(app, block, endsSharedText) : block);
    text = '';
  }
  return blocks;
}

function withHistoryMark(app, messages, unmarkable) {
  const blocks = messages.flatMap(({ content }) => content).filter((block) => !unmarkable.includes(block));
  const target = {
    newest: blocks.at(-1),
    'before-last-block': blocks.at(-2),
    'last-reply': messages.findLast(({ role }) => role === 'assistant')?.content.at(-1),
    first: messages[0].content.findLast((block) => blocks.includes(block)),
  }[app.marksHistory];
  return messages.map(({ role, content }) => ({
    role,
    content: content.map((block) =>
      block === target && !block.cache_control ? marked({ ...app, ...app.ofHistoryMark }, block, false) : block,
    ),
  }));
}

const shortened = ({ role, content }) => ({
  role,
  content: content.map((block) => (block.type === 'tool_result' ? { ...block, content: '[cleared]' } : block)),
});

function* requestsOfConversation(app, conversation, start) {
  const dice = diceFor(app.name, 'conversation', conversation);
  const tenant = dice.between(1, app.tenants);
  const written = (tokens, ...names) => prose(app.style, tokens, app.name, conversation, ...names);
  const said = (tokens, ...names) => ({ type: 'text', text: written(tokens, ...names) });
  let [turns, time] = [[], start];

  for (let turn = 0; turn < app.turns; turn++) {
    const trimmed = turns
      .slice(Math.max(0, turns.length - app.keptTurns + 1))
      .map((messages) => (app.shortensOldResults && messages !== turns.at(-1) ? messages.map(shortened) : messages));
    if (app.trimsAt === 1 || tokensIn(turns) > app.trimsAt * tokensIn(trimmed)) turns = trimmed;
    const current = [];
    turns.push(current);

    for (let round = 0; round <= app.rounds; round++) {
      const moment = { tenant, conversation, turn, round, time };
      const id = `call_${conversation}_${turn}_${round}`;
      const attached = (parts) => parts.map((each) => ({ type: 'text', text: textOf(app, each, moment) }));
      let content;
      if (round > 0) {
        current.push({ role: 'assistant', content: [{ type: 'tool_use', id, name: 'tool_2', input: { id } }] });
        content = [{ type: 'tool_result', tool_use_id: id, content: written(app.resultTokens, id) }];
      } else if (turn === 0 && app.opening.length > 0)
        content = blocksOf(app, app.opening, moment, { followsSharedText: app.system.every(isShared) });
      else content = [said(app.questionTokens, 'question', turn)];
      const kept = app.attached.filter(
        ({ kept, scope, isRepeated }) => kept && (round === 0 || scope === 'request' || isRepeated),
      );
      current.push({ role: 'user', content: [...content, ...attached(kept)] });

      const last = attached(app.attached.filter(({ followsMarks }) => followsMarks));
      const passing = [...attached(app.attached.filter((each) => !each.kept && !each.followsMarks)), ...last];
      const messages = turns.flat();
      messages.push({ role: 'user', content: [...messages.pop().content, ...passing] });
      const [{ content: firstContent }] = messages;
      messages[0] = { role: 'user', content: [...attached(app.leading), ...firstContent] };
      const tools = toolsOf(app, moment);
      if (app.marksTools && tools.length > 0) tools.push(marked(app, tools.pop(), true));
      const system = blocksOf(app, app.system, moment, { marksEnd: app.marksSystem });
      yield { app, conversation, time, tools, system, messages: withHistoryMark(app, messages, last) };
      time += TIME_TO_FINISH + SECOND;
    }
    current.push({ role: 'assistant', content: [said(app.replyTokens, 'reply', turn)] });
    time += (app.pause * SECOND * dice.between(80, 120)) / 100;
  }
}

function requestsOf(app) {
  const aheadAt = new Map();
  return Array.from({ length: app.conversations }, (_, index) => {
    const [wave, place] = [Math.floor(index / app.together), index % app.together];
    const late = (app.gap * SECOND * diceFor(app.name, 'wave', wave).between(0, 20)) / 100;
    const due = START + wave * app.gap * SECOND + late + place * 10;
    const conversation = app.isReversed ? app.conversations - 1 - index : index;
    const tenant = diceFor(app.name, 'conversation', conversation).between(1, app.tenants);
    let start = due;
    for (const group of app.staggers.map((kind) => (kind === 'all' ? kind : tenant))) {
      const answered = (aheadAt.get(group) ?? -Infinity) + TIME_TO_ANSWER + 1;
      if (start < answered) start = answered;
      else aheadAt.set(group, start);
    }
    return [...requestsOfConversation(app, conversation, start)];
  }).flat();
}

/** Sends records to the hosts' caches, in order. Gives them with their responses, and the cost. */
export function sendAll(records, earlier = []) {
  let now = 0;
  const cache = new MockCache({ now: () => now, timeToAnswer: TIME_TO_ANSWER });
  const calls = [...earlier, ...records].map(({ timestamp, url, request }) => {
    now = Date.parse(timestamp);
    const { response, cost } = hostAt(url).send(cache, request);
    return { record: { timestamp, url, request, response }, cost };
  });
  const own = calls.slice(earlier.length);
  return { records: own.map(({ record }) => record), cost: own.reduce((sum, { cost }) => sum + cost, 0) / 1e6 };
}

export const hostAt = (url) => Object.values(HOSTS).find((host) => host.url === url);

/** Runs applications side by side. `sent` tells which of them made each record. `runs` > 1 logs only the last run. */
export function run(apps, { runs = 1 } = {}) {
  const sent = apps.flatMap(requestsOf).sort((a, b) => a.time - b.time);
  const length = sent.at(-1).time - START + 10 * SECOND;
  const all = Array.from({ length: runs }, (_, count) =>
    sent.map((each) => ({
      timestamp: new Date(Math.round(each.time + count * length)).toISOString(),
      url: HOSTS[each.app.api].url,
      request: HOSTS[each.app.api].bodyOf(each),
    })),
  );
  return { sent, ...sendAll(all.pop(), all.flat()) };
}
