import { t } from '@vscode/l10n';
import { count } from '../figures';
import type { LostAndSpent, SubtotalRow, Listed, OverviewPage } from '../overview/page';
import { printable } from '../visible-text';
import { findingColumns, headlinesLine, type Style, widest } from './terminal-text';

const BAR_WIDTH = 30;

export function overviewTerminal(page: OverviewPage, style: Style): string {
  const { headlines, health, notices, note, sessions, skipped } = page;
  const groups = (title: string, list: Listed<SubtotalRow>): string[] =>
    table(title, list, style, ({ hint }) => [hint]);
  const sections = [
    [headlinesLine(headlines, style), health.text, ...[...notices, note].map((line) => line && style('dim', line))],
    findingLines(page, style),
    table(t('Sessions'), sessions, style, ({ title, facts, path, costliest }) => [
      `${title}  ${style('dim', facts.join(' · '))}`,
      style('dim', printable(costliest ? `${costliest.path}:${costliest.line}` : path)),
    ]),
    table(t('By day'), page.days, style, ({ name }) => [`${name}  ${barOf(page, name, style)}`.trimEnd()]),
    groups(t('By project'), page.projects),
    groups(t('By model'), page.models),
    skipped.rows.length > 0
      ? [
          style('bold', skipped.title),
          ...skipped.rows.map(({ path, message }) => `  ${path}: ${message}`),
          moreLine(skipped),
        ]
      : [],
  ];
  return sections
    .map((lines) => lines.filter(Boolean).join('\n'))
    .filter(Boolean)
    .join('\n\n');
}

function moreLine({ unlisted }: Listed<unknown>): string {
  return unlisted > 0 ? `  ${t('…and {0} more.', count(unlisted))}` : '';
}

function findingLines({ findings, minorFindings }: OverviewPage, style: Style): string[] {
  const rows = findings.rows.map(({ loss, times, summary, remarks, advice, costliest }) => ({
    loss,
    times,
    lines: [[summary, ...remarks].join(' '), advice, style('dim', printable(`${costliest.path}:${costliest.line}`))],
  }));
  return [
    rows.length > 0 ? style('bold', t('What to fix')) : '',
    ...findingColumns(rows, style),
    moreLine(findings),
    minorFindings ? style('dim', minorFindings) : '',
  ];
}

/** The figures come first, so that names of any length and script leave them in line. */
function table<Row extends LostAndSpent>(
  title: string,
  list: Listed<Row>,
  style: Style,
  linesOf: (row: Row) => string[],
): string[] {
  if (list.rows.length === 0) return [];
  const titles = { lost: t('lost'), spent: t('spent') };
  const all = [titles, ...list.rows];
  const [lostWidth, spentWidth] = [widest(all.map(({ lost }) => lost)), widest(all.map(({ spent }) => spent))];
  const cells = ({ lost, spent }: typeof titles): string =>
    `  ${lost.padStart(lostWidth)}  ${spent.padStart(spentWidth)}`;
  return [
    style('bold', title),
    style('dim', cells(titles)),
    ...list.rows.flatMap((row) =>
      linesOf(row).map((line, index) => `${cells(index === 0 ? row : { lost: '', spent: '' })}  ${line}`),
    ),
    moreLine(list),
  ];
}

/** What was lost is solid, and the rest of what was spent is shaded. */
function barOf({ chart }: OverviewPage, day: string, style: Style): string {
  const heights = chart.find(({ name }) => name === day)?.heights;
  if (!heights) return '';
  const [lost, spent] = [Math.round(heights.lost * BAR_WIDTH), Math.round(heights.spent * BAR_WIDTH)];
  return style('yellow', '█'.repeat(lost)) + style('dim', '░'.repeat(spent - lost));
}
