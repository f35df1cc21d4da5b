import { expect, test } from 'vitest';
import { chatCompletionsApi as chat } from '../../src/apis/chat-completions';
import { converseApi as converse } from '../../src/apis/converse';
import { geminiApi as gemini } from '../../src/apis/gemini';
import { messagesApi as messages } from '../../src/apis/messages';
import { responsesApi as responses } from '../../src/apis/responses';
import { USUAL_TTL } from '../../src/apis/terms';
import { cacheRulesFor } from '../../src/providers';
import { lifetimeOfTtl, markerFor } from '../../src/providers/cache-rules';
import { HOUR, MINUTE } from '../../src/util/durations';

const rulesOf = (model, api) => cacheRulesFor(undefined, { model, api, hasBreakpoints: true });

test.each([
  ['claude-sonnet-4-5', 'cache_control', true, messages],
  ['anthropic/claude-sonnet-4.5', 'cache_control', true, chat],
  ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', 'cachePoint', true, converse],
  ['us.amazon.nova-pro-v1:0', 'cachePoint', false, converse],
  ['gpt-5.6', 'prompt_cache_breakpoint', false, chat],
  ['gpt-5.6', 'prompt_cache_breakpoint', false, responses],
  ['gpt-5.5', undefined, undefined, responses],
  ['deepseek-chat', undefined, undefined, messages],
  ['gemini-3-pro', undefined, undefined, gemini],
])('%s takes the marker %s (on tools: %s)', (model, field, onTools, api) => {
  const { marker } = rulesOf(model, api);
  expect([marker?.field, marker?.standsOn.tools]).toEqual([field, onTools]);
});

test.each([
  ['claude-3-7-sonnet', '1h', { type: 'ephemeral', ttl: '1h' }, HOUR, messages],
  ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', '1h', { type: 'default', ttl: '1h' }, HOUR, converse],
  ['us.anthropic.claude-3-7-sonnet-20250219-v1:0', '1h', { type: 'default' }, 5 * MINUTE, converse],
  ['gpt-5.6', '12h', { mode: 'explicit', ttl: '12h' }, 12 * HOUR, responses],
  ['gpt-5.6', '1h', { mode: 'explicit' }, 30 * MINUTE, responses],
  ['gpt-5.6', USUAL_TTL, { mode: 'explicit' }, 30 * MINUTE, responses],
] as const)('%s is asked for %s only if it has that lifetime', (model, ttl, marker, lifetime, api) => {
  const rules = rulesOf(model, api);
  expect([markerFor(rules, ttl), lifetimeOfTtl(rules, ttl)]).toEqual([marker, lifetime]);
});

test('only OpenAI’s Chat Completions before GPT-5.6 puts the system prompt first', () => {
  const hosts = [rulesOf('gpt-5', chat), rulesOf('gpt-5', responses), rulesOf('gpt-5.6', chat), rulesOf('glm-5', chat)];
  expect(hosts.map((rules) => rules.systemComesFirst)).toEqual([true, false, false, false]);
});

test('OpenAI’s cache key is not offered for Claude in the same API', () => {
  const fields = ['gpt-5', 'claude-sonnet-5'].map((model) => rulesOf(model, chat).cacheKeyField);
  expect(fields).toEqual(['prompt_cache_key', undefined]);
});
