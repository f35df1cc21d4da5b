import { t } from '@vscode/l10n';
import { isPromised, type Item, type LoggedItem, savingOf } from '../../account/item';
import { sumOfLosses } from '../../account/loss';
import { sumKnown } from '../../providers/cost';
import type { Reading } from '../../reading/reading';
import type { Unit } from '../../replay/bill';
import type { ApplicationName } from '../../replay/plan';
import { groupBy } from '../../util/maps';
import { costOfAll, count, money, roughCount } from '../figures';
import { lossFigure } from '../overview/figures';
import * as counted from './counts';
import { applicationNames } from './applications';
import { type ItemWords, itemWords } from './items';

/** An item as a line of the list. */
export interface ListLine<One extends Item = Item> extends ItemWords {
  item: One;
  /** Its number among the fixes with a promised saving. */
  number: number | undefined;
  /** That number, or else how often it happened. */
  times: string;
  /** Only where there are several applications. */
  application: string | undefined;
}

/** The bill that a list is about. */
export interface Spending {
  /** In `unit`. Undefined if it is not known. */
  cost: number | undefined;
  unit: Unit;
  /** With `digits` decimal places, and its signs for an estimate. */
  figure(digits?: number): string;
}

export function spendingOf({ plan, totals }: Reading): Spending {
  const unit = plan?.unit ?? 'dollars';
  // The plan of a growing log can be a few requests behind.
  const cost = unit === 'dollars' ? totals.cost : sumKnown(plan?.applications ?? [], ({ promptCost }) => promptCost);
  return { cost, unit, figure: (digits) => costOfAll(totals, digits) };
}

/** The bill before the fixes and after each, rounded so that the amounts between them add up as they are shown. */
function billsOf(items: readonly Item[], { cost = 0, unit }: Spending): { bills: number[]; digits: number } {
  let bill = cost;
  const exact = [cost, ...promisedIn(items, unit).map(({ saving }) => (bill -= saving))];
  const hasSmallAmount = exact.some((after, at) => after < 0.0995 || (exact[at - 1] ?? Infinity) - after < 0.0995);
  const digits = cost < 0.00995 ? 4 : cost < 1 && hasSmallAmount ? 3 : 2;
  return { bills: unit === 'dollars' ? exact.map((one) => Number(one.toFixed(digits))) : exact, digits };
}

const promisedIn = (items: readonly Item[], unit: Unit): (Item & { saving: number })[] =>
  items.filter(isPromised).filter((item) => item.unit === unit);

function applicationsIn(items: readonly Item[]): { name: ApplicationName; logLines: number[] }[] {
  const names = items.flatMap(({ application }) => application ?? []);
  return [...groupBy(names, (name) => JSON.stringify(name)).values()].map(([name]) => ({ name, logLines: [] }));
}

export function linesOfList<One extends Item>(
  items: readonly One[],
  spending: Spending,
  quotes = true,
  applications = applicationsIn(items),
): ListLine<One>[] {
  const { bills, digits } = billsOf(items, spending);
  const promised: Item[] = promisedIn(items, spending.unit);
  const names = applicationNames(applications, quotes);
  const nameOf = (own: ApplicationName): string | undefined => {
    const same = applications.findIndex(({ name }) => name === own);
    return names[same >= 0 ? same : applications.findIndex(({ name }) => JSON.stringify(name) === JSON.stringify(own))];
  };
  return items.map((item, index) => {
    const [words, at] = [itemWords(item, quotes), promised.indexOf(item)];
    const saved = (bills[at] ?? 0) - (bills[at + 1] ?? 0);
    const number = isPromised(item) ? index + 1 : undefined;
    return {
      ...words,
      amount: at >= 0 && item.unit === 'dollars' ? `−${money(saved || item.saving, false, digits)}` : words.amount,
      item,
      number,
      times: number ? `${number}.` : `${count(item.count)}×`,
      application: applications.length > 1 && item.application ? nameOf(item.application) : undefined,
    };
  });
}

export const linesOfReading = (reading: Reading, quotes = true): ListLine<LoggedItem>[] =>
  linesOfList(reading.items, spendingOf(reading), quotes, reading.plan?.applications);

/** Its status and its application, and then what happened. */
export function leadOf({ label, application, summary }: Pick<ListLine, 'label' | 'application' | 'summary'>): string {
  return [label && t('{0}:', label), application && `[${application}]`, summary].filter(Boolean).join(' ');
}

/** What the bill could be, if a saving is promised. */
export function outlookSentence(items: readonly Item[], spending: Spending): string | undefined {
  const { bills, digits } = billsOf(items, spending);
  const [cost = 0, after = 0, steps] = [bills[0], bills.at(-1), bills.length - 1];
  if (steps === 0) return undefined;
  const fixes = [t('one fix'), t('two fixes'), t('three fixes'), t('four fixes')][steps - 1] ?? t('{0} fixes', steps);
  const less = percentLess(savingOf(promisedIn(items, spending.unit)) / (spending.cost ?? 1));
  return spending.unit === 'dollars'
    ? t('{0} spent. About {1} with {2} ({3}).', spending.figure(digits), money(after, false, digits), fixes, less)
    : t(
        'The prompts cost as much as {0} uncached tokens. About {1} with {2} ({3}).',
        roughCount(cost),
        roughCount(after),
        fixes,
        less,
      );
}

export function percentLess(share: number): string {
  const percent = Math.round(100 * share);
  return percent < 1 ? t('under 1% less') : `−${percent}%`;
}

/** The one sentence for a bill that is not healthy. */
export function losingSentence(items: readonly Item[], spending: Spending): string {
  const outlook = outlookSentence(items, spending);
  const lost = sumOfLosses(items.map(({ loss }) => loss));
  if (outlook) return outlook;
  const hasFix = items.some(({ status }) => status === 'fix');
  if (hasFix && items.every(({ loss, isMinor, status }) => loss.count === 0 || (isMinor && status !== 'fix')))
    return t(
      'Will lose money: the prompts change in a way that breaks the cache, although this run lost nothing by it.',
    );
  if ((lost.wasted ?? lost.lostTokens) === undefined)
    return t('Losing money: text was paid for again, and the log does not say how much.');
  return lost.wasted === undefined || spending.unit === 'tokens'
    ? t('Losing money: {0} went on text that was paid for again.', lossFigure(lost))
    : t('Losing money: {0} of {1} went on text that was paid for again.', lossFigure(lost), spending.figure());
}

/** One sentence in place of the items that are too small to list. */
export function minorSentence(items: readonly Item[]): string | undefined {
  const lost = sumOfLosses(items.flatMap(({ isMinor, loss }) => (isMinor ? loss : [])));
  return lost.count > 0
    ? t('Too small to act on: {0} in {1}.', lossFigure(lost), counted.requests(lost.count))
    : undefined;
}

/** The fixes come first. The other items stand apart, under a heading of their own. */
export function sectionsOf<Line extends Pick<ListLine, 'item'>>(
  lines: readonly Line[],
): { title: string; lines: Line[] }[] {
  const hasPromise = lines.some(({ item }) => isPromised(item));
  const isFirst = ({ item }: Line): boolean => (hasPromise ? isPromised(item) : item.status === 'fix');
  return [
    { title: t('What to fix'), lines: lines.filter(isFirst) },
    {
      title: lines.some(isFirst) ? t('Also found') : t('Paid for again'),
      lines: lines.filter((line) => !isFirst(line)),
    },
  ].filter((section) => section.lines.length > 0);
}
