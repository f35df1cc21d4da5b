import { t } from '@vscode/l10n';
import { count } from '../figures';
import type { LostAndSpent, SubtotalRow, Listed, OverviewPage } from '../overview/page';
import { printable } from '../visible-text';
import type { Style } from './terminal';

const BAR_WIDTH = 30;

const widthOf = (texts: readonly string[]): number => Math.max(0, ...texts.map((text) => text.length));

export function overviewTerminal(page: OverviewPage, style: Style): string {
  const { headlines, verdict, notices, note, sessions, skipped } = page;
  const figures = headlines.map(
    ({ figure, label, tone }) => `${style(tone === 'loss' ? 'yellow' : 'bold', figure)} ${label}`,
  );
  const groups = (title: string, list: Listed<SubtotalRow>): string[] =>
    table(title, list, style, ({ hint }) => [hint]);
  const sections = [
    [figures.join('   '), verdict.text, ...[...notices, note].map((line) => line && style('dim', line))],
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
  const { rows } = findings;
  const [lossWidth, timesWidth] = [widthOf(rows.map(({ loss }) => loss)), widthOf(rows.map(({ times }) => times))];
  const indent = ' '.repeat(lossWidth + timesWidth + 6);
  return [
    rows.length > 0 ? style('bold', t('What to fix')) : '',
    ...rows.flatMap(({ loss, times, summary, remarks, advice, costliest }) => [
      `  ${style('yellow', loss.padStart(lossWidth))}  ${times.padStart(timesWidth)}  ${[summary, ...remarks].join(' ')}`,
      indent + advice,
      indent + style('dim', printable(`${costliest.path}:${costliest.line}`)),
    ]),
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
  const [lostWidth, spentWidth] = [widthOf(all.map(({ lost }) => lost)), widthOf(all.map(({ spent }) => spent))];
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
