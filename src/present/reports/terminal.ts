import { t } from '@vscode/l10n';
import { type Divergence, isBroken, type Request } from '../../analysis/model';
import { totalsOf } from '../../analysis/totals';
import { costOfAll } from '../figures';
import { type Group, groupRequests } from '../grouping';
import type { Reading } from '../reading';
import { searchAdvice, sourceWordsOfFinding } from '../source-words';
import { printable } from '../visible-text';
import { explanationOf, sentence } from '../words/breaks';
import * as counted from '../words/counts';
import { placeOf } from '../words/divergences';
import { shownChange, sidesOf } from '../words/excerpts';
import { LINE_FAULTS } from '../words/faults';
import { findingWords, minorFindingsSentence } from '../words/findings';
import { healthSentence } from '../words/health';
import { headlinesOf } from '../words/headlines';
import { noticesOf } from '../words/notices';
import { cellsOf, columnTitles, isRightAligned } from './cells';

export type Style = (format: 'bold' | 'dim' | 'yellow', text: string) => string;

const INDENT = ' '.repeat(6);

export function terminalReport(reading: Reading, style: Style): string {
  const headline = headlinesOf(reading).map(
    ({ figure, label, tone }) => `${style(tone === 'loss' ? 'yellow' : 'bold', figure)} ${label}`,
  );
  const sections = [
    [headline.join('   '), healthSentence(reading), ...noticesOf(reading).map((notice) => style('dim', notice))],
    findingLines(reading, style),
    tableLines(reading, style),
    problemLines(reading, style),
    reading.subAgentPaths.map((path) => t('Sub-agent log: {0}', printable(path))),
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n');
}

function findingLines(reading: Reading, style: Style): string[] {
  const minor = minorFindingsSentence(reading);
  const findings = reading.findings
    .filter((finding) => !finding.isMinor)
    .map((finding) => ({
      ...findingWords(finding, reading),
      search: searchAdvice(sourceWordsOfFinding(finding)),
      times: `${finding.requests.length}×`,
    }));
  const [lossWidth, timesWidth] = [
    widest(findings.map(({ loss }) => loss)),
    widest(findings.map(({ times }) => times)),
  ];
  const indent = ' '.repeat(lossWidth + timesWidth + 6);
  return [
    ...(findings.length > 0 ? [style('bold', t('What to fix'))] : []),
    ...findings.flatMap(({ loss, times, summary, remarks, advice, search }) => [
      `  ${style('yellow', loss.padStart(lossWidth))}  ${times.padStart(timesWidth)}  ${summary}`,
      ...remarks.map((remark) => indent + remark),
      indent + style('dim', advice),
      ...(search ? [indent + style('dim', search)] : []),
    ]),
    ...(minor ? [style('dim', minor)] : []),
  ];
}

function widest(texts: readonly string[]): number {
  return texts.reduce((width, text) => Math.max(width, text.length), 0);
}

function tableLines(reading: Reading, style: Style): string[] {
  const { requests } = reading;
  const titles = columnTitles().map((title, column) => (column >= 3 && column <= 5 ? ` ${title}` : title));
  const cells = new Map(
    requests.map((request) => [request, cellsOf(request, (hash, changed) => (changed ? `[${hash}]` : ` ${hash} `))]),
  );
  const widths = titles.map((title, column) =>
    widest([title, ...Array.from(cells.values(), (row) => row[column] ?? '')]),
  );
  const layOut = (row: readonly string[]): string =>
    `  ${row.map((cell, column) => (isRightAligned(column) ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0))).join('  ')}`.trimEnd();
  const heading = ({ title, text }: Group): string => `${style('bold', title)}  ${text}`.trimEnd();

  const lines = [style('dim', layOut(titles))];
  const { conversations, sideCalls } = groupRequests(requests);
  for (const conversation of conversations) {
    if (conversations.length > 1) lines.push('', `== ${style('bold', conversation.title)}`);
    for (const turn of conversation.turns) {
      lines.push(heading(turn));
      for (const request of turn.requests) {
        const row = layOut(cells.get(request) ?? []);
        lines.push(request.break ? style('yellow', row) : row, ...breakLines(request, reading, style));
      }
    }
  }
  if (sideCalls) {
    const totals = totalsOf(sideCalls.requests);
    lines.push('', `${heading(sideCalls)}: ${counted.requests(totals.requests)}, ${costOfAll(totals)}`);
  }
  return lines;
}

function breakLines(request: Request, reading: Reading, style: Style): string[] {
  if (!isBroken(request)) return [];
  const { heading, sentences } = explanationOf(request, reading);
  return [
    `${sentence(heading)} ${sentences[0]}`,
    ...request.break.divergences.map(divergenceLine),
    ...sentences.slice(1).map((remark) => style('dim', remark)),
  ].map((line) => INDENT + line);
}

function divergenceLine(divergence: Divergence): string {
  const change = shownChange(divergence);
  return `↳ ${placeOf(divergence)}${change ? `:  ${sidesOf(change).join('  →  ')}` : ''}`;
}

function problemLines({ problems, problemCount }: Reading, style: Style): string[] {
  if (problemCount === 0) return [];
  return [
    style('bold', counted.badLines(problemCount)),
    ...problems.map(({ line, reason }) => `  ${t('Line {0}: {1}', line, LINE_FAULTS[reason]())}`),
    ...(problemCount > problems.length ? [`  ${t('…and {0} more.', problemCount - problems.length)}`] : []),
  ];
}
