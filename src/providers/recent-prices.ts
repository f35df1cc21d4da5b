import { type ModelPrice, TieredPrices } from '@pydantic/genai-prices';

function claudePrice(input: number, read: number, output: number): ModelPrice {
  return {
    input_mtok: input,
    cache_write_mtok: input * 1.25,
    cache_write_1h_mtok: input * 2,
    cache_read_mtok: read,
    output_mtok: output,
  };
}

/** Above this many prompt tokens, the prompt costs twice as much and the output half as much again. */
const LONG_GPT_PROMPT = 272_000;

function gptPrice(input: number, read: number, output: number): ModelPrice {
  const tiered = (base: number, factor: number): TieredPrices =>
    new TieredPrices({ base, tiers: [{ start: LONG_GPT_PROMPT, price: base * factor }] });
  return {
    input_mtok: tiered(input, 2),
    cache_write_mtok: tiered(input * 1.25, 2),
    cache_read_mtok: tiered(read, 2),
    output_mtok: tiered(output, 1.5),
  };
}

/**
 * Dollars a million tokens as of 26 December 2026, for models that the price library lacks. A test fails once it has
 * one of them.
 */
export const RECENT_PRICES: ReadonlyMap<string, ModelPrice> = new Map([
  ['claude-opus-5-6', claudePrice(4, 0.2, 20)],
  ['claude-sonnet-5-6', claudePrice(2, 0.1, 10)],
  ['claude-fable-5-2', claudePrice(8, 0.2, 40)],
  ['claude-mythos-5-2', claudePrice(8, 0.2, 40)],
  ['gpt-6.2-sol', gptPrice(2, 0.1, 10)],
  ['gpt-6.2-astra', gptPrice(8, 0.4, 40)],
  ['gpt-6.3-astra', gptPrice(8, 0.4, 40)],
]);
