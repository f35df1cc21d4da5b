import { t } from '@vscode/l10n';
import type { MergedItem, Overview, RequestLocation } from '../../assessment/overview';
import {
  type FileRow,
  type Listed,
  type LostAndSpent,
  overviewPage,
  type OverviewPage,
  type SubtotalRow,
} from '../overview/page';
import { linesOfOverview } from '../overview/words';
import { printable } from '../visible-text';
import { type ListLine, minorSentence } from '../words/list';
import { breakdownLines } from './breakdown';
import { figureList, headlineLines, type Line, page, type Text } from './layout';
import type { Screen } from './screen';
import { andMore, firstOf } from './selection';
import { listLines } from './terminal';

const BAR_WIDTH = 30;
const MAX_ROWS = 10;

export function overviewTerminal(whole: Overview, screen: Screen): string {
  const overview = overviewPage(whole, MAX_ROWS);
  const { headlines, notices, damaged, unpriced, note, sessions, skipped, leadsWithFixes } = overview;
  const { style } = screen;
  const answer = style('bold', overview.health.text);
  const groups = (title: string, list: Listed<SubtotalRow>): Line[] => table(title, list, screen, ({ hint }) => [hint]);
  const isEmptyPeriod = whole.since !== undefined && whole.totals.requests === 0;
  const longerPeriod = isEmptyPeriod && t('Give `--since` a longer period, or leave it out to see all time.');
  const items = itemLines(whole, screen);
  const breakdown = breakdownLines(overview.breakdown, leadsWithFixes, screen, (place) => placeText(place, screen));
  const sections = [
    [
      answer,
      ...headlineLines(headlines, screen),
      ...[damaged.title, ...notices, unpriced, note, longerPeriod].flatMap((line) => (line ? style('dim', line) : [])),
    ],
    ...(leadsWithFixes ? [items, breakdown] : [breakdown, items]),
    table(t('Sessions'), sessions, screen, ({ title, facts, path, costliest }) => [
      { title },
      style('dim', facts.join(' · ')),
      { whole: style('dim', printable(costliest ? `${costliest.path}:${costliest.line}` : path)) },
    ]),
    table(t('By day'), overview.days, screen, ({ name }) => [`${name}  ${barOf(overview, name, screen)}`]),
    groups(t('By project'), overview.projects),
    groups(t('By model'), overview.models),
    fileLines(t('Logs with unreadable lines'), damaged, screen),
    fileLines(skipped.title, skipped, screen),
  ];
  return page(sections, screen, answer);
}

function placeText({ path, line }: RequestLocation, { style }: Screen): Text {
  return { whole: style('dim', printable(`${path}:${line}`)) };
}

function fileLines(title: string, files: Listed<FileRow>, { style }: Screen): Line[] {
  if (files.rows.length === 0) return [];
  return [style('bold', title), ...files.rows.map(({ name, message }) => `  ${name}: ${message}`), ...andMore(files)];
}

function itemLines(overview: Overview, screen: Screen): Line[] {
  const [minor, dim] = [minorSentence(overview.items), (text: string): string => screen.style('dim', text)];
  const placeOf = ({ item: { place } }: ListLine<MergedItem>): Text[] => [placeText(place, screen)];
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
