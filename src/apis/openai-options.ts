import { DAY, HOUR, MINUTE } from '../util/durations';
import { dig, type Json, type JsonObject } from '../util/json';
import type { CacheOptions } from './api';

const LIFETIMES = new Map<Json | undefined, number>([
  ['in_memory', 5 * MINUTE],
  ['in-memory', 5 * MINUTE],
  ['5m', 5 * MINUTE],
  ['30m', 30 * MINUTE],
  ['1h', HOUR],
  ['12h', 12 * HOUR],
  ['24h', DAY],
]);

/** The cache options that Chat Completions and Responses spell alike. */
export function openAiCacheOptions(body: JsonObject): CacheOptions {
  const context = dig(body, 'reasoning', 'context');
  return {
    lastBreakpoint: body.cache_control,
    user: body.user,
    lifetime: LIFETIMES.get(dig(body, 'prompt_cache_options', 'ttl') ?? body.prompt_cache_retention),
    onlyAtBreakpoints: dig(body, 'prompt_cache_options', 'mode') === 'explicit',
    keepsThinking: context === 'all_turns' ? true : context === 'current_turn' ? false : undefined,
  };
}
