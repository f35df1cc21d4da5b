import { printable, quoted } from '../visible-text';
import * as counted from '../words/counts';
import { type CheckedLog, type Fault, worstResultOf } from './checked-log';
import { safeJson } from './json';
import { beside, fits, type Line, page } from './layout';
import { escapeMarkdown, markdownPage, titledText } from './markdown';
import type { Screen } from './screen';
import { andMore, firstOf } from './selection';

const MAX_LISTED_LINES = 5;
/** Keeps the Markdown short enough for a pull request. */
const MAX_LISTED_FAULTS = 20;

const RESULTS = {
  pass: { label: 'PASS', colour: 'green' },
  fail: { label: 'FAIL', colour: 'red' },
  'cannot-judge': { label: 'CANNOT JUDGE', colour: 'yellow' },
} as const;

function titleOf({ step, causes, subAgent, lines, amount }: Fault, showPath: (path: string) => string): string {
  const { rows, unlisted } = firstOf(lines, MAX_LISTED_LINES);
  const where = `${subAgent ? `${showPath(subAgent)}, ` : ''}${lines.length === 1 ? 'line' : 'lines'} ${rows.join(', ')}${unlisted > 0 ? ', …' : ''}`;
  return `${step ? `Step ${step}, ` : ''}${causes.join(', ')}: ${counted.requests(lines.length)} (${where})${amount ? `, ${amount}` : ''}`;
}

function sentencesOf({ summary, advice, search }: Fault): string[] {
  return [summary, advice, ...(search?.length ? [`Search your source for: ${search.map(quoted).join(', ')}`] : [])];
}

/** The summary goes below the path, unless both fit on one line. */
function resultLines({ path, result, summary }: CheckedLog, screen: Screen): Line[] {
  const title = `${screen.style(RESULTS[result].colour, RESULTS[result].label)} ${printable(path)}:`;
  return fits(`${title} ${summary}`, screen)
    ? [{ lead: `${title} `, text: summary }]
    : [{ lead: '', text: { whole: title } }, `  ${summary}`];
}

export function terminalCheck(logs: readonly CheckedLog[], screen: Screen): string {
  const sections = logs.map((log): Line[] => [
    ...resultLines(log, screen),
    ...log.faults.flatMap((fault) => [
      `  ${screen.style('bold', titleOf(fault, printable))}`,
      ...beside('    ', sentencesOf(fault)),
    ]),
  ]);
  const { colour, label } = RESULTS[worstResultOf(logs)];
  return page(sections, screen, `Prompt cache check: ${screen.style(colour, label)}`);
}

export function markdownCheck(logs: readonly CheckedLog[]): string {
  const sections = logs.flatMap(({ path, result, summary, faults }) => {
    const listed = firstOf(faults, MAX_LISTED_FAULTS);
    const items = listed.rows.map((fault) => `- ${titledText(titleOf(fault, quoted), sentencesOf(fault))}`);
    return [
      `**${RESULTS[result].label}** ${quoted(path)}: ${escapeMarkdown(summary)}`,
      [...items, ...andMore(listed, '- ')].join('\n'),
    ];
  });
  return markdownPage([`### Prompt cache check: ${RESULTS[worstResultOf(logs)].label}`, ...sections]);
}

export function jsonCheck(logs: readonly CheckedLog[]): string {
  const paths = logs.flatMap(({ path, faults }) => [path, ...faults.flatMap(({ subAgent }) => subAgent ?? [])]);
  return safeJson({ version: 1, result: worstResultOf(logs), logs }, paths);
}
