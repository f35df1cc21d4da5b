import { isKeyOrder } from './cause-rules';
import type { Cause } from '../model';
import type { BlockDivergence } from '../compare/block-divergence';
import { type ValueDivergence, divergenceOfBlocks } from '../compare/value-divergence';
import { differsOnlyInWhitespace, textDivergenceOf } from '../compare/text-divergence';

/**
 * Whether the fix for a cause also cures a later difference. The fix for any other cause (keep the tools,
 * the system prompt or the history as they were) covers the whole segment.
 */
const CURES: Partial<Record<Cause, (later: ValueDivergence) => boolean>> = {
  'volatile-value': () => false,
  'key-order': isKeyOrder,
  whitespace(later) {
    const text = textDivergenceOf(later);
    return text !== undefined && differsOnlyInWhitespace(text);
  },
};

/** The block of this segment that would still break the cache once the change is fixed. */
export function nextDivergence(
  { before, after, index, text }: BlockDivergence,
  cause: Cause,
  redacted: boolean,
): number | undefined {
  const cures = CURES[cause];
  if (!cures) return undefined;
  if (cause === 'volatile-value' && text?.middles.some((middle) => middle.includes('\n'))) return index;
  for (let next = index + 1; next < Math.max(before.hashed.length, after.hashed.length); next++) {
    const blocks = [before.hashed[next], after.hashed[next]];
    if (blocks.some((block) => block?.kind === 'left-out')) return undefined;
    if (blocks[0]?.key === blocks[1]?.key) continue;
    const [old, fresh] = [before.blocks[next], after.blocks[next]];
    if (!old || !fresh) return next;
    const difference = divergenceOfBlocks(old, fresh, redacted);
    if (difference && !cures(difference)) return next;
  }
  return undefined;
}
