import type { JsonObject } from '../util/json';

/** What is known to help at a host that misses what its rules promise. Each has the names that its words need. */
export type Remedy =
  /** This endpoint caches nothing, and `api` does. */
  | { kind: 'other-api'; api: string; field: string }
  /** A gateway may stand before the host, and lose markers. */
  | { kind: 'pass-markers-on'; field: string }
  | { kind: 'remove-markers'; field: string }
  | { kind: 'add-markers'; field: string; value: JsonObject }
  /** Without a cache key, the host spreads requests over its servers by the user that they name. */
  | { kind: 'one-cache-key'; field: string; userField: string }
  | { kind: 'ask-retention'; field: string; value: string }
  /** It promises no hit, but for a cache that was made ahead of time. */
  | { kind: 'best-effort' };
