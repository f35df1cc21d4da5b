import { t } from '@vscode/l10n';
import type { Carried } from '../../assessment/breakdown';
import { type Breakdown, breakdownTitle } from '../words/breakdown';
import { aligned, figureList, type Line, type Text } from './layout';
import type { Screen } from './screen';

const BAR_WIDTH = 40;
const MARKS = { read: '█', firstSent: '▓', output: '▒', paidAgain: '░' };

/** Folded, it is the account's parts on one line. `placeOf` says where a thing's costliest case came in. */
export function breakdownLines<Place>(
  breakdown: Breakdown<Place> | undefined,
  isFolded: boolean,
  { style }: Screen,
  placeOf: (place: Place) => Text,
): Line[] {
  if (!breakdown) return [];
  const { parts, thingsTitle, things, remarks } = breakdown;
  const title = style('bold', breakdownTitle());
  if (isFolded) return [title, `  ${parts.map(({ amount, label }) => `${amount} ${label}`).join(' · ')}`];

  let sum = 0;
  const bar = parts.map(({ part, share }) => {
    const from = Math.round(sum * BAR_WIDTH);
    return MARKS[part].repeat(Math.round((sum += share) * BAR_WIDTH) - from);
  });
  const figures = aligned(parts.map(({ part, amount, percent }) => [MARKS[part], amount, percent]));
  const items = things.map(({ amount, name, hint, place }) => ({
    figures: [amount],
    texts: [hint ? `${t('{0}.', name)} ${style('dim', hint)}` : name, placeOf(place)],
  }));
  return [
    title,
    `  ${bar.join('')}`,
    ...parts.map(({ label }, index) => ({ lead: `${figures[index]}  `, text: label })),
    ...(items.length > 0 ? ['', `  ${thingsTitle}`, ...figureList(items).flat()] : []),
    ...remarks.flatMap((remark) => ['', `  ${remark}`]),
  ];
}

/** What the account's `read` paid for. Fields may be added here, but none removed or changed. */
export function carriedFields<Place>({ things, unusedTools, longContexts }: Carried<Place>): object {
  return {
    carried: things.map(({ thing: { kind, name }, cost, costliest }) => ({
      what: name ?? kind,
      kind,
      cost,
      costliest: costliest.place,
    })),
    unusedTools,
    longContext: longContexts.map(({ agent, cost, usualCompaction: usual }) => ({
      agent: agent ?? null,
      cost,
      usualCompaction: usual ? { before: usual.before, after: usual.after, requestsToPay: usual.requestsToPay } : null,
    })),
  };
}
