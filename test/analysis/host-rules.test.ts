import { expect, test } from 'vitest';
import { Agent, nextId } from '../support/apis';
import { readingOf } from '../support/sessions';

/** Without usage, so that the rules alone decide. */
const requestsOf = ({ records }) => readingOf(records.map((record) => ({ ...record, response: undefined }))).requests;

const addTool = (agent) => agent.tools.push('harbour');

test.each([
  ['Chat', 'gpt-5.5', ['system', 'tools']],
  ['Chat', 'gpt-5.6', ['tools', 'system']],
  ['Responses', 'gpt-5.5', ['tools', 'system']],
])('in %s, %s finds the changes in the order %j', (api, model, segments) => {
  const { divergences } = requestsOf(Agent.warm(api, { model }).change(nextId).change(addTool).ask().send())[2].break;
  expect(divergences.map(({ segment }) => segment)).toEqual(segments);
});

test('where the system prompt comes first, a new tool leaves it readable', () => {
  const readIn = (api) => requestsOf(Agent.warm(api).change(addTool).ask().send())[2].usage.cacheRead;
  expect(readIn('Chat')).toBeGreaterThan(5000);
  expect(readIn('Responses')).toBe(0);
});

test('Nova caches no more than 20,000 tokens, and so cannot lose more', () => {
  const agent = new Agent('Converse', { url: '/model/us.amazon.nova-pro-v1:0/converse' });
  agent.ask().callTool(agent.prose.table(150_000)).send().callTool().send().change(nextId).callTool().send();
  const [first, second, third] = requestsOf(agent);
  expect([first.usage.cacheWrite, second.usage.cacheRead, second.usage.cacheWrite]).toEqual([20_000, 20_000, 0]);
  expect([second.verdict, third.break.lostTokens]).toEqual(['hit', 20_000]);
});

test('Anthropic’s Chat Completions caches nothing, even with a marker', () => {
  const url = 'https://api.anthropic.com/v1/chat/completions';
  const agent = Agent.warm('Chat', { url, model: 'claude-sonnet-4-5', cache_control: { type: 'ephemeral' } });
  expect(requestsOf(agent).map(({ verdict }) => verdict)).toEqual(['uncached', 'uncached']);
});

test('from GPT-6.2, instructions are paid for in full, and a change to them breaks nothing', () => {
  const agent = new Agent('Responses', { model: 'gpt-6.2-sol' });
  agent.ask().callTool(agent.prose.table(10_000)).send().change(nextId).callTool().send();
  const { verdict, usage } = requestsOf(agent)[1];
  expect(verdict).toBe('hit');
  expect(usage.input).toBeGreaterThan(7000);
});
