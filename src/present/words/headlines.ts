import { t } from '@vscode/l10n';
import { costOfAll, count, loss, percentRead, withPlus } from '../figures';
import { lossFigure, spentFigure } from '../overview/figures';
import type { SubAgentTotals } from '../overview/tally';
import type { Reading } from '../reading';
import * as counted from './counts';

/** One of the totals at the top of a report or a view, such as "$2.10 spent". */
export interface Headline {
  topic: 'requests' | 'spent' | 'lost' | 'share-read' | 'sub-agents';
  figure: string;
  label: string;
}

export function headlinesOf(reading: Reading): Headline[] {
  const { totals, subAgents } = reading;
  const shareRead = percentRead(totals);
  const headlines: (Headline | false)[] = [
    { topic: 'requests', figure: count(totals.requests), label: totals.requests === 1 ? t('request') : t('requests') },
    totals.cost !== undefined && { topic: 'spent', figure: costOfAll(totals), label: t('spent') },
    totals.breaks > 0 && lostHeadline(reading),
    shareRead !== undefined && { topic: 'share-read', figure: shareRead, label: t('of prompt tokens read from cache') },
    subAgents !== undefined && subAgentsHeadline(subAgents),
  ];
  return headlines.filter((headline) => headline !== false);
}

function lostHeadline({ totals, broken }: Reading): Headline {
  const isEstimated = broken.some((request) => request.break.estimated);
  const isPartial = totals.wasted !== undefined && broken.some((request) => request.break.wasted === undefined);
  return {
    topic: 'lost',
    figure: withPlus(loss(totals.wasted, totals.lostTokens, isEstimated), isPartial),
    label: t('lost to {0}', counted.breaks(totals.breaks)),
  };
}

/** The log's own totals leave its sub-agents out. */
function subAgentsHeadline({ logs, damagedLogs, tally }: SubAgentTotals): Headline {
  const spent = logs === 1 ? t('more in 1 sub-agent') : t('more in {0} sub-agents', logs);
  const { broken } = tally;
  return {
    topic: 'sub-agents',
    figure: spentFigure(tally, damagedLogs > 0),
    label:
      broken.count > 0 ? t('{0} ({1} lost to {2})', spent, lossFigure(broken), counted.breaks(broken.count)) : spent,
  };
}
