import { expect, test } from 'vitest';
import { chatCompletionsApi } from '../../src/apis/chat-completions';
import { converseApi } from '../../src/apis/converse';
import { messagesApi } from '../../src/apis/messages';
import { readResponse } from '../../src/apis/response';
import { readUsage } from '../../src/apis/usage';

const usageOf = (logged) => readUsage(logged, chatCompletionsApi).usage;
const details = (cached_tokens, more = {}) => ({ prompt_tokens_details: { cached_tokens, ...more } });

test.each([
  ['DeepSeek', { prompt_tokens: 1000, prompt_cache_hit_tokens: 800 }, [200, 800, 0]],
  ['Mistral', { prompt_tokens: 1000, num_cached_tokens: 800 }, [200, 800, 0]],
  ['Kimi', { prompt_tokens: 1000, cached_tokens: 800 }, [200, 800, 0]],
  ['Qwen', { prompt_tokens: 1000, ...details(800, { cache_creation_input_tokens: 150 }) }, [50, 800, 150]],
  [
    'a gateway that fills in zeros',
    { prompt_tokens: 1000, cache_read_input_tokens: 0, ...details(800) },
    [200, 800, 0],
  ],
  [
    'a gateway that leaves out reads',
    { prompt_tokens: 900, completion_tokens: 5, total_tokens: 1705, ...details(800) },
    [900, 800, 0],
  ],
  ['older LiteLLM', { prompt_tokens: 830, cache_creation_input_tokens: 150, ...details(800) }, [30, 800, 150]],
  ['Gemini on OpenRouter', { prompt_tokens: 807, ...details(800, { cache_write_tokens: 800 }) }, [7, 800, 0]],
  [
    'the Vercel AI SDK 6',
    { inputTokens: 1000, inputTokenDetails: { noCacheTokens: 50, cacheReadTokens: 800, cacheWriteTokens: 150 } },
    [50, 800, 150],
  ],
  ['the Vercel AI SDK 5', { inputTokens: 1000, cachedInputTokens: 800 }, [200, 800, 0]],
  [
    'the Vercel AI SDK 4',
    { promptTokens: 1000, providerMetadata: { openai: { cachedPromptTokens: 800 } } },
    [200, 800, 0],
  ],
  [
    'a middleware of the Vercel AI SDK',
    { inputTokens: { total: 1000, noCache: 50, cacheRead: 800, cacheWrite: 150 } },
    [50, 800, 150],
  ],
  ['a run of the Agents SDK', { inputTokens: 1000, inputTokensDetails: [{ cached_tokens: 800 }] }, [200, 800, 0]],
  ['a response of the Agents SDK', { inputTokens: 1000, inputTokensDetails: { cached_tokens: 800 } }, [200, 800, 0]],
  ['LangChain', { input_tokens: 1000, input_token_details: { cache_read: 800, cache_creation: 150 } }, [50, 800, 150]],
  ['Nova', { inputTokens: 50, cacheReadInputTokenCount: 800, cacheWriteInputTokenCount: 150 }, [50, 800, 150]],
  ['Gemini in Python', { prompt_token_count: 1000, cached_content_token_count: null }, [1000, 0, 0]],
])('usage as %s spells it', (_, logged, [input, cacheRead, cacheWrite]) => {
  expect(usageOf(logged)).toMatchObject({ input, cacheRead, cacheWrite });
});

test('reasoning is added to the output only where the total shows it apart', () => {
  const logged = {
    prompt_tokens: 100,
    completion_tokens: 30,
    completion_tokens_details: { reasoning_tokens: 20 },
    ...details(0),
  };
  expect([130, 150].map((total_tokens) => usageOf({ ...logged, total_tokens }).output)).toEqual([30, 50]);
});

test.each([
  [{ cost: { usd: 0.5 } }, 0.5],
  [{ cost: { request_cost: 0.2, total_cost: 0.5 } }, 0.5],
  [{ cost_in_usd_ticks: 5e9 }, 0.5],
  [{ cost: 0.025, is_byok: true, cost_details: { upstream_inference_cost: 0.5 } }, 0.525],
  [{ cost: 0.5, is_byok: false, cost_details: { upstream_inference_cost: 0.5 } }, 0.5],
  [{ cost: 0, is_byok: true }, undefined],
])('what was charged: %j', (fields, billed) => {
  expect(usageOf({ prompt_tokens: 100, ...details(0), ...fields }).billed).toBe(billed);
});

test('`inputTokens` with no count of reads is a read of 0 only on Converse', () => {
  const logged = { inputTokens: 1000, outputTokens: 5, totalTokens: 1005 };
  expect(readUsage(logged, converseApi).usage).toMatchObject({ input: 1000, cacheRead: 0 });
  for (const usage of [logged, { ...logged, inputTokensDetails: [] }]) {
    expect(readUsage(usage, chatCompletionsApi)).toEqual({
      partialUsage: expect.objectContaining({ prompt: 1000, output: 5 }),
    });
  }
});

test('the Vercel AI SDK 5 leaves Claude’s writes out of its input', () => {
  const { usage } = readUsage({ inputTokens: 4, cachedInputTokens: 0 }, messagesApi);
  expect(usage).toMatchObject({ input: 4, cacheRead: 0, unloggedWrite: 'apart' });
});

test('what Gemini’s own tools found is billed as input, and is no part of the prompt', () => {
  const usage = usageOf({ promptTokenCount: 1000, cachedContentTokenCount: 800, toolUsePromptTokenCount: 5000 });
  expect(usage).toMatchObject({ input: 5200, cacheRead: 800, passes: { first: { input: 200, cacheRead: 800 } } });
});

test('a status of 400 fails a request, whether or not its response is logged', () => {
  for (const response of [undefined, {}])
    expect([200, 400].map((status) => readResponse(response, messagesApi, status).failed)).toEqual([false, true]);
});
