import { t } from '@vscode/l10n';
import type { Broken, Divergence } from '../../analysis/model';
import type { Reading } from '../../reading/reading';
import { masked } from '../../secrets/outgoing';
import { groupRequests } from '../grouping';
import type { Listed } from '../overview/page';
import { quoted } from '../visible-text';
import { explanationOf, sentence } from '../words/breaks';
import { CAUSES } from '../words/causes';
import { namesHosts } from '../words/circumstances';
import * as counted from '../words/counts';
import { placeOf, publicPlaceOf } from '../words/divergences';
import { shownChange, sidesOf } from '../words/excerpts';
import { problemSentence } from '../words/faults';
import { type Headline, headlinesOf } from '../words/headlines';
import { healthSentence } from '../words/health';
import { leadOf, type ListLine, minorSentence, sectionsOf } from '../words/list';
import { noticesOf, originSentence } from '../words/notices';
import { groupSummary, requestTables } from './cells';
import { allRequestsHint, andMore, selectionOf } from './selection';

/** Masks, and escapes all Markdown outside backticks, so that log text cannot become a link, an image or a mention. */
export function escapeMarkdown(text: string): string {
  const escaped = (prose: string): string => prose.replace(/[\\*_[\]<>&|~$#!@]|:(?=\/)|(?<=www)\./g, '\\$&');
  return masked(text)
    .split('`')
    .map((piece, index) => (index % 2 === 0 ? escaped(piece) : piece))
    .join('`');
}

export function markdownPage(blocks: readonly string[]): string {
  return blocks.filter(Boolean).join('\n\n');
}

export function headlineList(headlines: readonly Headline[]): string {
  return headlines.map(({ figure, label }) => `- **${escapeMarkdown(figure)}** ${escapeMarkdown(label)}`).join('\n');
}

export function titledText(title: string, sentences: readonly string[]): string {
  return `**${escapeMarkdown(sentence(title))}** ${escapeMarkdown(sentences.join(' '))}`;
}

/** Nothing, if the list is empty. */
export function titledList<Row>(
  title: string,
  list: Listed<Row>,
  itemOf: (row: Row, index: number) => string,
): string[] {
  return list.rows.length > 0 ? [`## ${title}`, list.rows.map(itemOf).join('\n'), ...andMore(list, '')] : [];
}

/** Without `excerpts` the report holds places and figures, and no text of any prompt. */
export function markdownReport(reading: Reading, excerpts: boolean, all = false, monthly?: number): string {
  const selection = selectionOf(reading, all, excerpts, monthly);
  const { isShort, list, breaks, problems } = selection;
  return markdownPage([
    `# ${t('Prompt cache report')}`,
    `**${escapeMarkdown(healthSentence(reading))}**`,
    ...selection.monthly.map(escapeMarkdown),
    headlineList(headlinesOf(reading)),
    escapeMarkdown(originSentence(reading)),
    ...noticesOf(reading).map((notice) => `> ${escapeMarkdown(notice)}`),
    ...markdownList(list),
    escapeMarkdown(minorSentence(reading.items) ?? ''),
    ...titledList(isShort ? t('Costliest breaks') : t('Divergences'), breaks, (request) =>
      breakText(request, excerpts, isShort),
    ),
    ...(isShort ? [allRequestsHint()] : requestSection(reading, excerpts, all)),
    ...titledList(
      counted.badLines(reading.problemCount),
      problems,
      (problem) => `- ${escapeMarkdown(t('Line {0}: {1}', problem.line, problemSentence(problem)))}`,
    ),
  ]);
}

function placeText(divergence: Divergence, excerpts: boolean): string {
  return excerpts ? quoted(placeOf(divergence)) : publicPlaceOf(divergence);
}

export function markdownList(list: Listed<ListLine>): string[] {
  const itemOf = (line: ListLine): string => {
    const { item, amount, number, advice, remarks } = line;
    const title = `${CAUSES[item.story.cause].label()}: ${amount}, ${counted.requests(item.count)}`;
    return `${number ? `${number}.` : '-'} ${titledText(title, [leadOf(line), advice, ...remarks])}`;
  };
  return [
    ...sectionsOf(list.rows).flatMap(({ title, lines }) => [`## ${title}`, lines.map(itemOf).join('\n')]),
    ...andMore(list, ''),
  ];
}

function breakText(request: Broken, excerpts: boolean, isShort: boolean): string {
  const { circumstance, divergences, compactionStage } = request.break;
  // The short report has no table in which to look up the line.
  const title = isShort
    ? t('Request {0}, line {1}', request.number, request.line)
    : t('Request {0} after {1}', request.number, request.previous.number);
  const { heading, sentences } = explanationOf(request);
  const isPrivate = namesHosts(circumstance) || (!circumstance && !compactionStage && divergences.length > 0);
  const story = [sentence(heading), ...sentences.slice(isPrivate && !excerpts ? 1 : 0)];
  const places = divergences.map((divergence) => {
    const change = excerpts && shownChange(divergence);
    return `\n  - ${placeText(divergence, excerpts)}${change ? `: ${sidesOf(change).map(quoted).join(' → ')}` : ''}`;
  });
  return `- ${titledText(title, story)}${places.join('')}`;
}

/** Single calls have a row each only with `all`. */
function requestSection(reading: Reading, excerpts: boolean, all: boolean): string[] {
  const singleCalls = all ? [] : groupRequests(reading, excerpts).singleCalls;
  const single = new Set(singleCalls.flatMap((group) => group.requests));
  const requests = reading.requests.filter((request) => !single.has(request));
  const [columns] = requestTables(requests, (hash, changed) => (changed ? `**\`${hash}\`**` : `\`${hash}\``));
  const rows = [
    columns.map(({ title }) => escapeMarkdown(title)),
    columns.map(({ isNumber }) => (isNumber ? '--:' : '---')),
    ...requests.map((request) =>
      columns.map(({ cell }) => cell(request)).map((cell) => (cell.includes('`') ? cell : escapeMarkdown(cell))),
    ),
  ];
  const table = [
    t('A hash in bold differs from that of the request before it in the same conversation.'),
    rows.map((row) => `| ${row.join(' | ')} |`).join('\n'),
  ];
  return [
    `## ${t('Requests')}`,
    ...(requests.length > 0 ? table : []),
    singleCalls.map((group) => `- ${titledText(group.title, [groupSummary(group)])}`).join('\n'),
    ...(singleCalls.length > 0 ? [allRequestsHint()] : []),
  ];
}
