import { t } from '@vscode/l10n';
import { isPromised } from '../../account/item';
import { healthOfOverview, type OverviewHealth } from '../../assessment/health';
import type { MergedItem, Overview, RequestLocation } from '../../assessment/overview';
import { date } from '../../util/date';
import { count } from '../figures';
import { type Breakdown, breakdownOf } from '../words/breakdown';
import * as counted from '../words/counts';
import { breaksHeadline, type Headline } from '../words/headlines';
import type { HealthLine } from '../words/health';
import { linesOfList, type ListLine, losingSentence, type Spending } from '../words/list';
import { estimatedUsageNotice, unknownUsageNotice, unpricedNotice } from '../words/notices';
import { spentFigure } from './figures';

export const sessionCount = (amount: number): string =>
  amount === 1 ? t('1 session') : t('{0} sessions', count(amount));

export const skippedTitle = (amount: number): string =>
  amount === 1 ? t('1 file could not be read') : t('{0} files could not be read', count(amount));

export function overviewHeadlines(overview: Overview): Headline[] {
  const { totals, sessions, items } = overview;
  const { requests, broken, prompt, read, estimated, cost } = totals;
  if (requests === 0) return [];
  // The sentence about a bill that is not healthy mostly has its amount.
  const isSaid =
    healthOfOverview(overview).kind === 'losing' &&
    items.some((item) => item.loss.wasted !== undefined || (isPromised(item) && item.unit === 'dollars'));
  const headlines: (Headline | false)[] = [
    cost === undefined || isSaid
      ? {
          figure: count(sessions.length),
          label: sessions.length === 1 ? t('session') : t('sessions'),
          topic: 'requests',
        }
      : { figure: spentFigure(totals), label: t('spent in {0}', sessionCount(sessions.length)), topic: 'spent' },
    broken.count > 0 && breaksHeadline(broken.count),
    prompt > 0 && {
      figure: `${estimated > 0 ? '~' : ''}${Math.round((100 * read) / prompt)}%`,
      label: t('of prompt tokens read from cache'),
      topic: 'share-read',
    },
  ];
  return headlines.filter((headline) => headline !== false);
}

export function overviewHealth(overview: Overview): HealthLine {
  const health = healthOfOverview(overview);
  return { kind: health.kind, text: overviewHealthSentence(health, overview) };
}

function overviewHealthSentence(health: OverviewHealth, overview: Overview): string {
  const { items, sessions, skipped, since } = overview;
  if (health.kind !== 'cannot-judge') {
    return health.kind === 'losing'
      ? losingSentence(items, spendingOfAll(overview))
      : t('Healthy: no session lost anything worth acting on.');
  }
  switch (health.because) {
    case 'unfinished':
      return t('Nothing to fix in the logs that have been read so far.');
    case 'no-logs':
      return t('No logs were found. Run an agent such as Claude Code, or record one with `prefixbreak record`.');
    case 'no-requests':
      return since === undefined ? t('No requests were found.') : t('No requests since {0}.', date(since));
    case 'sessions-in-doubt': {
      const inDoubt = sessions.filter((session) => session.isInDoubt).length;
      return t('Nothing to fix was found, but {0} cannot be judged. Open one to see why.', sessionCount(inDoubt));
    }
    case 'unreadable-logs':
      return t('Nothing to fix was found, but {0}.', skippedTitle(skipped.length));
  }
}

export function spendingOfAll({ totals }: Overview): Spending {
  return { cost: totals.cost, unit: 'dollars', figure: (digits) => spentFigure(totals, false, digits) };
}

export function breakdownOfAll(
  { totals, subAgents, carried }: Overview,
  quotes = true,
): Breakdown<RequestLocation> | undefined {
  const breakdown = breakdownOf(totals.account, totals.estimated > 0, carried, quotes);
  if (subAgents.cost) breakdown?.remarks.push(t('Sub-agents spent {0} of the bill.', spentFigure(subAgents)));
  return breakdown;
}

/** The items that are large enough to list. */
export const linesOfOverview = (overview: Overview, quotes = true): ListLine<MergedItem>[] =>
  linesOfList(overview.items, spendingOfAll(overview), quotes).filter(({ item }) => !item.isMinor);

/** What the figures lack. */
export function overviewNotices(overview: Overview): string[] {
  return [damageNotice(overview), ...usageNotices(overview), pricesNotice(overview)].filter(
    (notice) => notice !== undefined,
  );
}

export function damageNotice({ badLines }: Overview): string | undefined {
  return badLines > 0 ? t('{0}, and the figures leave out what was there.', counted.badLines(badLines)) : undefined;
}

export function pricesNotice({ models }: Overview): string | undefined {
  const unpriced = models.filter(({ tally }) => tally.unpriced > 0);
  return unpriced.length > 0 ? unpricedNotice(unpriced.map(({ name }) => name)) : undefined;
}

export function usageNotices({ totals, undated }: Overview): string[] {
  const { estimated, unknown, withoutOutput } = totals;
  const notices = [
    undated > 0 && t('The period leaves out {0} with no time in the log.', counted.requests(undated)),
    estimated > 0 && estimatedUsageNotice(estimated),
    unknown > 0 && unknownUsageNotice(unknown),
    withoutOutput > 0 &&
      t('The logs have no output count for {0}, so costs leave that output out.', counted.requests(withoutOutput)),
  ];
  return notices.filter((notice) => typeof notice === 'string');
}

/** How to read the figures. */
export function overviewNote({ totals, repeated }: Overview): string | undefined {
  if (totals.requests === 0) return undefined;
  const prices = t('Amounts are API list prices. On a subscription, you are not billed these.');
  return repeated > 0 ? `${prices} ${t('A request that is in several logs counts once.')}` : prices;
}
