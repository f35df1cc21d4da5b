import { APIS } from '.';
import { dig, isObject, type Json, type JsonObject } from '../log/json';
import type { Api } from './api';
import { countAt, type LoggedCounts, numberAt, tierOf, usageFrom } from './counts';
import type { Outcome, ResponseFacts } from './outcome';

/** Reads usage in the names of any API, or of a library that stands between an agent and its API. */
export function readUsage(
  logged: Json | undefined,
  api: Api,
  facts?: ResponseFacts,
): Pick<Outcome, 'usage' | 'partialUsage'> {
  const counts = isObject(logged) ? countsIn(logged, api) : undefined;
  if (!counts) return {};
  counts.billed = billedIn(logged);
  counts.passes ??= facts?.ranServerTools ? 'not-itemised' : undefined;
  const tier = tierOf(facts?.tier);
  if (tier) counts.terms = { ...counts.terms, tier };
  return usageFrom(counts);
}

function countsIn(usage: JsonObject, api: Api): LoggedCounts | undefined {
  let counts = vercelCounts(usage) ?? langChainCounts(usage) ?? api.response.countsOf(usage);
  for (const other of APIS) counts ??= other.response.countsOf(usage);
  return counts;
}

function vercelCounts(usage: JsonObject): LoggedCounts | undefined {
  if (!('inputTokenDetails' in usage || 'cachedInputTokens' in usage || 'promptTokens' in usage)) return undefined;
  const input = numberAt(usage, 'inputTokenDetails.noCacheTokens');
  return {
    input,
    prompt: input === undefined ? numberAt(usage, 'inputTokens', 'promptTokens') : undefined,
    read: countAt(usage, 'inputTokenDetails.cacheReadTokens', 'cachedInputTokens'),
    write: countAt(usage, 'inputTokenDetails.cacheWriteTokens'),
    output: numberAt(usage, 'outputTokens', 'completionTokens'),
  };
}

function langChainCounts(usage: JsonObject): LoggedCounts | undefined {
  if (!('input_token_details' in usage)) return undefined;
  return {
    prompt: numberAt(usage, 'input_tokens'),
    read: countAt(usage, 'input_token_details.cache_read'),
    write: countAt(usage, 'input_token_details.cache_creation'),
    output: numberAt(usage, 'output_tokens'),
  };
}

/** xAI counts in these. */
const TICKS_PER_DOLLAR = 1e10;

function billedIn(usage: Json | undefined): number | undefined {
  const ticks = numberAt(usage, 'cost_in_usd_ticks');
  if (ticks !== undefined) return ticks / TICKS_PER_DOLLAR;
  const charged = numberAt(usage, 'cost', 'cost.usd');
  if (dig(usage, 'is_byok') !== true) return charged;
  // With the user's own key, OpenRouter charges only its fee, and the provider the rest.
  const upstream = numberAt(usage, 'cost_details.upstream_inference_cost');
  return upstream ? upstream + (charged ?? 0) : undefined;
}
