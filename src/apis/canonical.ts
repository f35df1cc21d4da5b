import { MASK } from '../log/placeholders';
import { isObject, type Json, type JsonObject } from '../util/json';
import { type Ttl, USUAL_TTL } from './terms';

/** Which ways of writing a block an API takes for the same. */
export interface Spelling {
  /** The model reads these as they are written, so their key order counts and no key in them is special. */
  readonly verbatimFields: ReadonlySet<string>;
  readonly breakpointFields: ReadonlySet<string>;
  /** Fields in which a string stands for a list of one text block. */
  readonly contentFields: ReadonlySet<string>;
  /** The block that a plain string stands for. */
  textBlock(text: Json): JsonObject;
  /** The one spelling of an object that has several. Fields that do not count are dropped, or set to null. */
  respell(object: JsonObject, isWholeBlock: boolean): JsonObject;
  /** Whether a string field holds an encoded image or document. */
  isMedia(holder: JsonObject, key: string, value: string): boolean;
}

/** What `canonical` met in a block, apart from its text. */
export interface BlockFeatures {
  breakpoint: Json | undefined;
  /** Encoded image and document data, which says little about a block's tokens. */
  mediaBytes: number;
  mediaCount: number;
  citations: boolean;
}

export function noFeatures(): BlockFeatures {
  return { breakpoint: undefined, mediaBytes: 0, mediaCount: 0, citations: false };
}

/** On an object with this prototype, `__proto__` is a key like any other. */
const BARE = Object.create(null) as object;

/** Names and ids come before the long text, as a reader would look for them. The rest is alphabetical. */
const LEADING_FIELDS = [
  'type',
  'id',
  'tool_use_id',
  'call_id',
  'toolUseId',
  'name',
  'description',
  'thinking',
  'text',
  'media_type',
];
const RANKS = new Map(LEADING_FIELDS.map((field, index) => [field, index - LEADING_FIELDS.length]));

export function byFieldOrder(a: string, b: string): number {
  return (RANKS.get(a) ?? 0) - (RANKS.get(b) ?? 0) || (a < b ? -1 : 1);
}

/** A block in one spelling: two blocks give the same JSON text exactly when the cache takes them for the same. */
export function canonical(raw: Json, spelling: Spelling, features = noFeatures()): JsonObject {
  return isObject(raw) ? canonicalObject(spelling.respell(raw, true), spelling, features) : spelling.textBlock(raw);
}

function canonicalObject(raw: JsonObject, spelling: Spelling, features: BlockFeatures): JsonObject {
  // OpenClaw masks an image's data, and logs its hash beside it.
  if (raw.data === MASK && typeof raw.sha256 === 'string') {
    raw = { ...raw, data: `${MASK} sha256:${raw.sha256}`, sha256: null, bytes: null };
  }
  const fields = Object.create(BARE) as JsonObject;
  for (const key of Object.keys(raw).sort(byFieldOrder)) {
    const value = raw[key];
    if (value === undefined || value === null) continue;
    if (spelling.breakpointFields.has(key)) {
      features.breakpoint = value;
      continue;
    }
    if (typeof value === 'string' && spelling.isMedia(raw, key, value)) {
      features.mediaBytes += value.length;
      features.mediaCount++;
    }
    if (key === 'citations' && isObject(value) && value.enabled) features.citations = true;
    fields[key] = canonicalField(key, value, spelling, features);
  }
  return fields;
}

function canonicalField(key: string, value: Json, spelling: Spelling, features: BlockFeatures): Json {
  if (spelling.verbatimFields.has(key)) return value;
  if (typeof value === 'string') return spelling.contentFields.has(key) ? [spelling.textBlock(value)] : value;
  if (Array.isArray(value)) return value.map((item) => canonicalField('', item, spelling, features));
  return isObject(value) ? canonicalObject(spelling.respell(value, false), spelling, features) : value;
}

/** Undefined where the log hides what a breakpoint says. */
export function ttlOf(breakpoint: Json | undefined): Ttl | undefined {
  if (!isObject(breakpoint)) return undefined;
  return breakpoint.ttl === '1h' || breakpoint.ttl === '12h' ? breakpoint.ttl : USUAL_TTL;
}
