import type { LRUCache } from 'lru-cache';
import type { Api, BlockKind } from '../apis/api';
import { canonical, noFeatures, ttlOf } from '../apis/canonical';
import type { Segment, Ttl } from '../apis/terms';
import { MEDIA_SIZE } from '../formats/additions';
import type { Json } from '../util/json';
import { holdsPlaceholder, LEFT_OUT } from '../log/placeholders';
import { fingerprint } from './fingerprint';

/** All that is kept of a block once its line has been read. */
export interface HashedBlock {
  /** Of its role and canonical form. */
  readonly key: number;
  /** Roughly proportional to its tokens: UTF-8 bytes, with a flat figure for an image. */
  readonly size: number;
  readonly kind: BlockKind;
  readonly assistant: boolean;
  /** It is a system message among the others. */
  readonly instructs?: boolean;
  /** The tool that it defines, calls, or is a result of. */
  readonly toolName?: string;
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

/** The tool of each recent call, by the call's id. A result names only that id. */
export type RecentCalls = LRUCache<string, string>;

export const LEFT_OUT_BLOCK: HashedBlock = { key: 0, size: 0, kind: 'left-out', assistant: false, cut: true };

export function hashItem(item: Json, segment: Segment, api: Api, masked: boolean, calls?: RecentCalls): HashedItem {
  const role = api.roleOf(item, segment);
  const breakpoints: HashedItem['breakpoints'][number][] = [];
  let hasMedia = false;
  let hasCitations = false;

  const blocks: HashedBlock[] = [];
  for (const { raw } of api.blocksOf(item, segment)) {
    if (masked && raw === LEFT_OUT) {
      blocks.push(LEFT_OUT_BLOCK);
      continue;
    }
    const features = noFeatures();
    const value = canonical(raw, api.spelling, features);
    const { key, bytes } = fingerprint(value, role);
    if (features.breakpoint) breakpoints.push({ index: blocks.length, ttl: ttlOf(features.breakpoint) });
    hasMedia ||= features.mediaCount > 0;
    hasCitations ||= features.citations;
    const kind = api.kindOf(value, role) ?? (features.mediaCount > 0 ? 'media' : 'other');
    const isToolUse = kind === 'tool-call' || kind === 'tool-result';
    blocks.push({
      key,
      size: bytes - features.mediaBytes + features.mediaCount * MEDIA_SIZE,
      kind,
      assistant: role === 'assistant',
      instructs: segment === 'messages' && (role === 'system' || role === 'developer'),
      toolName:
        segment === 'tools' ? api.toolNameOf(raw) : isToolUse ? toolIn(api.toolUseOf(raw, item), calls) : undefined,
      cut: masked && holdsPlaceholder(value),
    });
  }

  for (const { index, value } of api.outerBreakpointsOf(item)) {
    breakpoints.push({ index: Math.min(index, blocks.length - 1), ttl: ttlOf(value) });
  }
  return { blocks, breakpoints, hasMedia, hasCitations };
}

function toolIn({ id, name }: ReturnType<Api['toolUseOf']>, calls: RecentCalls | undefined): string | undefined {
  if (typeof id !== 'string') return name;
  if (name !== undefined) calls?.set(id, name);
  return name ?? calls?.get(id);
}
