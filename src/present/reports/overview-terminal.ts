import { t } from '@vscode/l10n';
import type { MergedItem, Overview } from '../../assessment/overview';
import { type Listed, type LostAndSpent, overviewPage, type OverviewPage, type SubtotalRow } from '../overview/page';
import { linesOfOverview } from '../overview/words';
import { printable } from '../visible-text';
import { type ListLine, minorSentence } from '../words/list';
import { figureList, headlineLines, type Line, page, type Text } from './layout';
import type { Screen } from './screen';
import { andMore, firstOf } from './selection';
import { listLines } from './terminal';

const BAR_WIDTH = 30;
const MAX_ROWS = 10;

export function overviewTerminal(whole: Overview, screen: Screen): string {
  const overview = overviewPage(whole, MAX_ROWS);
  const { headlines, notices, note, sessions, skipped } = overview;
  const { style } = screen;
  const answer = style('bold', overview.health.text);
  const groups = (title: string, list: Listed<SubtotalRow>): Line[] => table(title, list, screen, ({ hint }) => [hint]);
  const sections = [
    [
      answer,
      ...headlineLines(headlines, screen),
      ...[...notices, note].flatMap((line) => (line ? style('dim', line) : [])),
    ],
    itemLines(whole, screen),
    table(t('Sessions'), sessions, screen, ({ title, facts, path, costliest }) => [
      { title },
      style('dim', facts.join(' · ')),
      { whole: style('dim', printable(costliest ? `${costliest.path}:${costliest.line}` : path)) },
    ]),
    table(t('By day'), overview.days, screen, ({ name }) => [`${name}  ${barOf(overview, name, screen)}`]),
    groups(t('By project'), overview.projects),
    groups(t('By model'), overview.models),
    skipped.rows.length > 0
      ? [
          style('bold', skipped.title),
          ...skipped.rows.map(({ path, message }) => `  ${path}: ${message}`),
          ...andMore(skipped),
        ]
      : [],
  ];
  return page(sections, screen, answer);
}

function itemLines(overview: Overview, screen: Screen): Line[] {
  const [minor, dim] = [minorSentence(overview.items), (text: string): string => screen.style('dim', text)];
  const placeOf = ({ item: { place } }: ListLine<MergedItem>): Text[] => [
    { whole: dim(printable(`${place.path}:${place.line}`)) },
  ];
  return [...listLines(firstOf(linesOfOverview(overview), MAX_ROWS), screen, placeOf), ...(minor ? [dim(minor)] : [])];
}

function table<Row extends LostAndSpent>(
  title: string,
  list: Listed<Row>,
  { style }: Screen,
  textsOf: (row: Row) => Text[],
): Line[] {
  if (list.rows.length === 0) return [];
  const titles = { figures: [style('dim', t('lost')), style('dim', t('spent'))], texts: [''] };
  const items = list.rows.map((row) => ({ figures: [row.lost, row.spent], texts: textsOf(row) }));
  return [style('bold', title), ...figureList([titles, ...items]).flat(), ...andMore(list)];
}

/** What was lost is solid, and the rest of what was spent is shaded. */
function barOf({ chart }: OverviewPage, day: string, { style }: Screen): string {
  const heights = chart.find(({ name }) => name === day)?.heights;
  if (!heights) return '';
  const [lost, spent] = [Math.round(heights.lost * BAR_WIDTH), Math.round(heights.spent * BAR_WIDTH)];
  return style('yellow', '█'.repeat(lost)) + style('dim', '░'.repeat(spent - lost));
}
