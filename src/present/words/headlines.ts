import { t } from '@vscode/l10n';
import { isPromised } from '../../account/item';
import { losingItemsOf } from '../../assessment/health';
import { type SubAgentSums, sumsOf } from '../../assessment/sums';
import type { Reading } from '../../reading/reading';
import { reproductionOf } from '../../replay/plan';
import { costOfAll, count, percentRead } from '../figures';
import { lossFigure, spentFigure } from '../overview/figures';
import * as counted from './counts';

/** One of the totals at the top of a report or a view, such as "$2.10 spent". */
export interface Headline {
  topic: 'requests' | 'spent' | 'breaks' | 'share-read' | 'reproduced' | 'sub-agents';
  figure: string;
  label: string;
}

export function headlinesOf(reading: Reading): Headline[] {
  const { totals, subAgents } = sumsOf(reading);
  const shareRead = percentRead(totals);
  const headlines: (Headline | false)[] = [
    { topic: 'requests', figure: count(totals.requests), label: totals.requests === 1 ? t('request') : t('requests') },
    // The sentence about a log that loses money has it.
    totals.cost !== undefined &&
      (reading.plan?.unit === 'tokens' ||
        losingItemsOf(reading).every((item) => item.loss.wasted === undefined && !isPromised(item))) && {
        topic: 'spent',
        figure: costOfAll(totals),
        label: t('spent'),
      },
    totals.breaks > 0 && breaksHeadline(totals.breaks),
    shareRead !== undefined && { topic: 'share-read', figure: shareRead, label: t('of prompt tokens read from cache') },
    reproducedHeadline(reading),
    subAgents !== undefined && subAgentsHeadline(subAgents),
  ];
  return headlines.filter((headline) => headline !== false);
}

/** The log's own totals leave its sub-agents out. */
function subAgentsHeadline({ logs, damagedLogs, tally }: SubAgentSums): Headline {
  const spent = logs === 1 ? t('more in 1 sub-agent') : t('more in {0} sub-agents', logs);
  const { broken } = tally;
  return {
    topic: 'sub-agents',
    figure: spentFigure(tally, damagedLogs > 0),
    label:
      broken.count > 0 ? t('{0} ({1} lost to {2})', spent, lossFigure(broken), counted.breaks(broken.count)) : spent,
  };
}

export const breaksHeadline = (breaks: number): Headline => ({
  topic: 'breaks',
  figure: count(breaks),
  label: breaks === 1 ? t('break') : t('breaks'),
});

/** How far to trust a promised saving. */
function reproducedHeadline({ plan, items }: Reading): Headline | false {
  const { reproduced, of } = reproductionOf(plan);
  const figure = t('{0} of {1}', count(reproduced), count(of));
  return (
    of > 0 &&
    items.some(({ reason }) => reason === 'step') && {
      topic: 'reproduced',
      figure,
      label: t('logged reads match the replay'),
    }
  );
}
