import { t } from '@vscode/l10n';
import { type Broken, type Divergence, isBroken, type Request } from '../../analysis/model';
import { totalsOf } from '../../analysis/totals';
import type { Todo } from '../../assessment/outlook';
import type { Reading } from '../../reading/reading';
import { pushAll } from '../../util/maps';
import { costOfAll } from '../figures';
import { type Group, groupRequests } from '../grouping';
import type { Listed } from '../overview/page';
import { searchAdvice, sourceWordsOfTodo } from '../source-words';
import { printable } from '../visible-text';
import { explanationOf, sentence } from '../words/breaks';
import * as counted from '../words/counts';
import { placeOf } from '../words/divergences';
import { shownChange, sidesOf } from '../words/excerpts';
import { problemSentence } from '../words/faults';
import { minorFindingsSentence } from '../words/findings';
import { headlinesOf } from '../words/headlines';
import { healthSentence } from '../words/health';
import { noticesOf } from '../words/notices';
import { todoCount, todoWords } from '../words/plan';
import { type Column, requestTables } from './cells';
import { aligned, beside, figureList, fits, headlineLines, type Line, page, spaced } from './layout';
import type { Screen } from './screen';
import { allRequestsHint, andMore, type Selection, selectionOf } from './selection';

const INDENT = ' '.repeat(6);

export function terminalReport(reading: Reading, screen: Screen, all = false): string {
  const { style } = screen;
  const selection = selectionOf(reading, all);
  const answer = style('bold', healthSentence(reading));
  const summary = [answer, ...summaryLines(reading, screen)];
  const minor = minorFindingsSentence(reading);
  const todos = spaced([todoLines(selection.todos, reading, screen), minor ? [style('dim', minor)] : []]);
  const aboutFiles = [problemLines(selection, reading, screen), subAgentLines(selection)];
  if (!selection.isShort) return page([summary, todos, tableLines(reading, screen), ...aboutFiles], screen, answer);

  const details = [costliestLines(selection, reading, screen), ...aboutFiles];
  // A file is read from its start, but on a terminal it is the end that stays in sight.
  const sections = screen.height === Infinity ? [todos, ...details] : [...details, todos];
  return page([summary, ...sections, [style('dim', allRequestsHint())]], screen, answer);
}

export function summaryLines(reading: Reading, screen: Screen): Line[] {
  const notices = noticesOf(reading).map((notice) => screen.style('dim', notice));
  return [...headlineLines(headlinesOf(reading), screen), ...notices];
}

export function todoLines(todos: Listed<Todo>, reading: Reading, { style }: Screen): Line[] {
  const steps = todos.rows.filter(({ step }) => step);
  const titled = (title: string, some: Todo[]): Line[] => {
    const items = some.map((todo) => {
      const { loss, summary, remarks, advice } = todoWords(todo, reading);
      const search = searchAdvice(sourceWordsOfTodo(todo));
      const hints = [...remarks, ...(search ? [search] : [])].map((hint) => style('dim', hint));
      const figures = [style('yellow', loss), todoCount(todo)];
      // A step's number goes first, but a count there would read as a factor.
      return { figures: todo.step ? figures.toReversed() : figures, texts: [summary, advice, ...hints] };
    });
    return some.length > 0 ? [style('bold', title), ...spaced(figureList(items))] : [];
  };
  return spaced([
    titled(t('What to fix'), steps),
    titled(steps.length > 0 ? t('Also found') : t('What to fix'), todos.rows.slice(steps.length)),
    andMore(todos),
  ]);
}

function costliestLines({ breaks }: Selection, reading: Reading, screen: Screen): Line[] {
  if (breaks.rows.length === 0) return [];
  const kinds = breaks.rows.map(({ break: { cause, divergences } }) => `${cause} ${divergences[0]?.path}`);
  const places = aligned(
    breaks.rows.map(({ number, line }) => [screen.style('yellow', t('Request {0}, line {1}', number, line))]),
    () => false,
  );
  const lines = breaks.rows.flatMap((request, index) => {
    const title = { lead: `${places[index]}  `, text: sentence(explanationOf(request, reading).heading) };
    // Only the first of its kind is explained.
    const isNew = kinds.indexOf(kinds[index] ?? '') === index;
    return isNew ? [title, ...breakLines(request, reading, screen, false)] : [title];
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

function tableLines(reading: Reading, screen: Screen): Line[] {
  const { requests } = reading;
  const { style } = screen;
  const [titles = '', ...rows] = tableRows(requests, screen);
  const rowOf = new Map(requests.map((request, index) => [request, rows[index] ?? '']));
  const heading = ({ title, text }: Group): Line[] => beside(`${style('bold', title)}  `, [{ title: text }]);

  const lines: Line[] = [style('dim', titles)];
  const { conversations, sideCalls } = groupRequests(requests);
  for (const conversation of conversations) {
    if (conversations.length > 1) lines.push('', `== ${style('bold', conversation.title)}`);
    for (const turn of conversation.turns) {
      pushAll(lines, heading(turn));
      for (const request of turn.requests) {
        const row = rowOf.get(request) ?? '';
        pushAll(
          lines,
          isBroken(request) ? [style('yellow', row), ...breakLines(request, reading, screen, true)] : [row],
        );
      }
    }
  }
  if (sideCalls) {
    const totals = totalsOf(sideCalls.requests);
    const text = `${sideCalls.text}: ${counted.requests(totals.requests)}, ${costOfAll(totals)}`;
    pushAll(lines, ['', ...heading({ ...sideCalls, text })]);
  }
  return lines;
}

function breakLines(request: Broken, reading: Reading, screen: Screen, withHeading: boolean): Line[] {
  const { heading, sentences } = explanationOf(request, reading);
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
