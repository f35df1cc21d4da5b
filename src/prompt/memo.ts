import { LRUCache } from 'lru-cache';
import type { Json } from '../log/json';
import { type Digest, digest, keyOf } from './block';
import type { BlockList } from './block-list';
import { type CacheRules, cacheRulesFor } from './cache-rules';
import type { Dialect, Segment } from './dialect';

/** What the outliner has worked out before, for one dialect and one kind of log. */
export class Memo {
  private readonly ofObjects = {
    tools: new WeakMap<object, Digest>(),
    system: new WeakMap<object, Digest>(),
    messages: new WeakMap<object, Digest>(),
  };
  /** For a system prompt that is one string, which has no identity to go by. */
  private readonly ofSystemTexts = new LRUCache<string, Digest>({ max: 16 });
  private readonly heads = new LRUCache<string, BlockList>({ max: 256 });
  private readonly settingsKeys = new LRUCache<string, number>({ max: 64, memoMethod: keyOf });
  private readonly rules = new Map<string, CacheRules>();

  constructor(
    private readonly dialect: Dialect,
    private readonly redacted: boolean,
  ) {}

  digest(item: Json, segment: Segment): Digest {
    const isObject = typeof item === 'object' && item !== null;
    const isSystemText = typeof item === 'string' && segment === 'system';
    let digested = isObject
      ? this.ofObjects[segment].get(item)
      : isSystemText
        ? this.ofSystemTexts.get(item)
        : undefined;
    if (digested) return digested;
    digested = digest(item, segment, this.dialect, this.redacted);
    if (isObject) this.ofObjects[segment].set(item, digested);
    else if (isSystemText) this.ofSystemTexts.set(item, digested);
    return digested;
  }

  /** Most requests have the tools and system prompt of an earlier one, and can have its list too. */
  share(segment: Segment, list: BlockList): BlockList {
    if (segment === 'messages') return list;
    const known = this.heads.get(list.hash);
    if (known?.length === list.length && known.chunks.every((chunk, index) => chunk === list.chunks[index]))
      return known;
    this.heads.set(list.hash, list);
    return list;
  }

  settingsKey(settings: string): number {
    return this.settingsKeys.memo(settings);
  }

  rulesFor(model: string | undefined, asksForDay: boolean): CacheRules {
    const key = `${asksForDay} ${model}`;
    const rules = this.rules.get(key) ?? cacheRulesFor(model, this.dialect, asksForDay);
    this.rules.set(key, rules);
    return rules;
  }
}
