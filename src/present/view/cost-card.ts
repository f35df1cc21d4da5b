import { t } from '@vscode/l10n';
import { isBroken, type Request } from '../../analysis/model';
import { totalsOf } from '../../analysis/totals';
import { promptTokensOf } from '../../apis/outcome';
import type { Ttl } from '../../apis/terms';
import { type Charge, CHARGES, dollars, listCost, type PricedPass, sumKnown, tokensFor } from '../../providers/cost';
import { groupBy } from '../../util/maps';
import { costOfAll, count, money, rate, UNKNOWN, withPlus } from '../figures';
import { newTextSentence } from '../words/breakdown';
import * as counted from '../words/counts';
import { missingOutputNotice, unknownUsageNotice } from '../words/notices';
import { titleOf } from '../words/requests';
import type { Catalogue } from './catalogue';
import { matcherFor } from './filter';
import { type Filter, NO_FILTER } from './state';

/** Decimal places. With fewer, the lines would not seem to add up to the total. */
const DIGITS = 4;

const LABELS: Record<Charge, (longerTtl: Ttl | undefined) => string> = {
  input: () => t('Uncached input'),
  cacheWrite5m: () => t('Cache write'),
  cacheWrite1h: (ttl) => t('Cache write, {0}', ttl ?? ''),
  cacheRead: () => t('Cache read'),
  output: () => t('Output'),
};

const PASS_LABELS: Record<PricedPass['pass']['kind'], () => string> = {
  compaction: () => t('Compaction'),
  advisor: () => t('Advisor'),
  declined: () => t('Declined attempt'),
};

/** The pop-up that breaks a cost down into tokens × rate = dollars. */
export interface CostCard {
  title: string;
  lines: { label: string; tokens: string; rate: string; dollars: string }[];
  sums: { label: string; dollars: string; tone: 'total' | 'plain' | 'loss' }[];
  notes: string[];
}

/** A group's card, like its row, adds up the requests that pass the filter. */
export function costCardOf(catalogue: Catalogue, id: string, filter: Filter = NO_FILTER): CostCard | undefined {
  const request = catalogue.requestOf(id);
  if (request) return card(titleOf(request), [request], newTextSentence(request, catalogue.reading));
  const group = catalogue.group(id);
  if (!group) return undefined;
  const matching = group.requests.filter(matcherFor(filter, catalogue));
  return card(`${group.title} · ${counted.requests(matching.length)}`, matching);
}

function card(title: string, requests: readonly Request[], remark?: string): CostCard {
  const totals = totalsOf(requests);
  const used = requests.filter((request) => request.usage);
  const sums: CostCard['sums'] = [{ label: t('Total'), dollars: costOfAll(totals, DIGITS), tone: 'total' }];
  if (totals.breaks > 0) {
    const broken = requests.filter(isBroken);
    const estimated = broken.some((request) => request.break.estimated);
    const lacksLoss = broken.some((request) => request.break.wasted === undefined);
    const { cost, wasted } = totals;
    const onHit = cost === undefined || wasted === undefined ? undefined : Math.max(0, cost - wasted);
    sums.push(
      {
        label: t('On a hit'),
        dollars: costOfAll({ ...totals, cost: onHit, estimated: totals.estimated + Number(estimated) }, DIGITS),
        tone: 'plain',
      },
      { label: t('Lost'), dollars: withPlus(money(wasted, estimated, DIGITS), lacksLoss), tone: 'loss' },
    );
  }
  const notes = [
    remark,
    totals.unknown > 0 && unknownUsageNotice(totals.unknown),
    requests.some(({ failed, usage }) => failed && !usage) && t('A failed request has no usage in the log.'),
    totals.estimated > 0 && t('~ is an estimate: the log’s usage is missing or incomplete here.'),
    totals.loggedWithoutOutput > 0 && missingOutputNotice(totals.loggedWithoutOutput),
    totals.unpriced > 0 && t('No price is known for this model. Give it in the `prefixbreak.prices` setting.'),
    used.some(({ usage }) => usage?.billed !== undefined) && t('The total is what the gateway says it charged.'),
  ];
  return {
    title,
    lines: [
      ...CHARGES.flatMap((charge) => linesFor(charge, used, totals.unknown > 0)),
      ...used.flatMap((request) => request.extraPasses.map(extraPassLine)),
    ],
    sums,
    notes: notes.filter((note) => typeof note === 'string'),
  };
}

/**
 * An extra pass is work that the server did beside the request, such as a compaction. Its tokens have several rates,
 * and its one line shows their mean.
 */
function extraPassLine({ pass, rates }: PricedPass): CostCard['lines'][number] {
  const tokens = promptTokensOf(pass) + (pass.output ?? 0);
  const cost = rates && listCost(pass, rates);
  return {
    label: PASS_LABELS[pass.kind](),
    tokens: count(tokens),
    rate: cost === undefined || tokens === 0 ? UNKNOWN : rate((cost * 1e6) / tokens),
    dollars: money(cost, false, DIGITS),
  };
}

/** One line for each rate, since a turn can span models and price tiers. */
function linesFor(charge: Charge, requests: readonly Request[], lacksRequests: boolean): CostCard['lines'] {
  const longer = requests.find(({ rules }) => rules.longerLifetime)?.rules.longerLifetime;
  if (charge === 'cacheWrite1h' && !longer) return [];
  const byRate = groupBy(requests, ({ rates }) => rates?.[charge] ?? null);
  const lines = [...byRate].map(([price, members]) => {
    const tokens = sumKnown(members, ({ usage }) => usage && tokensFor(charge, usage));
    const estimated = members.some(({ usage }) => usage?.source === 'estimated') && charge !== 'output';
    const cost = tokens === undefined || price === null ? undefined : dollars(tokens, price);
    const isPartial = lacksRequests || members.some(({ usage }) => usage && tokensFor(charge, usage) === undefined);
    return {
      label: LABELS[charge](longer?.ttl),
      tokens: withPlus(count(tokens, estimated), isPartial),
      rate: price === null ? UNKNOWN : rate(price),
      dollars: withPlus(money(cost, estimated, DIGITS), isPartial),
    };
  });
  const charged = lines.filter(({ tokens }) => !/^~?0\+?$/.test(tokens));
  return charged.length > 0 ? charged : lines.slice(0, 1);
}
