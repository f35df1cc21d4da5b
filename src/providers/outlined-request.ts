import { LRUCache } from 'lru-cache';
import { type CacheOptions, SEGMENTS } from '../apis/api';
import type { Exchange } from '../formats/exchange';
import { type Json, type JsonObject, sortedJson } from '../log/json';
import { remembered } from '../log/maps';
import { fingerprint, type Fingerprint } from '../prompt/fingerprint';
import { type Breakpoint, Outliner, type PromptOutline } from '../prompt/outline';
import { settingsOf, wordOf } from '../prompt/settings';
import { type CacheRules, cacheRulesFor } from './cache-rules';

/** A prompt as its provider's cache sees it, without its text. */
export interface Outline extends PromptOutline {
  /** Where the provider stores an entry: at the breakpoints that it honours, and at the end if it does so unasked. */
  readonly entryEnds: readonly Breakpoint[];
  /** Of the settings that key the cache. Undefined where the log leaves one out. */
  readonly settingsKey: number | undefined;
}

/** A request as it was read, with its provider's rules. It has no outline if the log has no bodies. */
export interface OutlinedRequest {
  readonly exchange: Exchange;
  readonly rules: CacheRules;
  readonly outline: Outline | undefined;
}

export function isSamePrompt(a: Outline, b: Outline): boolean {
  const sameSegments = SEGMENTS.every((segment) => a[segment].hash === b[segment].hash);
  return sameSegments && a.settingsKey === b.settingsKey && a.billingKey === b.billingKey;
}

/** The settings that key the cache, by their paths. A default that is spelled out is no setting. */
export function keyedSettingsOf(body: JsonObject, { api }: Exchange, rules: CacheRules): JsonObject {
  const settings: JsonObject = {};
  for (const { name, path, value } of settingsOf(body, api)) {
    const isDefault = name in rules.defaultSettings && wordOf(value) === rules.defaultSettings[name];
    if (rules.keyedSettings.includes(name) && !isDefault) settings[path] = value;
  }
  return settings;
}

/** Finds each request's provider, and applies its rules to the prompt. */
export class RequestOutliner {
  private readonly outliner = new Outliner();
  private readonly rules = new Map<string, CacheRules>();
  private readonly settings = new LRUCache<string, Fingerprint>({
    max: 64,
    memoMethod: (json) => fingerprint(JSON.parse(json) as Json),
  });

  outline(exchange: Exchange, body: JsonObject | undefined): OutlinedRequest {
    if (!body) return { exchange, rules: this.rulesFor(exchange, {}), outline: undefined };
    const prompt = this.outliner.outline(body, exchange);
    const rules = this.rulesFor(exchange, exchange.api.cacheOptionsOf(body));
    const settings = this.settings.memo(sortedJson(keyedSettingsOf(body, exchange, rules)));
    const settingsKey = exchange.redacted && settings.hasPlaceholder ? undefined : settings.key;
    return { exchange, rules, outline: Object.assign(prompt, { entryEnds: entryEndsOf(prompt, rules), settingsKey }) };
  }

  private rulesFor(exchange: Exchange, options: CacheOptions): CacheRules {
    const key = `${exchange.api.name} ${options.lifetime} ${exchange.model}`;
    return remembered(this.rules, key, () => cacheRulesFor(exchange, options));
  }
}

function entryEndsOf(
  { breakpoints, tools, system, messages }: PromptOutline,
  rules: CacheRules,
): readonly Breakpoint[] {
  const end = tools.length + system.length + messages.length;
  return rules.storesUnasked && breakpoints.at(-1)?.end !== end ? [...breakpoints, { end, ttl: '5m' }] : breakpoints;
}
