import type { Cause, Divergence, Occasion } from '../model';
import type { Miss } from './explain';

const ASKS_FOR_SUMMARY =
  /\bsummar(?:y|i[sz]e)\b.*\b(?:conversation|chat|session|history|so far|(?:messages?|everything) above)\b|\b(?:conversation|context)\b.*\b(?:summary|compaction)\b|(?:总结|摘要).*对话|对话.*(?:总结|摘要)/i;
/** A request that drops this share of the tools, or of the history, does so on purpose. */
const MOST = 0.75;

const HEAD_CAUSES: readonly Cause[] = ['tools-changed', 'system-changed'];

/** A summary is often asked for with other tools and another system prompt, and an agent builds both afresh after one. */
export function occasionOf(
  { request: { exchange, outline }, previous }: Miss,
  cause: Cause,
  divergences: readonly Divergence[],
): Occasion | undefined {
  if (!HEAD_CAUSES.includes(cause)) return undefined;
  const { removedTools = [], addedTools = [] } = divergences[0] ?? {};
  const dropsTools =
    addedTools.length === 0 && removedTools.length > MOST * (previous.outline?.tools.length ?? Infinity);
  const changesSystem = divergences.some(({ segment }) => segment === 'system');
  // A summary is asked for once. A second such question in a row is the user's own.
  const asksForSummary = ASKS_FOR_SUMMARY.test(outline?.ask ?? '') && previous.break?.occasion !== 'summary-request';
  if (exchange.side || exchange.compactsHistory || asksForSummary || (dropsTools && changesSystem))
    return 'summary-request';

  const dropped = divergences.find((divergence) => divergence.cause === 'history-dropped')?.removedMessages ?? 0;
  return dropped > MOST * (previous.outline?.messageCount ?? Infinity) ? 'after-compaction' : undefined;
}
