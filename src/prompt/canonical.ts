import { MASK } from '../formats/redaction';
import { isObject, type Json, type JsonObject } from '../log/json';
import { isMedia } from './media';

/** The model reads these as they are written, so their key order counts and no key in them is special. */
export const VERBATIM_FIELDS = new Set(['input_schema', 'input', 'parameters', 'input_examples']);

/** On an object with this prototype, `__proto__` is a key like any other. */
const BARE = Object.create(null) as object;

const MARKER_FIELDS = new Set(['cache_control', 'prompt_cache_breakpoint']);

/** Names and ids come before the long text, as a reader would look for them. The rest is alphabetical. */
const LEADING_FIELDS = ['type', 'id', 'tool_use_id', 'name', 'description', 'thinking', 'text', 'media_type'];
const RANKS = new Map(LEADING_FIELDS.map((field, index) => [field, index - LEADING_FIELDS.length]));

export function byFieldOrder(a: string, b: string): number {
  return (RANKS.get(a) ?? 0) - (RANKS.get(b) ?? 0) || (a < b ? -1 : 1);
}

/** What `canonical` met on its way. */
export interface Sightings {
  marker?: Json;
  /** Encoded image and document data, which says little about a block's tokens. */
  mediaBytes: number;
  mediaCount: number;
  citations?: boolean;
}

/** A block in one spelling: two blocks give the same JSON text exactly when the cache takes them for the same. */
export function canonical(raw: Json, seen: Sightings = { mediaBytes: 0, mediaCount: 0 }): JsonObject {
  return isObject(raw) ? canonicalObject(raw, seen) : { type: 'text', text: raw };
}

function canonicalObject(raw: JsonObject, seen: Sightings): JsonObject {
  if (raw.data === MASK && typeof raw.sha256 === 'string') {
    raw = { ...raw, data: `${MASK} sha256:${raw.sha256}`, sha256: null, bytes: null };
  }
  const fields = Object.create(BARE) as JsonObject;
  for (const key of Object.keys(raw).sort(byFieldOrder)) {
    const value = raw[key];
    if (value === undefined || value === null || (key === 'is_error' && value === false)) continue;
    if (MARKER_FIELDS.has(key)) {
      seen.marker = value;
      continue;
    }
    if (typeof value === 'string' && isMedia(raw, key, value)) {
      seen.mediaBytes += value.length;
      seen.mediaCount++;
    }
    if (key === 'citations' && isObject(value) && value.enabled) seen.citations = true;
    fields[key] = canonicalField(key, value, seen);
  }
  return fields;
}

function canonicalField(key: string, value: Json, seen: Sightings): Json {
  if (VERBATIM_FIELDS.has(key)) return value;
  if (key === 'content' && typeof value === 'string') return [canonical(value)];
  if (Array.isArray(value)) return value.map((item) => canonicalField('', item, seen));
  return isObject(value) ? canonicalObject(value, seen) : value;
}
