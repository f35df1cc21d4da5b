import { t } from '@vscode/l10n';
import type { Broken, Divergence, Finding } from '../../analysis/model';
import { VERBATIM_FIELDS } from '../../apis';
import type { Reading } from '../reading';
import { quoted } from '../visible-text';
import { explanationOf, sentence } from '../words/breaks';
import { CAUSES } from '../words/causes';
import * as counted from '../words/counts';
import { placeOf } from '../words/divergences';
import { shownChange, sidesOf } from '../words/excerpts';
import { LINE_FAULTS } from '../words/faults';
import { findingWords } from '../words/findings';
import { cleanBillOf, headlinesOf, noticesOf } from '../words/overview';
import { cellsOf, columnTitles, isRightAligned } from './cells';

/** The keys inside a schema or a tool's input are prompt text too. */
const INSIDE_VERBATIM = new RegExp(`(?<=\\.(?:${[...VERBATIM_FIELDS].join('|')}))[.[].*`, 's');

/** Keeps code spans, and makes all else plain text. */
function plain(text: string): string {
  const escaped = (prose: string): string => prose.replace(/[\\*_[\]<>&|~$#!@]|:(?=\/)|(?<=www)\./g, '\\$&');
  return text
    .split('`')
    .map((piece, index) => (index % 2 === 0 ? escaped(piece) : piece))
    .join('`');
}

/** Without `excerpts` the report holds places and figures, and no text of any prompt. */
export function markdownReport(reading: Reading, excerpts: boolean): string {
  const headline = headlinesOf(reading).map(({ figure, label }) => `**${plain(figure)}** ${label}`);
  const { broken } = reading;
  const sections = [
    `# ${t('Prompt cache report')}`,
    headline.join(' · '),
    ...noticesOf(reading).map((notice) => `> ${plain(notice)}`),
    `## ${t('What to fix')}`,
    cleanBillOf(reading)?.text ??
      reading.findings.map((finding, index) => `${index + 1}. ${findingText(finding, reading, excerpts)}`).join('\n'),
    ...(broken.length > 0
      ? [`## ${t('Divergences')}`, broken.map((request) => breakText(request, reading, excerpts)).join('\n')]
      : []),
    `## ${t('Requests')}`,
    t('A hash in bold differs from that of the request before it in the same conversation.'),
    table(reading),
    ...(reading.problemCount > 0 ? [`## ${counted.badLines(reading.problemCount)}`, problemList(reading)] : []),
  ];
  return sections.join('\n\n');
}

function placeText(divergence: Divergence, excerpts: boolean): string {
  const path = excerpts ? divergence.path : divergence.path.replace(INSIDE_VERBATIM, '');
  return quoted(placeOf({ ...divergence, path, offset: path === divergence.path ? divergence.offset : undefined }));
}

function findingText(finding: Finding, reading: Reading, excerpts: boolean): string {
  const { loss, summary, remarks, advice } = findingWords(finding, reading);
  const broke = finding.turns && finding.requests[0].break;
  const divergence = broke?.circumstance ? undefined : (finding.divergence ?? broke?.divergences[0]);
  const what = excerpts || !divergence ? summary : t('First at {0}.', placeText(divergence, false));
  const title = `${CAUSES[finding.cause].label()}: ${plain(loss)}, ${counted.requests(finding.requests.length)}`;
  return `**${title}.** ${plain([what, ...remarks, advice].join(' '))}`;
}

function breakText(request: Broken, reading: Reading, excerpts: boolean): string {
  const { circumstance, divergences } = request.break;
  const title = t('Request {0} after {1}', request.number, request.previous.number);
  const { heading, sentences } = explanationOf(request, reading);
  const quotesPrompt = !circumstance && divergences.length > 0;
  const story = [sentence(heading), ...sentences.slice(quotesPrompt && !excerpts ? 1 : 0)];
  const places = divergences.map((divergence) => {
    const change = excerpts && shownChange(divergence);
    return `\n  - ${placeText(divergence, excerpts)}${change ? `: ${sidesOf(change).map(quoted).join(' → ')}` : ''}`;
  });
  return `- **${sentence(title)}** ${plain(story.join(' '))}${places.join('')}`;
}

function table({ requests }: Reading): string {
  const titles = columnTitles();
  const rows = requests.map((request) =>
    cellsOf(request, (hash, changed) => (changed ? `**\`${hash}\`**` : `\`${hash}\``)).map((cell) =>
      cell.includes('`') ? cell : plain(cell),
    ),
  );
  const rule = titles.map((_, column) => (isRightAligned(column) ? '--:' : '---'));
  return [titles.map(plain), rule, ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

function problemList({ problems }: Reading): string {
  return problems.map(({ line, reason }) => `- ${plain(t('Line {0}: {1}', line, LINE_FAULTS[reason]()))}`).join('\n');
}
