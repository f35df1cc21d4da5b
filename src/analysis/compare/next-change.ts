import { isKeyOrder } from '../causes/change-rules';
import type { Cause } from '../model';
import type { Change } from './change';
import { type Difference, differenceOf } from './difference';
import { differsOnlyInWhitespace, textChangeOf } from './text-change';

/**
 * Whether the fix for a cause also cures a later difference. The fix for any other cause (keep the tools,
 * the system prompt or the history as they were) covers the whole segment.
 */
const CURES: Partial<Record<Cause, (later: Difference) => boolean>> = {
  'volatile-value': () => false,
  'key-order': isKeyOrder,
  whitespace(later) {
    const text = textChangeOf(later);
    return text !== undefined && differsOnlyInWhitespace(text);
  },
};

/** The block of this segment that would still break the cache once the change is fixed. */
export function nextChange(
  { before, after, index, text }: Change,
  cause: Cause,
  redacted: boolean,
): number | undefined {
  const cures = CURES[cause];
  if (!cures) return undefined;
  if (cause === 'volatile-value' && text?.middles.some((middle) => middle.includes('\n'))) return index;
  for (let next = index + 1; next < Math.max(before.blocks.length, after.blocks.length); next++) {
    const blocks = [before.blocks[next], after.blocks[next]];
    if (blocks.some((block) => block?.kind === 'left-out')) return undefined;
    if (blocks[0]?.key === blocks[1]?.key) continue;
    const [old, fresh] = [before.parts[next], after.parts[next]];
    if (!old || !fresh) return next;
    const difference = differenceOf(old, fresh, redacted);
    if (difference && !cures(difference)) return next;
  }
  return undefined;
}
