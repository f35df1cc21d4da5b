import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../../log/json';
import { blockAt } from '../../prompt/block-list';
import type { Logged } from '../model';
import { cachedLength, sharedLength } from '../prefix';
import type { Comparer } from './comparer';

const KEPT_BYTES = 16 * 1024 * 1024;

/**
 * Compares a request with its likely predecessor while both texts are still in memory. The comparer keeps
 * the answer, so a right guess saves reading both again, and a wrong one changes nothing.
 */
export class EarlyComparer {
  private readonly latest = new LRUCache<string | number, { logged: Logged; body: JsonObject | undefined }>({
    max: 256,
    maxSize: KEPT_BYTES,
  });

  constructor(private readonly comparer: Comparer) {}

  add(logged: Logged, body: JsonObject): void {
    const { exchange, outline } = logged;
    const thread = exchange.conversationId ?? (outline && blockAt(outline.messages, 0)?.key);
    if (!outline || thread === undefined || exchange.side || exchange.failed) return;
    const earlier = this.latest.get(thread);
    // A call on its own is not worth holding on to.
    this.latest.set(thread, { logged, body: earlier && body }, { size: earlier ? outline.size + 1 : 1 });

    const old = earlier?.logged.outline;
    if (!old || !earlier.body || (outline.stem ?? 0) < old.messages.length || outline.cut) return;
    const end = cachedLength(old);
    const shared = sharedLength(old, outline);
    if (shared >= end) return;
    this.comparer.offer(earlier.logged, earlier.body);
    this.comparer.offer(logged, body);
    this.comparer.divergences(earlier.logged, logged, end);
    const fallback = outline.breakpoints.findLast((breakpoint) => breakpoint.end <= shared);
    if (fallback) this.comparer.pathOfBlock(logged, fallback.end - 1);
  }
}
