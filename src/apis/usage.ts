import * as z from 'zod/mini';
import { count, lenient, text } from '../log/fields';
import { isObject, type Json } from '../log/json';
import type { Counts, Outcome } from './outcome';

const anthropicCounts = {
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
};

const Pass = z.object({ ...anthropicCounts, type: text });

const LoggedUsage = z.object({
  ...anthropicCounts,
  output_tokens: count,
  cache_creation: lenient(z.object({ ephemeral_1h_input_tokens: count })),
  iterations: lenient(z.array(Pass)),
  server_tool_use: lenient(z.record(z.string(), count)),
  service_tier: text,
  inference_geo: text,
  speed: text,

  prompt_tokens: count,
  completion_tokens: count,
  prompt_tokens_details: lenient(
    z.object({ cached_tokens: count, cache_write_tokens: count, cache_creation_tokens: count }),
  ),
  cost: count,
});

type LoggedUsage = z.output<typeof LoggedUsage>;

/** Reads usage in Anthropic's names, OpenAI's, or LiteLLM's mix of both. */
export function readUsage(value: Json | undefined): Pick<Outcome, 'usage' | 'sizes'> {
  if (!isObject(value)) return {};
  const logged = LoggedUsage.parse(value);
  const details = logged.prompt_tokens_details;
  const read = logged.cache_read_input_tokens ?? details?.cached_tokens;
  const write = logged.cache_creation_input_tokens ?? details?.cache_write_tokens ?? details?.cache_creation_tokens;
  const output = logged.output_tokens ?? logged.completion_tokens;
  if (read === undefined && write === undefined)
    return { sizes: { prompt: logged.prompt_tokens ?? logged.input_tokens, output } };

  const cacheRead = read ?? 0;
  const cacheWrite = write ?? 0;
  const input =
    logged.prompt_tokens === undefined
      ? logged.input_tokens
      : Math.max(0, logged.prompt_tokens - cacheRead - cacheWrite);
  if (input === undefined || input + cacheRead + cacheWrite === 0) return {};
  return {
    usage: {
      input,
      cacheWrite,
      cacheRead,
      cacheWrite1h: logged.cache_creation?.ephemeral_1h_input_tokens,
      lacksWrite: write === undefined && logged.prompt_tokens !== undefined,
      output,
      source: 'logged',
      passes: passesOf(logged),
      billed: logged.cost,
      priceFactor: priceFactorOf(logged),
    },
  };
}

function passesOf({ iterations = [], server_tool_use = {} }: LoggedUsage): NonNullable<Outcome['usage']>['passes'] {
  const passes = iterations.filter((pass) => pass.type === 'message').map(countsOf);
  const [first, last] = [passes[0], passes.at(-1)];
  if (first && last) return { first, last };
  return Object.values(server_tool_use).some(Boolean) ? 'not-itemised' : undefined;
}

function countsOf(pass: z.output<typeof Pass>): Counts {
  return {
    input: pass.input_tokens ?? 0,
    cacheWrite: pass.cache_creation_input_tokens ?? 0,
    cacheRead: pass.cache_read_input_tokens ?? 0,
  };
}

function priceFactorOf({ service_tier, inference_geo, speed }: LoggedUsage): number {
  return (service_tier === 'batch' ? 0.5 : 1) * (inference_geo === 'us' ? 1.1 : 1) * (speed === 'fast' ? 2 : 1);
}
