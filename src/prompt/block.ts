import type { Api, BlockKind } from '../apis/api';
import { type BlockFeatures, canonical, ttlOf } from '../apis/canonical';
import type { Segment, Ttl } from '../apis/terms';
import type { Json } from '../log/json';
import { LEFT_OUT } from '../log/placeholders';
import { fingerprint } from './fingerprint';

/** All that is kept of a block once its line has been read. */
export interface HashedBlock {
  /** Of its role and canonical form. */
  readonly key: number;
  /** Roughly proportional to its tokens: UTF-8 bytes, with a flat figure for an image. */
  readonly size: number;
  readonly kind: BlockKind;
  readonly assistant: boolean;
  /** The log leaves out some of it, or all. */
  readonly cut: boolean;
}

/** All that is kept of a tool, a system block or a message. */
export interface HashedItem {
  readonly blocks: readonly HashedBlock[];
  /** `ttl` is undefined where the log hides what the breakpoint says. */
  readonly breakpoints: readonly { index: number; ttl: Ttl | undefined }[];
  readonly hasMedia: boolean;
  readonly hasCitations: boolean;
}

/** About 1,500 tokens, the most that an image costs on most models. */
const MEDIA_SIZE = 5000;

export const LEFT_OUT_BLOCK: HashedBlock = { key: 0, size: 0, kind: 'left-out', assistant: false, cut: true };

export function hashItem(item: Json, segment: Segment, api: Api, redacted: boolean): HashedItem {
  const role = api.roleOf(item, segment);
  const breakpoints: HashedItem['breakpoints'][number][] = [];
  let hasMedia = false;
  let hasCitations = false;

  // Once optimised, `map` makes another kind of array, and V8 would compile every reader of this one again.
  const blocks = Array.from(api.blocksOf(item, segment), ({ raw }, index): HashedBlock => {
    if (redacted && raw === LEFT_OUT) return LEFT_OUT_BLOCK;
    const features: BlockFeatures = { mediaBytes: 0, mediaCount: 0 };
    const value = canonical(raw, api.spelling, features);
    const { key, bytes, hasPlaceholder } = fingerprint(value, role);
    if (features.breakpoint) breakpoints.push({ index, ttl: ttlOf(features.breakpoint) });
    hasMedia ||= features.mediaCount > 0;
    hasCitations ||= features.citations === true;
    return {
      key,
      size: bytes - features.mediaBytes + features.mediaCount * MEDIA_SIZE,
      kind: api.kindOf(value, role) ?? (features.mediaCount > 0 ? 'media' : 'other'),
      assistant: role === 'assistant',
      cut: redacted && hasPlaceholder,
    };
  });

  for (const { index, value } of api.outerBreakpointsOf(item)) {
    breakpoints.push({ index: Math.min(index, blocks.length - 1), ttl: ttlOf(value) });
  }
  return { blocks, breakpoints, hasMedia, hasCitations };
}
