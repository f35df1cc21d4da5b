import { LRUCache } from 'lru-cache';
import type { Api, CacheOptions } from '../apis/api';
import type { Outcome } from '../apis/outcome';
import { itemsOf } from '../apis/sections';
import { SEGMENTS, USUAL_TTL } from '../apis/terms';
import type { Exchange } from '../formats/exchange';
import { FileFault } from '../log/faults';
import { holdsPlaceholder } from '../log/placeholders';
import type { BlockList } from '../prompt/block-list';
import { fingerprint } from '../prompt/fingerprint';
import { type CallSource, HeldHistory } from '../prompt/held-history';
import { type Breakpoint, type HeldPrefix, Outliner, type PromptOutline } from '../prompt/outline';
import { Prompt, type PromptSettings } from '../prompt/prompt';
import { settingsOf, wordOf } from '../prompt/settings';
import { type Json, type JsonObject, sortedJson } from '../util/json';
import { remembered } from '../util/maps';
import { cacheRulesBehindAlias } from '.';
import type { CacheRules } from './cache-rules';

/** A prompt as its provider's cache sees it, without its text. */
export interface Outline extends PromptOutline {
  /** Where the provider stores an entry: at the breakpoints that it honours, and at the end if it does so unasked. */
  readonly entryEnds: readonly Breakpoint[];
  readonly systemComesFirst: boolean;
  /** `system`, block for block. A block that the host never caches is blank here, so that no change to it counts. */
  readonly cachedSystem: BlockList;
  /** A hash of the end user that it names. */
  readonly userKey: number | undefined;
  /** A hash of the settings that are part of the cache's key. Undefined where the log leaves one out. */
  readonly settingsKey: number | undefined;
  /** A hash of the settings that are only suspected to be. */
  readonly suspectSettingsKey: number;
  /** Where a request names its own part of the cache: a hash of that name, and one of the other keyed settings. */
  readonly cacheKey: { name: number; otherSettings: number } | undefined;
}

/** A request as it was read, with its provider's rules. It has no outline if the log has no bodies. */
export interface OutlinedRequest {
  readonly exchange: Exchange;
  readonly rules: CacheRules;
  readonly outline: Outline | undefined;
}

function isSamePrompt(a: Outline, b: Outline): boolean {
  const sameSegments = SEGMENTS.every((segment) => a[segment].hash === b[segment].hash);
  return sameSegments && a.settingsKey === b.settingsKey && a.billingKey === b.billingKey;
}

/** The settings that matter under these rules. One that is set to its default counts as left out. */
function settingsUnder(rules: CacheRules, body: JsonObject, api: Api): PromptSettings {
  const settings: { keyed: JsonObject; suspect: JsonObject } = { keyed: {}, suspect: {} };
  for (const { name, path, value } of settingsOf(body, api)) {
    if (rules.defaultSettings[name]?.includes(wordOf(value) ?? '')) continue;
    if (rules.keyedSettings.includes(name)) settings.keyed[path] = value;
    else if (rules.suspectSettings.includes(name)) settings.suspect[path] = value;
  }
  return settings;
}

/** A log has few sets of settings, each on many lines. This many characters of them are remembered. */
const MAX_SETTINGS_LENGTH = 256 * 1024;

/** Finds each request's provider, and applies its rules to the prompt. */
export class RequestOutliner {
  private readonly outliner = new Outliner();
  private readonly history: HeldHistory;
  private readonly rules = new Map<string, CacheRules>();
  private readonly settingsKeys = new LRUCache<string, number>({
    maxSize: MAX_SETTINGS_LENGTH,
    sizeCalculation: (_, json) => json.length,
    memoMethod: (json) => fingerprint(JSON.parse(json) as Json).key,
  });

  constructor(private readonly source: CallSource) {
    this.history = new HeldHistory(source);
  }

  /** Takes the requests in the order of the log. */
  add(exchange: Exchange, body: JsonObject | undefined, outcome: Outcome): OutlinedRequest {
    if (!body) {
      const rules = this.rulesFor(exchange, outcome, { hidesBreakpoints: exchange.normalised }, false);
      return { exchange, rules, outline: undefined };
    }
    const held = this.history.prefixOf(exchange, body);
    const prompt = this.outliner.outline(body, exchange, held);
    const rules = this.rulesFor(exchange, outcome, exchange.api.cacheOptionsOf(body), prompt.breakpoints.length > 0);
    const outline = this.underRules(prompt, rules, exchange, body, held);
    this.history.add(exchange, body, outline, outcome);
    return { exchange, rules, outline };
  }

  /** A request's prompt, from a body that is known to be its own. */
  promptIn(body: JsonObject, request: OutlinedRequest, held = this.history.prefixOf(request.exchange, body)): Prompt {
    const { exchange, rules, outline } = request;
    const messages = (): Json[] => {
      const earlier = this.history.messagesBefore(exchange);
      const all = [...earlier, ...itemsOf(held?.sections.messages ?? [])];
      return this.outliner.hashOfMessages(all, exchange.api) === outline?.messages.hash
        ? earlier
        : this.source.changed();
    };
    return new Prompt(
      body,
      exchange,
      settingsUnder(rules, body, exchange.api),
      held && { sections: held.sections, messages },
    );
  }

  /** Reads a prompt back from disk. Its hashes prove that the bytes there are still the ones that were read. */
  promptOf(request: OutlinedRequest): Prompt {
    const { exchange, rules, outline } = request;
    if (!outline) throw new FileFault('changed');
    const body = this.source.bodyOf(exchange);
    const held = this.history.prefixOf(exchange, body);
    const again = this.underRules(this.outliner.outline(body, exchange, held), rules, exchange, body, held);
    return isSamePrompt(again, outline) ? this.promptIn(body, request, held) : this.source.changed();
  }

  private underRules(
    prompt: PromptOutline,
    rules: CacheRules,
    exchange: Exchange,
    body: JsonObject,
    held: HeldPrefix | undefined,
  ): Outline {
    const { user } = exchange.api.cacheOptionsOf(body);
    const { keyed, suspect } = settingsUnder(rules, body, exchange.api);
    return Object.assign(prompt, {
      entryEnds: entryEndsOf(prompt, rules),
      systemComesFirst: rules.systemComesFirst,
      cachedSystem: rules.cachesTextField
        ? prompt.system
        : this.outliner.systemWithoutTextField(held?.sections ?? exchange.api.sections(body), exchange),
      userKey: user ? this.keyOfSettings({ user }) : undefined,
      settingsKey: exchange.masked && holdsPlaceholder(keyed) ? undefined : this.keyOfSettings(keyed),
      suspectSettingsKey: this.keyOfSettings(suspect),
      cacheKey: this.cacheKeyIn(keyed, exchange.api),
    });
  }

  private cacheKeyIn(keyed: JsonObject, api: Api): Outline['cacheKey'] {
    const path = Object.keys(keyed).find((setting) => api.settings[setting] === 'cacheKey');
    if (path === undefined) return undefined;
    const { [path]: name, ...others } = keyed;
    return { name: this.keyOfSettings({ name }), otherSettings: this.keyOfSettings(others) };
  }

  private keyOfSettings(settings: JsonObject): number {
    return this.settingsKeys.memo(sortedJson(settings));
  }

  private rulesFor(
    { api, host, model = '' }: Exchange,
    { responseModel, usage }: Outcome,
    options: CacheOptions,
    hasBreakpoints: boolean,
  ): CacheRules {
    const { lifetime, onlyAtBreakpoints, namesCache, keepsThinking, hidesBreakpoints } = options;
    const isFallback = usage?.terms?.isFallback;
    const key = `${api.storedName} ${host} ${isFallback} ${hasBreakpoints} ${lifetime} ${onlyAtBreakpoints} ${namesCache} ${keepsThinking} ${hidesBreakpoints} ${model} ${responseModel}`;
    return remembered(this.rules, key, () =>
      cacheRulesBehindAlias(
        host,
        { ...options, api, model: model.toLowerCase(), hasBreakpoints },
        responseModel?.toLowerCase(),
        isFallback,
      ),
    );
  }
}

function entryEndsOf(
  { breakpoints, tools, system, messages }: PromptOutline,
  rules: CacheRules,
): readonly Breakpoint[] {
  const end = tools.length + system.length + messages.length;
  const honoured = rules.honoursBreakpoints ? breakpoints : [];
  return rules.storesUnasked && honoured.at(-1)?.end !== end ? [...honoured, { end, ttl: USUAL_TTL }] : honoured;
}
