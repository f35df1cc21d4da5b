import { t } from '@vscode/l10n';
import { count, loss, money, percentRead } from '../figures';
import { lossFigure, spentFigure } from '../overview/figures';
import type { SubAgentTotals } from '../overview/tally';
import type { Reading } from '../reading';
import * as counted from './counts';

export interface Headline {
  figure: string;
  label: string;
  tone: 'plain' | 'loss';
}

export function headlinesOf({ totals, broken, subAgents }: Reading): Headline[] {
  const estimated = totals.estimated > 0;
  const headlines: Headline[] = [
    { figure: count(totals.requests), label: totals.requests === 1 ? t('request') : t('requests'), tone: 'plain' },
  ];
  if (totals.cost !== undefined) {
    const isPartial = totals.unknown + totals.unpriced + totals.withoutOutput > 0;
    headlines.push({
      figure: money(totals.cost, estimated) + (isPartial ? '+' : ''),
      label: t('spent'),
      tone: 'plain',
    });
  }
  if (totals.breaks > 0) {
    const figure = loss(
      totals.wasted,
      totals.lostTokens,
      broken.some((request) => request.break.estimated),
    );
    const isPartial = totals.wasted !== undefined && broken.some((request) => request.break.wasted === undefined);
    headlines.push({
      figure: figure + (isPartial ? '+' : ''),
      label: t('lost to {0}', counted.breaks(totals.breaks)),
      tone: 'loss',
    });
  }
  const figure = percentRead(totals);
  if (figure) headlines.push({ figure, label: t('of prompt tokens read from cache'), tone: 'plain' });
  if (subAgents) headlines.push(subAgentsHeadline(subAgents));
  return headlines;
}

/** The log's own totals leave its sub-agents out. */
function subAgentsHeadline({ logs, damagedLogs, tally }: SubAgentTotals): Headline {
  const spent = logs === 1 ? t('more in 1 sub-agent') : t('more in {0} sub-agents', logs);
  const { broken } = tally;
  return {
    figure: spentFigure(tally, damagedLogs > 0),
    label:
      broken.count > 0 ? t('{0} ({1} lost to {2})', spent, lossFigure(broken), counted.breaks(broken.count)) : spent,
    tone: 'plain',
  };
}
