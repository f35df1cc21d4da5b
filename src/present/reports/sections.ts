import { t } from '@vscode/l10n';
import type { Listed } from '../overview/page';
import { type Breakdown, breakdownTitle } from '../words/breakdown';
import { CAUSES } from '../words/causes';
import * as counted from '../words/counts';
import type { Headline } from '../words/headlines';
import { leadOf, type ListLine, sectionsOf } from '../words/list';
import { type Audience, type Block, type Entry, listOf, type Section, type Text, toned } from './page';

// The parts that several pages have.

const BAR_WIDTH = 40;
const MARKS = { read: '█', firstSent: '▓', output: '▒', paidAgain: '░' };

export function headlineList(headlines: readonly Headline[]): Block {
  const entryOf = ({ topic, figure, label }: Headline): Entry => ({
    figures: [toned(topic === 'breaks' ? 'warning' : 'strong', figure)],
    texts: [label],
  });
  return listOf(headlines, entryOf, 'tight');
}

/** `hintsOf` gives what else to tell the owner about an item. */
export function itemSections<One extends ListLine>(
  { rows, unlisted }: Listed<One>,
  { isShared }: Audience,
  hintsOf: (line: One) => Text[] = () => [],
): Section[] {
  const entryOf = (line: One): Entry => {
    const { item, amount, number, times, advice, remarks } = line;
    const texts = [leadOf(line), advice, ...(remarks.length > 0 ? [toned('aside', remarks.join(' '))] : [])];
    // With nothing quoted, a summary can be no more than a place, so the title names the cause.
    const title = `${CAUSES[item.story.cause].label()}: ${number || item.loss.count > 0 ? `${amount}, ` : ''}${counted.requests(item.count)}`;
    if (isShared) return { title: [toned('strong', title)], number, texts };
    // A step's number goes first, but a count there would read as a factor.
    const figures = [toned('warning', amount), times];
    return { figures: number ? figures.toReversed() : figures, texts: [...texts, ...hintsOf(line)] };
  };
  return sectionsOf(rows).map(({ title, lines }, index, all) => ({
    title,
    blocks: [listOf({ rows: lines, unlisted: index === all.length - 1 ? unlisted : 0 }, entryOf, 'loose')],
  }));
}

/**
 * Folded, it is the account's parts on one line. A shared page has room for all of it. `placeOf` says where a thing's
 * costliest case came in.
 */
export function breakdownSections<Place>(
  breakdown: Breakdown<Place> | undefined,
  isFolded: boolean,
  { isShared }: Audience,
  placeOf: (place: Place) => Text[],
): Section[] {
  if (!breakdown) return [];
  const { parts, thingsTitle, things, remarks } = breakdown;
  const title = breakdownTitle();
  if (isFolded && !isShared)
    return [{ title, blocks: [{ text: ['  ', parts.map(({ amount, label }) => `${amount} ${label}`).join(' · ')] }] }];

  let sum = 0;
  const bar = parts.map(({ part, share }) => {
    const from = Math.round(sum * BAR_WIDTH);
    return MARKS[part].repeat(Math.round((sum += share) * BAR_WIDTH) - from);
  });
  const legend = listOf(parts, ({ part, amount, label, percent }) => ({
    figures: [...(isShared ? [] : [MARKS[part]]), toned('strong', amount)],
    texts: [`${label} (${percent})`],
  }));
  const carried = listOf(things, ({ amount, name, hint, place }) => ({
    figures: [toned('strong', amount)],
    texts: [t('{0}.', name), ...(hint ? [toned('aside', hint)] : []), ...placeOf(place)],
  }));
  return [
    { title, blocks: isShared ? [legend] : [{ text: ['  ', bar.join('')] }, legend] },
    { blocks: things.length > 0 ? [{ text: thingsTitle }, carried] : [] },
    ...remarks.map((text) => ({ blocks: [{ text }] })),
  ];
}
