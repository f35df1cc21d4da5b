import { t } from '@vscode/l10n';
import type { Item } from '../../account/item';
import { type Broken, isBroken, type Request } from '../../analysis/model';
import { totalsOf } from '../../analysis/totals';
import { leadsWithFixes } from '../../assessment/breakdown';
import { projectionOf } from '../../assessment/per-request';
import type { Reading } from '../../reading/reading';
import { costOfAll, percentRead } from '../figures';
import { type Group, groupRequests } from '../grouping';
import { searchAdvice, sourceWordsOfItem } from '../source-words';
import { printable, quoted } from '../visible-text';
import { breakdownOfLog } from '../words/breakdown';
import { explanationOf, sentence } from '../words/breaks';
import { namesHosts } from '../words/circumstances';
import * as counted from '../words/counts';
import { placeOf, publicPlaceOf } from '../words/divergences';
import { shownChange, sidesOf } from '../words/excerpts';
import { problemSentence } from '../words/faults';
import { headlinesOf } from '../words/headlines';
import { healthSentence } from '../words/health';
import { linesOfReading, minorSentence } from '../words/list';
import { monthlyRemarks, monthlySentence, noMonthlySentence } from '../words/monthly';
import { noticesOf, originSentence } from '../words/notices';
import { type Audience, type Block, firstOf, listOf, notes, type Section, type Text, toned } from './page';
import { requestTable } from './request-table';
import { breakdownSections, headlineList, itemSections } from './sections';
import type { LayOut } from './write';

/** A log with more requests, bad lines and sub-agents than this gets the short report. */
const MAX_ROWS_OF_SMALL_LOG = 50;
const MAX_LISTED = 5;

export interface ReportOptions {
  /** List every request, also of a long log. */
  all?: boolean;
  /** The number of requests a month that the user gave. */
  monthly?: number;
}

/** The short report has the whole plan, the costliest breaks in place of the requests, and the start of other lists. */
export function reportPage(reading: Reading, { all = false, monthly }: ReportOptions = {}): LayOut {
  const { requests, items, account, problems, problemCount, subAgentPaths } = reading;
  const isShort = !all && requests.length + problemCount + subAgentPaths.length > MAX_ROWS_OF_SMALL_LOG;
  const limit = isShort ? MAX_LISTED : Infinity;
  const projection = projectionOf(reading, monthly);
  const month = projection ? [monthlySentence(projection)] : monthly ? [noMonthlySentence()] : [];
  const answer = toned('strong', healthSentence(reading));

  return (audience) => {
    const { isShared, quotes } = audience;
    const lines = linesOfReading(reading, quotes)
      .filter(({ item }) => !item.isMinor)
      .map((line) => ({ ...line, remarks: [...monthlyRemarks(projection, line.item.id), ...line.remarks] }));
    const listed = firstOf(lines, lines.filter(({ number }) => number).length + limit);
    const findings = [
      ...itemSections(listed, audience, ({ item }) => searchHints(item, reading)),
      { blocks: notes(minorSentence(items)) },
      ...breakdownSections(
        breakdownOfLog(reading, quotes),
        !all && leadsWithFixes(items, account),
        audience,
        (place) => [toned('aside', t('Costliest case: line {0}', place.line))],
      ),
    ];
    const badLines = listOf(firstOf(problems, limit, problemCount), (problem) => ({
      figures: [],
      texts: [t('Line {0}: {1}', problem.line, problemSentence(problem))],
    }));
    const subAgents = listOf(firstOf(isShared ? [] : subAgentPaths, limit), (path) => ({
      figures: [],
      texts: [{ text: printable(path), fit: 'whole' }],
    }));
    const top = [answer, ...month].map((text) => ({ text }));
    const origin = isShared ? [{ text: originSentence(reading) }] : [];
    return {
      title: { text: t('Prompt cache report'), size: 'large' },
      answer,
      sections: [
        { blocks: [...top, headlineList(headlinesOf(reading)), ...origin, ...notes(...noticesOf(reading))] },
        ...findings.map((section) => ({ ...section, staysInSight: isShort })),
        ...(isShort ? costliestSections(reading, audience) : requestSections(reading, all, audience)),
        { title: counted.badLines(problemCount), blocks: [badLines] },
        { title: t('Sub-agent logs'), blocks: [subAgents] },
      ],
    };
  };
}

export function searchHints(item: Item, reading: Reading): Text[] {
  const search = item.status === 'fix' ? searchAdvice(sourceWordsOfItem(item, reading)) : undefined;
  return search ? [toned('aside', search)] : [];
}

const allRequestsHint = (): string => t('To list every request, run `prefixbreak report` with `--all`.');

function costliestSections({ broken }: Reading, audience: Audience): Section[] {
  const costliest = firstOf(
    broken.toSorted(
      ({ break: a }, { break: b }) => (b.wasted ?? 0) - (a.wasted ?? 0) || (b.lostTokens ?? 0) - (a.lostTokens ?? 0),
    ),
    MAX_LISTED,
  );
  const kinds = costliest.rows.map(({ break: { cause, divergences } }) => `${cause} ${divergences[0]?.path}`);
  const list = listOf(costliest, (request, index) => ({
    title: [toned('warning', t('Request {0}, line {1}', request.number, request.line)), ': ', headingOf(request)],
    // Only the first of its kind is explained.
    texts: kinds.indexOf(kinds[index] ?? '') === index ? explanation(request, audience) : [],
  }));
  return [{ title: t('Costliest breaks'), blocks: [list] }, { blocks: notes(allRequestsHint()) }];
}

const headingOf = (request: Broken): string => explanationOf(request).heading;

/** `lead` goes before its first sentence, on the same line. */
function explanation(request: Broken, { isShared, quotes }: Audience, lead: string[] = []): Text[] {
  const { circumstance, divergences, compactionStage } = request.break;
  const [clause = '', ...remarks] = explanationOf(request).sentences;
  const isPrivate = namesHosts(circumstance) || (!circumstance && !compactionStage && divergences.length > 0);
  const differences = divergences.map((divergence) => {
    if (!quotes) return { place: publicPlaceOf(divergence), sides: undefined };
    const [place, change] = [placeOf(divergence), shownChange(divergence)];
    return { place: isShared ? quoted(place) : place, sides: change && sidesOf(change) };
  });
  const opening = quotes || !isPrivate ? [[...lead, clause].join(' ')] : lead;
  return [...opening, ...differences, ...remarks.map((text) => toned('aside', text))];
}

/** Single calls and side calls have a row each only with `all`. */
function requestSections(reading: Reading, all: boolean, audience: Audience): Section[] {
  const { conversations, singleCalls, sideCalls } = groupRequests(reading, audience.quotes);
  const calls = [...singleCalls, ...(sideCalls ? [sideCalls] : [])];
  const headings = new Map<Request | undefined, Text[]>();
  const head = ({ requests: [first] }: Group, ...texts: Text[]): void =>
    void headings.set(first, [...(headings.get(first) ?? []), ...texts]);
  for (const conversation of conversations) {
    if (conversations.length > 1) head(conversation, '', ['== ', toned('strong', conversation.title)]);
    for (const turn of conversation.turns)
      head(turn, [toned('strong', turn.title), '  ', { text: turn.text, fit: 'cut' }]);
  }
  for (const group of calls) head(group, '', summaryOf(group));

  const groups = [...conversations.flatMap(({ turns }) => turns), ...(all ? calls : [])];
  const requests = groups.flatMap((group) => group.requests);
  const folded: Block[] = all
    ? []
    : [...calls.map((group) => ({ text: summaryOf(group) })), ...notes(calls.length > 0 && allRequestsHint())];
  if (requests.length === 0) return [{ blocks: folded }];
  if (audience.isShared) return [...sharedRequestSections(requests, audience), { blocks: folded }];

  const margins = requests.map((request) => {
    const above = headings.get(request) ?? [];
    if (!isBroken(request)) return { above, below: [] };
    const below = explanation(request, audience, [sentence(headingOf(request))]);
    return { above, below, tone: 'warning' as const };
  });
  return [{ blocks: [{ table: { ...requestTable(requests, audience), margins } }] }, { blocks: folded }];
}

/** Nothing can stand between the rows, so they are in the log's order, and the breaks are told before them. */
function sharedRequestSections(requests: readonly Request[], audience: Audience): Section[] {
  const inOrder = requests.toSorted((a, b) => a.number - b.number);
  const breaks = listOf(inOrder.filter(isBroken), (request) => ({
    title: [
      toned('warning', t('Request {0} after {1}', request.number, request.previous.number)),
      ': ',
      headingOf(request),
    ],
    texts: explanation(request, audience),
  }));
  const legend = t('A hash in bold differs from that of the request before it in the same conversation.');
  return [
    { title: t('Divergences'), blocks: [breaks] },
    { title: t('Requests'), blocks: [{ text: legend }, { table: requestTable(inOrder, audience) }] },
  ];
}

/** One line in place of a group's rows. */
function summaryOf({ title, text, requests }: Group): Text {
  const totals = totalsOf(requests);
  const read = percentRead(totals);
  const figures = [counted.requests(totals.requests), costOfAll(totals), read && t('{0} read from cache', read)];
  return [toned('strong', title), '  ', [text, figures.filter(Boolean).join(', ')].filter(Boolean).join(': ')];
}
