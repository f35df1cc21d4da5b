import { t } from '@vscode/l10n';
import type { Item } from '../../account/item';
import { type Broken, type Divergence, isBroken, type Request } from '../../analysis/model';
import { leadsWithFixes } from '../../assessment/breakdown';
import type { Reading } from '../../reading/reading';
import { pushAll } from '../../util/maps';
import { type Group, groupRequests } from '../grouping';
import type { Listed } from '../overview/page';
import { searchAdvice, sourceWordsOfItem } from '../source-words';
import { printable } from '../visible-text';
import { breakdownOfLog } from '../words/breakdown';
import { explanationOf, sentence } from '../words/breaks';
import * as counted from '../words/counts';
import { placeOf } from '../words/divergences';
import { shownChange, sidesOf } from '../words/excerpts';
import { problemSentence } from '../words/faults';
import { headlinesOf } from '../words/headlines';
import { healthSentence } from '../words/health';
import { leadOf, type ListLine, minorSentence, sectionsOf } from '../words/list';
import { noticesOf } from '../words/notices';
import { type Column, groupSummary, requestTables } from './cells';
import { breakdownLines } from './breakdown';
import { aligned, beside, figureList, fits, headlineLines, type Line, page, spaced, type Text } from './layout';
import type { Screen } from './screen';
import { allRequestsHint, andMore, type Selection, selectionOf } from './selection';

const INDENT = ' '.repeat(6);

export function terminalReport(reading: Reading, screen: Screen, all = false, monthly?: number): string {
  const { style } = screen;
  const selection = selectionOf(reading, all, true, monthly);
  const answer = style('bold', healthSentence(reading));
  const summary = [answer, ...selection.monthly, ...summaryLines(reading, screen)];
  const minor = minorSentence(reading.items);
  const isFolded = !all && leadsWithFixes(reading.items, reading.account);
  const list = spaced([
    listLines(selection.list, screen, ({ item }) => searchHints(item, reading)),
    minor ? [style('dim', minor)] : [],
    breakdownLines(breakdownOfLog(reading), isFolded, screen, ({ line }) =>
      style('dim', t('Costliest case: line {0}', line)),
    ),
  ]);
  const aboutFiles = [problemLines(selection, reading, screen), subAgentLines(selection)];
  if (!selection.isShort) return page([summary, list, tableLines(reading, screen, all), ...aboutFiles], screen, answer);

  const details = [costliestLines(selection, screen), ...aboutFiles];
  // A file is read from its start, but on a terminal it is the end that stays in sight.
  const sections = screen.height === Infinity ? [list, ...details] : [...details, list];
  return page([summary, ...sections, [style('dim', allRequestsHint())]], screen, answer);
}

export function summaryLines(reading: Reading, screen: Screen): Line[] {
  const notices = noticesOf(reading).map((notice) => screen.style('dim', notice));
  return [...headlineLines(headlinesOf(reading), screen), ...notices];
}

export function searchHints(item: Item, reading: Reading): string[] {
  const search = item.status === 'fix' ? searchAdvice(sourceWordsOfItem(item, reading)) : undefined;
  return search ? [search] : [];
}

/** `hintsOf` gives what else to print below an item, dimmed. */
export function listLines<One extends ListLine>(
  list: Listed<One>,
  { style }: Screen,
  hintsOf: (line: One) => Text[],
): Line[] {
  const sections = sectionsOf(list.rows).map(({ title, lines }) => {
    const items = lines.map((line) => {
      const figures = [style('yellow', line.amount), line.times];
      const hints = [line.remarks.join(' '), ...hintsOf(line)]
        .filter(Boolean)
        .map((hint) => (typeof hint === 'string' ? style('dim', hint) : hint));
      // A step's number goes first, but a count there would read as a factor.
      return { figures: line.number ? figures.toReversed() : figures, texts: [leadOf(line), line.advice, ...hints] };
    });
    return [style('bold', title), ...spaced(figureList(items))];
  });
  return spaced([...sections, andMore(list)]);
}

function costliestLines({ breaks }: Selection, screen: Screen): Line[] {
  if (breaks.rows.length === 0) return [];
  const kinds = breaks.rows.map(({ break: { cause, divergences } }) => `${cause} ${divergences[0]?.path}`);
  const places = aligned(
    breaks.rows.map(({ number, line }) => [screen.style('yellow', t('Request {0}, line {1}', number, line))]),
    () => false,
  );
  const lines = breaks.rows.flatMap((request, index) => {
    const title = { lead: `${places[index]}  `, text: sentence(explanationOf(request).heading) };
    // Only the first of its kind is explained.
    const isNew = kinds.indexOf(kinds[index] ?? '') === index;
    return isNew ? [title, ...breakLines(request, screen, false)] : [title];
  });
  return [screen.style('bold', t('Costliest breaks')), ...lines, ...andMore(breaks)];
}

/** The titles and then a row for each request, in the widest table that fits. */
function tableRows(requests: readonly Request[], screen: Screen): string[] {
  const rowsOf = (columns: Column[]): string[] =>
    aligned(
      [columns.map(({ title }) => title), ...requests.map((request) => columns.map(({ cell }) => cell(request)))],
      (column) => columns[column]?.isNumber ?? false,
    );
  let rows: string[] = [];
  for (const columns of requestTables(requests, (hash, changed) => (changed ? `[${hash}]` : ` ${hash} `))) {
    rows = rowsOf(columns);
    if (fits(rows[0] ?? '', screen)) break;
  }
  return rows.map((row) => row.trimEnd());
}

/** Single calls have a row each only with `all`. */
function tableLines(reading: Reading, screen: Screen, all: boolean): Line[] {
  const { requests } = reading;
  const { style } = screen;
  const [titles = '', ...rows] = tableRows(requests, screen);
  const rowOf = new Map(requests.map((request, index) => [request, rows[index] ?? '']));
  const heading = ({ title, text }: Group): Line[] => beside(`${style('bold', title)}  `, [{ title: text }]);

  const { conversations, singleCalls, sideCalls } = groupRequests(reading);
  const lines: Line[] = all || conversations.length > 0 ? [style('dim', titles)] : [];
  for (const conversation of conversations) {
    if (conversations.length > 1) lines.push('', `== ${style('bold', conversation.title)}`);
    for (const turn of conversation.turns) {
      pushAll(lines, heading(turn));
      for (const request of turn.requests) {
        const row = rowOf.get(request) ?? '';
        pushAll(lines, isBroken(request) ? [style('yellow', row), ...breakLines(request, screen, true)] : [row]);
      }
    }
  }
  for (const group of [...singleCalls, ...(sideCalls ? [sideCalls] : [])]) {
    if (lines.length > 0) lines.push('');
    pushAll(lines, beside(`${style('bold', group.title)}  `, [groupSummary(group)]));
    if (all) for (const request of group.requests) lines.push(rowOf.get(request) ?? '');
  }
  if (singleCalls.length > 0 && !all) lines.push(style('dim', allRequestsHint()));
  return lines;
}

function breakLines(request: Broken, screen: Screen, withHeading: boolean): Line[] {
  const { heading, sentences } = explanationOf(request);
  return [
    `${INDENT}${withHeading ? `${sentence(heading)} ` : ''}${sentences[0]}`,
    ...request.break.divergences.flatMap((divergence) => divergenceLines(divergence, screen)),
    ...sentences.slice(1).map((remark) => INDENT + screen.style('dim', remark)),
  ];
}

/** The two sides go on one line if they fit, else one above the other. */
function divergenceLines(divergence: Divergence, screen: Screen): Line[] {
  const place = { lead: `${INDENT}↳ `, text: placeOf(divergence) };
  const change = shownChange(divergence);
  if (!change) return [place];
  const [before, after] = sidesOf(change);
  const oneLine = `${place.lead}${place.text}:  ${before}  →  ${after}`;
  if (fits(oneLine, screen)) return [oneLine];
  return [
    place,
    { lead: `${INDENT}  ${screen.style('red', '-')} `, text: before },
    { lead: `${INDENT}  ${screen.style('green', '+')} `, text: after },
  ];
}

function problemLines({ problems }: Selection, { problemCount }: Reading, { style }: Screen): Line[] {
  if (problemCount === 0) return [];
  return [
    style('bold', counted.badLines(problemCount)),
    ...problems.rows.map((problem) => `  ${t('Line {0}: {1}', problem.line, problemSentence(problem))}`),
    ...andMore(problems),
  ];
}

function subAgentLines({ subAgentPaths }: Selection): Line[] {
  return [
    ...subAgentPaths.rows.map((path) => ({ lead: '', text: { whole: t('Sub-agent log: {0}', printable(path)) } })),
    ...andMore(subAgentPaths),
  ];
}
