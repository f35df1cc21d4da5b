import { LEFT_OUT } from '../formats/redaction';
import { asString, dig, isObject, type Json } from '../log/json';
import { canonical, type Sightings } from './canonical';
import type { Dialect, Piece, Segment } from './dialect';
import { fingerprint } from './fingerprint';

export type BlockKind = 'tool_use' | 'tool_result' | 'thinking' | 'media' | 'other' | 'left-out';

/** All that is kept of a block once its line has been read. */
export interface Block {
  /** Of its role and canonical form. */
  readonly key: number;
  /** Roughly proportional to its tokens: UTF-8 bytes, with a flat figure for an image. */
  readonly size: number;
  readonly kind: BlockKind;
  readonly assistant: boolean;
  /** The log leaves out some of it, or all. */
  readonly cut: boolean;
}

/** A tool, a system block or a message, digested. */
export interface Digest {
  readonly blocks: readonly Block[];
  /** `ttl` is undefined where the log hides the marker's content. */
  readonly markers: readonly { index: number; ttl: Ttl | undefined }[];
  readonly hasMedia: boolean;
  readonly hasCitations: boolean;
}

export type Ttl = '5m' | '1h';

/** About 1,500 tokens, the most that an image costs on most models. */
const MEDIA_SIZE = 5000;
const BILLING_PREFIX = 'x-anthropic-billing-header:';

const KINDS = new Map<Json | undefined, BlockKind>([
  ['tool_use', 'tool_use'],
  ['function', 'tool_use'],
  ['tool_result', 'tool_result'],
  ['thinking', 'thinking'],
  ['redacted_thinking', 'thinking'],
]);

export const LEFT_OUT_BLOCK: Block = { key: 0, size: 0, kind: 'left-out', assistant: false, cut: true };

export function ttlOf(marker: Json | undefined): Ttl | undefined {
  if (!isObject(marker)) return undefined;
  return marker.ttl === '1h' ? '1h' : '5m';
}

export function isBillingBlock(raw: Json | undefined): boolean {
  return (asString(raw) ?? asString(dig(raw, 'text')))?.startsWith(BILLING_PREFIX) === true;
}

export function roleOf(item: Json): string | undefined {
  return asString(dig(item, 'role'));
}

/** The blocks of an item that the cache sees. */
export function piecesOf(item: Json, segment: Segment, dialect: Dialect): Piece[] {
  if (segment === 'tools') return dig(item, 'defer_loading') === true ? [] : [{ at: '', raw: item }];
  const pieces = isObject(item) && 'role' in item ? dialect.piecesOf(item) : [{ at: '', raw: item }];
  // A string that has a block after it is an instruction of its own, not a header.
  const isHeader = segment === 'system' && isBillingBlock(pieces[0]?.raw) && isObject(pieces[0]?.raw);
  return isHeader ? pieces.slice(1) : pieces;
}

export function digest(item: Json, segment: Segment, dialect: Dialect, redacted: boolean): Digest {
  const role = roleOf(item) ?? '';
  const markers: Digest['markers'][number][] = [];
  let hasMedia = false;
  let hasCitations = false;

  // Once optimised, `map` makes another kind of array, and V8 would compile every reader of this one again.
  const blocks = Array.from(piecesOf(item, segment, dialect), ({ raw }, index): Block => {
    if (redacted && raw === LEFT_OUT) return LEFT_OUT_BLOCK;
    const seen: Sightings = { mediaBytes: 0, mediaCount: 0 };
    const value = canonical(raw, seen);
    const { key, bytes, hasPlaceholder } = fingerprint(value, role);
    if (seen.marker) markers.push({ index, ttl: ttlOf(seen.marker) });
    hasMedia ||= seen.mediaCount > 0;
    hasCitations ||= seen.citations === true;
    return {
      key,
      size: bytes - seen.mediaBytes + seen.mediaCount * MEDIA_SIZE,
      kind: role === 'tool' ? 'tool_result' : (KINDS.get(value.type) ?? (seen.mediaCount > 0 ? 'media' : 'other')),
      assistant: role === 'assistant',
      cut: redacted && hasPlaceholder,
    };
  });

  // Gateways also take a marker on the message itself.
  const outer = role ? dig(item, 'cache_control') : undefined;
  if (outer && blocks.length > 0) markers.push({ index: blocks.length - 1, ttl: ttlOf(outer) });
  return { blocks, markers, hasMedia, hasCitations };
}
