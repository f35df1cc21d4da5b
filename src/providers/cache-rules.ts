import type { Api, CacheOptions, Setting } from '../apis/api';
import { type Segment, SEGMENTS, type Ttl } from '../apis/terms';
import { HOUR, MINUTE } from '../util/durations';
import type { JsonObject } from '../util/json';
import type { Remedy } from './remedy';

/** How a breakpoint is spelled, and where one may stand. The system prompt, user text and tool results always take one. */
export interface Marker {
  readonly field: string;
  readonly value: JsonObject;
  /** `textField` is a field that takes only plain text, such as `instructions`. */
  readonly standsOn: Readonly<Record<'tools' | 'replies' | 'toolCalls' | 'textField', boolean>>;
}

/** How a provider caches for a model, and what it accepts in an API. See docs/providers.md. */
export interface CacheRules {
  /** It stores the whole prompt without being asked to by a breakpoint. */
  readonly storesUnasked: boolean;
  /** It stores an entry at each breakpoint that a request sets. */
  readonly honoursBreakpoints: boolean;
  /** Undefined where it honours no breakpoints, or the API has none. */
  readonly marker: Marker | undefined;
  /** The setting that stops it from storing unasked. */
  readonly onlyAtMarks: { readonly path: string; readonly value: string } | undefined;
  /** The field by which a request names its part of the cache. */
  readonly cacheKeyField: string | undefined;
  /** The provider advises a cache key for each customer, so that none can probe what another has sent. */
  readonly advisesOwnKeys: boolean;
  /** The system prompt stands before the tools, and not after them. */
  readonly systemComesFirst: boolean;
  /** Otherwise a field of plain text, such as `instructions`, comes after the messages and is never cached. */
  readonly cachesTextField: boolean;
  /** A read can end anywhere in a shared start. Otherwise it ends where an entry does. */
  readonly readsAnyPrefix: boolean;
  /** How many positions a breakpoint looks back for an entry, itself included. */
  readonly lookback: number;
  /** Its usage counts the tokens written to the cache apart from plain input. */
  readonly reportsWrites: boolean;
  /** It is reliable enough that a hit can be predicted where the log has no usage. */
  readonly isPredictable: boolean;
  /** A shorter prefix is not cached. */
  readonly minimumTokens: number;
  /** It refuses a request with more breakpoints than this. */
  readonly maximumMarks: number;
  /** No more of a prompt than this is cached. */
  readonly maximumTokens: number;
  /** Reads come in multiples of this. Where the prompt changed, a shortfall up to it is no break. */
  readonly step: number;
  /** Healthy reads fall short by up to this. Where nothing changed, such a shortfall is no break. */
  readonly slack: number;
  /** An entry that is unused for this many milliseconds may be gone, unless its breakpoint asked for longer. */
  readonly lifetime: number;
  /** The provider states that lifetime. Otherwise it is a cautious choice. */
  readonly promisesLifetime: boolean;
  /** Entries often outlast `lifetime` up to this long, so a miss is predicted only after a longer pause. */
  readonly longestLifetime: number;
  /** What a breakpoint can ask for instead, at a higher price for the write. */
  readonly longerLifetime: { readonly ttl: Ttl; readonly lifetime: number } | undefined;
  /** Where the price data has no rate for long writes: what usual and longer ones cost, in multiples of its one rate. */
  readonly writeRateFactors: { readonly usual: number; readonly longer: number } | undefined;
  /** The server drops the thinking of earlier turns when a new one starts. */
  readonly dropsThinking: boolean;
  /** Whether a prompt has images, or citations, is part of the key of its messages. */
  readonly mediaKeysMessages: boolean;
  /** The settings that are part of the key of the messages. */
  readonly keyedSettings: readonly Setting[];
  /** Settings that are blamed only for a measured miss that nothing else explains. */
  readonly suspectSettings: readonly Setting[];
  /** For each setting, the values that mean the same as leaving it out. */
  readonly defaultSettings: Partial<Record<Setting, readonly string[]>>;
  readonly remedies: readonly Remedy[];
}

/** What a provider's rules may depend on. */
export interface CacheRequest extends Omit<CacheOptions, 'lastBreakpoint' | 'user'> {
  /** In lower case. Empty if the log does not name it. */
  model: string;
  hasBreakpoints: boolean;
  api?: Api;
}

export interface Provider {
  /** Its own hosts. A request to one of them follows its rules, whatever model it names. */
  readonly hosts?: RegExp;
  readonly models: RegExp;
  rulesFor(request: CacheRequest, host: string | undefined): CacheRules;
}

const DEFAULT_SETTINGS = {
  thinking: ['disabled'],
  toolChoice: ['auto'],
  format: ['text'],
  verbosity: ['medium'],
  parallelCalls: ['true'],
  speed: ['standard'],
  serviceTier: ['auto', 'default'],
};

/** The usual rules of a cache that needs no breakpoints. */
export const AUTOMATIC: CacheRules = {
  storesUnasked: true,
  honoursBreakpoints: false,
  marker: undefined,
  onlyAtMarks: undefined,
  cacheKeyField: undefined,
  advisesOwnKeys: false,
  systemComesFirst: false,
  cachesTextField: true,
  readsAnyPrefix: true,
  lookback: 64,
  reportsWrites: false,
  isPredictable: false,
  minimumTokens: 1024,
  maximumMarks: 4,
  maximumTokens: Infinity,
  step: 128,
  slack: 1024,
  lifetime: HOUR,
  promisesLifetime: false,
  longestLifetime: Infinity,
  longerLifetime: undefined,
  writeRateFactors: undefined,
  dropsThinking: false,
  mediaKeysMessages: false,
  keyedSettings: [],
  suspectSettings: ['thinking', 'toolChoice', 'effort', 'format', 'cacheKey'],
  defaultSettings: DEFAULT_SETTINGS,
  remedies: [],
};

/** The usual rules of a cache that stores only at breakpoints, and reads back exactly what it stored. */
export const AT_BREAKPOINTS: CacheRules = {
  ...AUTOMATIC,
  storesUnasked: false,
  honoursBreakpoints: true,
  readsAnyPrefix: false,
  lookback: 20,
  reportsWrites: true,
  isPredictable: true,
  step: 0,
  slack: 0,
  lifetime: 5 * MINUTE,
  promisesLifetime: true,
  longestLifetime: 0,
};

/** For an endpoint that stores nothing, whatever a request asks. */
export const NO_CACHE: CacheRules = { ...AT_BREAKPOINTS, honoursBreakpoints: false, reportsWrites: false };

const SYSTEM_FIRST = ['system', 'tools', 'messages'] as const;

/** The segments in the order in which the host's cache reads them. */
export function segmentsUnder({ systemComesFirst }: Pick<CacheRules, 'systemComesFirst'>): readonly Segment[] {
  return systemComesFirst ? SYSTEM_FIRST : SEGMENTS;
}

/** The value of the host's marker, for a breakpoint with this lifetime. One that the host lacks is not asked for. */
export function markerFor(
  { marker, longerLifetime }: Pick<CacheRules, 'marker' | 'longerLifetime'>,
  ttl: Ttl,
): JsonObject {
  return { ...marker?.value, ...(ttl === longerLifetime?.ttl && { ttl }) };
}

/** In milliseconds. `ttl` is undefined where the log hides it. */
export function lifetimeOfTtl({ lifetime, longerLifetime }: CacheRules, ttl: Ttl | undefined): number {
  return longerLifetime && ttl === longerLifetime.ttl ? longerLifetime.lifetime : lifetime;
}

export function cacheKeyFieldIn(api: Api | undefined): string | undefined {
  return Object.entries(api?.settings ?? {}).find(([, setting]) => setting === 'cacheKey')?.[0];
}

/** Where a host promises no lifetime, no saving counts on a longer one than this. */
const UNPROMISED_LIFETIME = 30 * MINUTE;

/** For how long an entry with the usual lifetime can be counted on. */
export function dependableLifetimeOf({ promisesLifetime, lifetime }: CacheRules): number {
  return promisesLifetime ? lifetime : Math.min(lifetime, UNPROMISED_LIFETIME);
}
