import { t } from '@vscode/l10n';
import type { BreakStory } from '../../account/item';
import type { Break, Broken, Request } from '../../analysis/model';
import { count, loss } from '../figures';
import { quoted } from '../visible-text';
import { CAUSES } from './causes';
import { circumstanceClause } from './circumstances';
import { divergenceClause } from './divergences';

/** The cause of a break as it was in this log, with no full stop. */
export function breakClause({ circumstance, divergences: [first], hadTimeLeft, compactionStage }: BreakStory): string {
  if (compactionStage === 'summary-request')
    return t('A summary or another side job sent the conversation with other tools or another system prompt');
  if (compactionStage === 'after-compaction')
    return t('The first request after a compaction came with other tools or another system prompt');
  if (circumstance) return circumstanceClause(circumstance);
  if (first) return divergenceClause(first);
  return hadTimeLeft
    ? t('The cache missed, although the prompt began as before and the cache had time left')
    : t('The cache missed, although the prompt began as before. The log cannot tell whether the cache had expired');
}

export function serverVerdictOf({ exchange: { missReason } }: Request): string | undefined {
  if (!missReason) return undefined;
  const { type, tokens } = missReason;
  return tokens === undefined
    ? t('The server says: {0}.', quoted(type))
    : t('The server says: {0}, {1} tokens missed.', quoted(type), count(tokens));
}

/** Says where the cache read ended. That is at a breakpoint, which is often far before the divergence. */
function fallbackSentence({ usage, break: { readEndedAt } }: Broken): string | undefined {
  if (usage?.cacheRead === 0) return t('Nothing was read from the cache.');
  return (
    readEndedAt &&
    t(
      'Only the first {1} tokens were read from the cache, up to the end of {0}.',
      readEndedAt,
      count(usage?.cacheRead, usage?.source === 'estimated'),
    )
  );
}

export function lossOf({ wasted, lostTokens, estimated }: Break): string {
  return loss(wasted, lostTokens, estimated);
}

export function labelOf({ cause, evidence }: Break): string {
  const label = CAUSES[cause].label();
  return evidence === 'predicted' ? t('{0} (predicted)', label) : label;
}

/** What else there is to say about a break, after its cause. */
export function remarksOn(request: Broken): string[] {
  return [fallbackSentence(request), serverVerdictOf(request)].filter((remark) => remark !== undefined);
}

/** A heading with the cause and the loss, and sentences that explain the break. The advice is separate. */
export function explanationOf(request: Broken): { heading: string; sentences: string[] } {
  return {
    heading: t('{0}, {1} lost', labelOf(request.break), lossOf(request.break)),
    sentences: [sentence(breakClause(request.break)), ...remarksOn(request)],
  };
}

export function sentence(clause: string): string {
  return t('{0}.', clause);
}
