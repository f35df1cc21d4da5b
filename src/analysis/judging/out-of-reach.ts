import { cachedLength, positionsBetween } from '../prefix';
import type { Explanation, Miss } from './miss';

/**
 * A breakpoint finds an entry only at its own place or a few positions before it. This holds if no breakpoint of the
 * request finds the predecessor's entry.
 */
export function outOfReach({ request: { outline, rules }, previous }: Miss): Explanation | undefined {
  if (rules.storesUnasked || !rules.honoursBreakpoints) return undefined;
  if (!outline || outline.cut || !previous.outline || previous.outline.cut) return undefined;
  const entryEnd = cachedLength(previous.outline);
  const nextBreakpoint = outline.entryEnds.find((breakpoint) => breakpoint.end >= entryEnd);
  if (!nextBreakpoint) {
    const kind = outline.entryEnds.length === 0 ? 'breakpoints-gone' : 'breakpoint-moved-back';
    return { cause: 'out-of-reach', circumstance: { kind } };
  }
  const positions = positionsBetween(outline, entryEnd, nextBreakpoint.end);
  if (positions < rules.lookback) return undefined;
  return { cause: 'out-of-reach', circumstance: { kind: 'lookback', positions } };
}
