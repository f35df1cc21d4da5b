import { chatCompletionsApi } from '../apis/chat-completions';
import { responsesApi } from '../apis/responses';
import { DAY, HOUR, MINUTE } from '../util/durations';
import { AUTOMATIC, cacheKeyFieldIn, type CacheRequest, type CacheRules, type Provider } from './cache-rules';
import { OPENAI_MARKER, openAiMarkerIn } from './markers';
import type { Remedy } from './remedy';

/** From this version on, entries end at messages and breakpoints, and writes are billed. */
const FIRST_VERSION_BILLING_WRITES = 5.6;
const FIRST_VERSION_WITH_INSTRUCTIONS_LAST = 6.2;
const FIRST_VERSION_WITH_RETENTION = 4.1;

const AZURE = /\.azure\.com$/;
const RETENTION: Remedy = { kind: 'ask-retention', field: 'prompt_cache_retention', value: '24h' };
const TWELVE_HOURS = { ttl: '12h', lifetime: 12 * HOUR } as const;
const LONG_WRITE_FACTOR = 2;
const EXPLICIT_MODE = { path: 'prompt_cache_options.mode', value: 'explicit' };

export function gptVersion(model: string): number {
  return Number(/gpt-(\d(\.\d)?)/.exec(model)?.[1]);
}

function remediesFor({ model, api, lifetime, hasBreakpoints }: CacheRequest, host = ''): Remedy[] {
  const version = gptVersion(model);
  if (version >= FIRST_VERSION_BILLING_WRITES) {
    const marker = openAiMarkerIn(api);
    // ChatGPT's backend is for Codex, whose requests the user does not write.
    const canMark = marker && !hasBreakpoints && host !== 'chatgpt.com';
    return canMark ? [{ kind: 'add-markers', field: marker.field, value: marker.value }] : [];
  }
  const field = cacheKeyFieldIn(api);
  if (!AZURE.test(host) || !field) return [];
  const oneKey: Remedy = { kind: 'one-cache-key', field, userField: 'user' };
  return version >= FIRST_VERSION_WITH_RETENTION && lifetime !== DAY ? [oneKey, RETENTION] : [oneKey];
}

export const openAi: Provider = {
  hosts: /^(?:api\.openai\.com|chatgpt\.com)$/,
  models: /gpt-(?!oss)|chatgpt|codex|(?:^|\/)o\d/,
  rulesFor(request, host) {
    const { model, api, lifetime: asked, onlyAtBreakpoints, keepsThinking } = request;
    const version = gptVersion(model);
    const billsWrites = version >= FIRST_VERSION_BILLING_WRITES;
    // A request for a day's retention sets only an upper limit. Such an entry typically lasts half an hour.
    const usual = version >= 5 || asked === DAY ? 30 * MINUTE : 5 * MINUTE;
    const lifetime = asked === undefined || asked === DAY ? usual : asked;
    const marker = billsWrites ? openAiMarkerIn(api) : undefined;
    const isOwnApi = api === chatCompletionsApi || api === responsesApi;
    const rules: CacheRules = {
      ...AUTOMATIC,
      honoursBreakpoints: billsWrites,
      marker,
      onlyAtMarks: billsWrites && isOwnApi ? EXPLICIT_MODE : undefined,
      cacheKeyField: cacheKeyFieldIn(api),
      advisesOwnKeys: billsWrites,
      systemComesFirst: !billsWrites && api === chatCompletionsApi,
      cachesTextField: !(version >= FIRST_VERSION_WITH_INSTRUCTIONS_LAST),
      readsAnyPrefix: !billsWrites,
      reportsWrites: billsWrites,
      isPredictable: true,
      slack: 2176,
      lifetime,
      promisesLifetime: true,
      longestLifetime: HOUR,
      longerLifetime: marker === OPENAI_MARKER && lifetime < TWELVE_HOURS.lifetime ? TWELVE_HOURS : undefined,
      writeRateFactors: billsWrites
        ? { usual: lifetime > HOUR ? LONG_WRITE_FACTOR : 1, longer: LONG_WRITE_FACTOR }
        : undefined,
      dropsThinking: !(keepsThinking ?? billsWrites),
      keyedSettings: ['format', 'verbosity', 'effort', 'parallelCalls', 'serviceTier', 'cacheKey'],
      suspectSettings: [],
      remedies: remediesFor(request, host),
      defaultSettings: {
        ...AUTOMATIC.defaultSettings,
        effort: [version > 5 && version < 5.5 && !model.includes('codex') ? 'none' : 'medium'],
      },
    };
    return billsWrites && onlyAtBreakpoints ? { ...rules, storesUnasked: false, step: 0, slack: 0 } : rules;
  },
};
