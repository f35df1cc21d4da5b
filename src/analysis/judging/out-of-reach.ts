import { cachedLength, headLength, positionsBetween } from '../prefix';
import type { Explanation, Miss } from './miss';

/**
 * A breakpoint finds an entry only at its own place or a few positions before it. This holds if no breakpoint of the
 * request finds the predecessor's entry. Beside a change to the tools or the system prompt, it tells whether that
 * would still be so with the change fixed.
 */
export function outOfReach({ request: { outline, rules }, previous, divergences }: Miss): Explanation | undefined {
  if (rules.storesUnasked || !rules.honoursBreakpoints) return undefined;
  if (!outline || outline.cut || !previous.outline || previous.outline.cut) return undefined;
  if (divergences.some(({ segment }) => segment === 'messages')) return undefined;

  // A tool or a system block that was added or removed moves every block after it.
  const shift = divergences.length > 0 ? headLength(outline) - headLength(previous.outline) : 0;
  const entryEnd = cachedLength(previous.outline) + shift;
  const nextBreakpoint = outline.entryEnds.find((breakpoint) => breakpoint.end >= entryEnd);
  if (!nextBreakpoint) {
    const kind = outline.entryEnds.length === 0 ? 'breakpoints-gone' : 'breakpoint-moved-back';
    return { cause: 'out-of-reach', circumstance: { kind } };
  }
  const positions = positionsBetween(outline, entryEnd, nextBreakpoint.end);
  if (positions < rules.lookback) return undefined;
  return { cause: 'out-of-reach', circumstance: { kind: 'lookback', positions } };
}
