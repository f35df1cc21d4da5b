import { t } from '@vscode/l10n';
import { isBroken, type Request } from '../../analysis/model';
import { totalsOf } from '../../analysis/totals';
import { groupBy } from '../../log/maps';
import { type Charge, CHARGES, dollars, sumKnown, tokensFor } from '../../pricing/cost';
import { costOfAll, count, money, rate, UNKNOWN } from '../figures';
import * as counted from '../words/counts';
import { titleOf } from '../words/requests';
import type { Catalogue } from './catalogue';

/** Enough for the lines to visibly add up. */
const DIGITS = 4;

const LABELS: Record<Charge, () => string> = {
  input: () => t('Uncached input'),
  cacheWrite5m: () => t('Cache write, 5m'),
  cacheWrite1h: () => t('Cache write, 1h'),
  cacheRead: () => t('Cache read'),
  output: () => t('Output'),
};

export interface CostCard {
  title: string;
  lines: { label: string; tokens: string; rate: string; dollars: string }[];
  sums: { label: string; dollars: string; tone: 'total' | 'plain' | 'loss' }[];
  notes: string[];
}

export function costCardOf(catalogue: Catalogue, id: string): CostCard | undefined {
  const request = catalogue.requestOf(id);
  if (request) return card(titleOf(request), [request]);
  const group = catalogue.group(id);
  return group && card(`${group.title} · ${counted.requests(group.requests.length)}`, group.requests);
}

function card(title: string, requests: readonly Request[]): CostCard {
  const totals = totalsOf(requests);
  const used = requests.filter((request) => request.usage);
  const sums: CostCard['sums'] = [{ label: t('Total'), dollars: costOfAll(totals, DIGITS), tone: 'total' }];
  if (totals.breaks > 0) {
    const estimated = requests.filter(isBroken).some((request) => request.break.estimated);
    const { cost, wasted } = totals;
    const onHit = cost === undefined || wasted === undefined ? undefined : Math.max(0, cost - wasted);
    sums.push(
      { label: t('On a hit'), dollars: money(onHit, estimated || totals.estimated > 0, DIGITS), tone: 'plain' },
      { label: t('Lost'), dollars: money(wasted, estimated, DIGITS), tone: 'loss' },
    );
  }
  const notes = [
    totals.unknown > 0 && t('Usage is unknown for {0}, which the totals leave out.', counted.requests(totals.unknown)),
    requests.some(({ failed, usage }) => failed && !usage) && t('A failed request has no usage in the log.'),
    totals.estimated > 0 && t('~ is an estimate: the log’s usage is missing or incomplete here.'),
    totals.unpriced > 0 && t('No price is known for this model. Give it in the `prefixbreak.prices` setting.'),
    used.some(({ usage }) => usage?.billed !== undefined) && t('The total is what the gateway says it charged.'),
  ];
  return {
    title,
    lines: CHARGES.flatMap((charge) => linesFor(charge, used)),
    sums,
    notes: notes.filter((note) => note !== false),
  };
}

/** One line for each rate, since a turn can span models and price tiers. */
function linesFor(charge: Charge, requests: readonly Request[]): CostCard['lines'] {
  const byRate = groupBy(requests, ({ rates }) => rates?.[charge] ?? null);
  const lines = [...byRate].map(([price, members]) => {
    const tokens = sumKnown(members, ({ usage }) => usage && tokensFor(charge, usage));
    const estimated = members.some(({ usage }) => usage?.source === 'estimated') && charge !== 'output';
    const cost = tokens === undefined || price === null ? undefined : dollars(tokens, price);
    return {
      label: LABELS[charge](),
      tokens: count(tokens, estimated),
      rate: price === null ? UNKNOWN : rate(price),
      dollars: money(cost, estimated, DIGITS),
    };
  });
  const charged = lines.filter(({ tokens }) => !/^~?0$/.test(tokens));
  return charged.length > 0 ? charged : lines.slice(0, 1);
}
