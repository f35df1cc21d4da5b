import { t } from '@vscode/l10n';
import type { Projection } from '../../assessment/projection';
import { count, money } from '../figures';

/** A projection is not good for more than three digits. */
function roughMoney(dollars: number): string {
  return dollars >= 100 ? `$${count(Number(dollars.toPrecision(3)))}` : money(dollars);
}

export function monthlySentence({ requests, isOwnRate, cost, costAfter }: Projection): string {
  const lead = isOwnRate
    ? t('Projected at this log’s rate of {0} requests a month: {1}.', count(requests), roughMoney(cost))
    : t('Projected to {0} such requests a month: {1}.', count(requests), roughMoney(cost));
  return costAfter < cost ? `${lead} ${t('Fixing saves about {0} of it.', roughMoney(cost - costAfter))}` : lead;
}

/** What a month makes of one item of the list. */
export function monthlyRemarks(projection: Projection | undefined, id: string): string[] {
  const step = projection?.steps.find((one) => one.id === id);
  if (!projection || !step) return [];
  if (step.saving === undefined)
    return [
      t('Left out of the projection: at that rate, calls keep the cache warm, which can make this step needless.'),
    ];
  return [
    projection.steps.length > 1 && t('Saves about {0} a month.', roughMoney(step.saving)),
    step.isPartlyNeedless &&
      t('So many calls keep the cache warm, which can make its part about lifetimes or fewer breakpoints needless.'),
  ].filter((remark) => remark !== false);
}

export const noMonthlySentence = (): string =>
  t('There is no monthly amount, since the cost of these requests is unknown.');
