import { t } from '@vscode/l10n';
import type { Item } from '../../account/item';
import type { MergedItem } from '../../assessment/overview';
import { count, duration, roughCount } from '../figures';
import { quoted } from '../visible-text';
import { breakClause, sentence } from './breaks';
import { CAUSES } from './causes';
import { namesHosts } from './circumstances';
import * as counted from './counts';
import { divergenceClause, publicPlaceOf } from './divergences';
import { patternWords } from './patterns';

type Told = Pick<Item, 'story' | 'setup' | 'count' | 'loss'> & Partial<Pick<MergedItem, 'reason' | 'withinTurn'>>;

/** What happened. Without `quotes` it says where a change is, and holds no text from the log. */
export function storySummary(told: Told, quotes: boolean): string {
  const { cause, kind, divergence, pattern, turns, break: broke } = told.story;
  if (pattern) return patternWords(pattern).summary;
  if (kind === 'habit') return habitSummary(told, quotes);
  if (!quotes && namesHosts(broke?.circumstance))
    return t('The request was served by another host than the one before it.');
  if (!quotes && divergence && !broke?.compactionStage)
    return t('The first difference is at {0}.', publicPlaceOf(divergence));
  if (!broke) return divergence ? sentence(divergenceClause(divergence)) : CAUSES[cause].label();

  const what = sentence(breakClause(broke));
  const times = told.loss.count;
  if (times <= 1) return what;
  const ofUser = told.setup.agent && userActionSummary(told);
  if (ofUser) return ofUser;
  if (turns?.broken !== times) return `${what} ${t('This is the costliest of {0} such cases.', count(times))}`;
  const figures = [count(turns.broken), count(turns.of)];
  return `${what} ${cause === 'tools-changed' ? t('The tools changed on {0} of {1} turns.', ...figures) : t('The cache broke like this on {0} of {1} turns.', ...figures)}`;
}

/** For a ready-made agent such as Claude Code: what the user did, several times. Undefined if they did nothing. */
function userActionSummary({ story: { cause, break: broke }, loss, withinTurn }: Told): string | undefined {
  const times = t('{0} times', count(loss.count));
  if (broke?.circumstance?.kind === 'expired') {
    const lifetime = duration(broke.circumstance.lifetime);
    if (!broke.circumstance.isPromised)
      return t('{0} a session paused for more than {1}, and its cache likely expired.', times, lifetime);
    return withinTurn === loss.count
      ? t(
          '{0} the agent waited more than {1}, for a tool or for your approval, and its cache expired.',
          times,
          lifetime,
        )
      : t('{0} a session paused for more than {1}, and its cache expired.', times, lifetime);
  }
  if (cause === 'resumed') return t('{0} a session was resumed, which likely changed the start of its prompt.', times);
  return cause === 'model-changed' ? t('{0} the model was switched in the middle of a session.', times) : undefined;
}

function habitSummary({ story: { cause, quote }, count: times, loss, setup, reason }: Told, quotes: boolean): string {
  const [requests, tokens] = [counted.requests(times), roughCount(loss.lostTokens ?? 0, true)];
  if (reason === 'pause')
    return t(
      'Conversations begin more than {0} apart, so each pays again for their shared prefix.',
      duration(setup.lifetime),
    );
  if (reason === 'own-keys')
    return t(
      'Conversations with the same prefix each have their own {0}, so each pays for that prefix again.',
      quoted(setup.cacheKeyField ?? ''),
    );
  switch (cause) {
    case 'no-breakpoints':
      return t('With no breakpoint, {0} paid in full for text that had been sent before.', requests);
    case 'stalled-breakpoint':
      return t(
        'In {0} the last breakpoint stayed put while the history grew, so the rest was paid for in full.',
        requests,
      );
    case 'fork-missed':
      return times === 1
        ? t('This session is a fork, and paid again for {0} tokens of its parent’s history.', tokens)
        : t('{0} forks paid again for {1} tokens of their parents’ histories.', count(times), tokens);
    case 'never-cached':
      return t(
        '{0} sent the same start again, {1} tokens in all, and the host did not read it from its cache.',
        requests,
        tokens,
      );
    default: {
      if (reason === 'provider')
        return t('{0} did not read {1} tokens that the host should have had in its cache.', requests, tokens);
      const paid = t('{0} paid again for {1} tokens that had just been sent.', requests, tokens);
      return quote && quotes ? `${paid} ${t('That includes {0}.', quoted(`${quote} …`))}` : paid;
    }
  }
}
