import { LRUCache } from 'lru-cache';
import { blockAt } from '../../prompt/block-list';
import type { Prompt } from '../../prompt/prompt';
import type { OutlinedRequest } from '../../providers/outlined-request';
import { cachedLength, sharedLength } from '../prefix';
import type { Comparer } from './comparer';

const KEPT_BYTES = 16 * 1024 * 1024;

/**
 * Compares a request with its likely predecessor while both texts are still in memory. The comparer keeps
 * the answer, so a right guess saves reading both again, and a wrong one changes nothing.
 */
export class EarlyComparer {
  private readonly latest = new LRUCache<
    string | number,
    { logged: OutlinedRequest; prompt: (() => Prompt) | undefined }
  >({
    max: 256,
    maxSize: KEPT_BYTES,
  });

  constructor(private readonly comparer: Comparer) {}

  add(logged: OutlinedRequest, prompt: () => Prompt): void {
    const { exchange, outline } = logged;
    const thread = exchange.conversationId ?? (outline && blockAt(outline.messages, 0)?.key);
    if (!outline || thread === undefined || exchange.side || exchange.failed) return;
    const earlier = this.latest.get(thread);
    // Text is kept only from a conversation's second request on, since most single calls have no successor.
    this.latest.set(thread, { logged, prompt: earlier && prompt }, { size: earlier ? outline.size + 1 : 1 });

    const old = earlier?.logged.outline;
    if (!old || !earlier.prompt || outline.cut) return;
    // A shorter history is a compaction where the log names the conversation, and else more likely another one.
    if (exchange.conversationId === undefined && (outline.blocksBeforeReply ?? 0) < old.messages.length) return;
    const end = cachedLength(old);
    const shared = sharedLength(old, outline);
    if (shared >= end) return;
    this.comparer.offer(earlier.logged, earlier.prompt());
    this.comparer.offer(logged, prompt());
    this.comparer.divergences(earlier.logged, logged, end);
    const fallback = outline.entryEnds.findLast((breakpoint) => breakpoint.end <= shared);
    if (fallback) this.comparer.pathOfBlock(logged, fallback.end - 1);
  }
}
