import { expect, test } from 'vitest';
import { patternOf } from '../../src/analysis/findings/patterns';
import { patternWords } from '../../src/present/words/patterns';
import { Agent, ALL } from '../support/apis';
import { readingOf } from '../support/sessions';

const patternsIn = (records) => readingOf(records).items.flatMap(({ story }) => (story.break ? [story.pattern] : []));
const repeated = (agent, times, step) => [...Array(times).keys()].reduce(step, agent).records;
const missing = (agent, times = 3) => repeated(agent, times, (one) => one.callTool().send(ALL));

/** Two conversations that take turns. Each misses after its first two requests. */
function takingTurns(fields) {
  const agents = [0, 1].map((index) =>
    new Agent('Chat', fields).change((one) => (one.system = `Desk ${index}.\n${one.system}`)),
  );
  const { records } = agents[0];
  for (const [index, agent] of agents.entries())
    Object.assign(agent, { records }).ask(`Is pier ${index} open?`).send().callTool().send();
  for (const agent of [...agents, ...agents]) agent.callTool().send(ALL);
  return records;
}

function addingSystemMessages() {
  const agent = Agent.warm('Chat');
  for (let turn = 0; turn < 2; turn++) agent.ask(`Reminder ${turn}`).send(ALL).callTool().send();
  for (const { request } of agent.records)
    for (const message of request.messages) if (String(message.content).startsWith('Reminder')) message.role = 'system';
  return agent.records;
}

test.each([
  ['system-message', addingSystemMessages()],
  ['crowded-server', takingTurns({ url: 'http://localhost:8080/v1/chat/completions' })],
  ['crowded-key', takingTurns({ prompt_cache_key: 'ferry' })],
  ['pinned', repeated(Agent.warm('Chat'), 3, (agent) => agent.callTool().send(agent.cached - 2048))],
  ['best-effort', missing(Agent.warm('Gemini'))],
])('misses show the pattern %s', (kind, records) => {
  expect(patternsIn(records)).toMatchObject([{ kind }]);
});

test.each([
  ['one miss', missing(Agent.warm('Gemini'), 1)],
  ['misses of a conversation that has its key to itself', missing(Agent.warm('Chat', { prompt_cache_key: 'ferry' }))],
  ['misses of conversations that share no key or server', takingTurns({})],
])('there is no pattern in %s', (_, records) => {
  expect(patternsIn(records)).toEqual([undefined]);
});

const AZURE = 'https://ferry.openai.azure.com/openai/v1/chat/completions';
const pinned = (agent, tokens = 2048) => repeated(agent, 3, (one) => one.callTool().send(one.cached - tokens));
const MARKER = { cache_control: { type: 'ephemeral' } };

function markingEach(records, mark) {
  for (const { request } of records) mark(request.messages);
  return records;
}

/** Claude behind a gateway, whose usage never goes past `tokens`. */
function ignoringMarkers(tokens, role, url = 'http://localhost:4000/v1/chat/completions') {
  const records = missing(
    Agent.warm('Chat', { model: 'claude-sonnet-4-5', url }).change((one) => one.callTool(one.prose.table(40_000))),
  );
  for (const { response } of records)
    response.usage.prompt_tokens_details = { cached_tokens: tokens, cache_write_tokens: 0 };
  return markingEach(records, (messages) => messages.push({ role, content: 'Be brief.', ...MARKER })).slice(2);
}

const visitors = (fields = {}) =>
  [0, 1, 2].flatMap(
    (index) => new Agent('Chat', { url: AZURE, user: `v${index}`, ...fields }).ask(`Pier ${index}?`).send().records,
  );

/** Takes each request after the first for a miss, if it left much unread. */
function remedyIn(records) {
  const { requests } = readingOf(records);
  const misses = requests.slice(1).filter(({ usage }) => !usage || usage.input > usage.cacheRead / 4);
  const pattern = patternOf(misses, requests);
  return pattern && { ...pattern, ...patternWords(pattern) };
}

test.each([
  ['ask-retention', '`"prompt_cache_retention": "24h"`', false, missing(Agent.warm('Chat', { url: AZURE }))],
  [
    'add-markers',
    '`"prompt_cache_breakpoint": {"mode": "explicit"}`',
    false,
    pinned(Agent.warm('Chat', { model: 'gpt-5.6' })),
  ],
  [
    'remove-markers',
    'Remove `cache_control`',
    true,
    markingEach(pinned(Agent.warm('Chat', { model: 'gemini/gemini-3-pro' })), ([system]) =>
      Object.assign(system, MARKER),
    ),
  ],
  ['one-cache-key', '`prompt_cache_key`', true, visitors()],
  [
    'other-api',
    'Anthropic Messages API',
    true,
    missing(Agent.warm('Chat', { model: 'claude-sonnet-4-5', url: 'https://api.anthropic.com/v1/chat/completions' })),
  ],
  ['pass-markers-on', 'last user message', false, ignoringMarkers(3000, 'system')],
  ['pass-markers-on', 'pass that field on', false, ignoringMarkers(0, 'user')],
])('the host’s remedy is %s: %s', (kind, words, isInRequests, records) => {
  expect(remedyIn(records)).toMatchObject({ kind, isInRequests, advice: expect.stringContaining(words) });
});

test.each([
  ['a retention that is asked for', missing(Agent.warm('Chat', { url: AZURE, prompt_cache_retention: '24h' }))],
  ['a cache key that is sent', visitors({ prompt_cache_key: 'ferry', prompt_cache_retention: '24h' })],
  [
    'markers that are set',
    markingEach(missing(Agent.warm('Chat', { model: 'gpt-5.6' })), ([system]) => Object.assign(system, MARKER)),
  ],
  [
    'Gemini’s stored cache for another host',
    missing(Agent.warm('Responses', { model: 'grok-4', url: 'https://api.x.ai/v1/responses' })),
  ],
])('the remedy is never %s', (_, records) => {
  expect(remedyIn(records)).toBeUndefined();
});
