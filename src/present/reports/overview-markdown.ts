import { t } from '@vscode/l10n';
import type { Overview } from '../../assessment/overview';
import * as words from '../overview/words';
import { type Breakdown, breakdownTitle } from '../words/breakdown';
import { minorSentence } from '../words/list';
import { escapeMarkdown, headlineList, markdownList, markdownPage } from './markdown';
import { firstOf } from './selection';

const TOP_FIXES = 5;

/** One page to hand on. It names no session, project or path, and quotes prompts only with `excerpts`. */
export function overviewMarkdown(overview: Overview, excerpts: boolean): string {
  const { items, skipped } = overview;
  const notices = [
    ...words.overviewNotices(overview),
    ...(skipped.length > 0 ? [words.skippedTitle(skipped.length)] : []),
  ];
  return markdownPage([
    `# ${t('Prompt cache overview')}`,
    `**${escapeMarkdown(words.overviewHealth(overview).text)}**`,
    headlineList(words.overviewHeadlines(overview)),

    ...notices.map((notice) => `> ${escapeMarkdown(notice)}`),
    ...markdownList(firstOf(words.linesOfOverview(overview, excerpts), TOP_FIXES)),
    escapeMarkdown(minorSentence(items) ?? ''),
    ...markdownBreakdown(words.breakdownOfAll(overview, excerpts)),
    escapeMarkdown(words.overviewNote(overview) ?? ''),
  ]);
}

function markdownBreakdown(breakdown: Breakdown<unknown> | undefined): string[] {
  if (!breakdown) return [];
  const { parts, thingsTitle, things, remarks } = breakdown;
  const list = (lines: string[]): string => lines.map((line) => `- ${escapeMarkdown(line)}`).join('\n');
  return [
    `## ${breakdownTitle()}`,
    list(parts.map(({ amount, label, percent }) => `${amount} ${label} (${percent})`)),
    ...(things.length > 0
      ? [escapeMarkdown(thingsTitle), list(things.map(({ amount, name }) => `${amount} ${name}`))]
      : []),
    ...remarks.map((remark) => escapeMarkdown(remark)),
  ];
}
