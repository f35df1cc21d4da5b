import { t } from '@vscode/l10n';
import type { Totals } from '../../analysis/model';
import type { ComparedFinding, Comparison, Run, RunFinding } from '../../assessment/comparison';
import { brokenLossOf } from '../../assessment/sums';
import { groupBy } from '../../util/maps';
import { costOfAll, count, duration, money, percentRead, UNKNOWN, withPlus } from '../figures';
import { lossFigure } from '../overview/figures';
import { CAUSES } from '../words/causes';
import * as counted from '../words/counts';
import { itemWords } from '../words/items';
import { safeJson, totalsFields } from './json';
import { aligned, beside, page } from './layout';
import { escapeMarkdown, markdownPage } from './markdown';
import type { Screen } from './screen';
import { andMore, firstOf } from './selection';

const STATUSES: Record<ComparedFinding['status'], () => string> = {
  new: () => t('New'),
  remaining: () => t('Remaining'),
  untested: () => t('Not tested'),
  fixed: () => t('Fixed'),
};

/** The finding as the first run has it, if it does. */
function beforeOf(finding: ComparedFinding): RunFinding | undefined {
  return finding.status === 'new' ? undefined : finding.before;
}

/** The finding as the second run has it, if it does. */
function afterOf(finding: ComparedFinding): RunFinding | undefined {
  return finding.status === 'new' || finding.status === 'remaining' ? finding.after : undefined;
}

function latestOf(finding: ComparedFinding): RunFinding {
  return finding.status === 'new' || finding.status === 'remaining' ? finding.after : finding.before;
}

function whyUntested({ because, before: { needs } }: ComparedFinding & { status: 'untested' }): string {
  switch (because) {
    case 'turns':
      return t('It first showed in turn {0}, and no conversation of the second run got that far.', needs.turns);
    case 'requests':
      return t(
        'It first showed at request {0} of a conversation, and none of the second run got that far.',
        needs.requests,
      );
    case 'pause':
      return t('The second run has no pause as long as {0}.', duration(needs.pause));
    case 'clockStep':
      return t('The second run was over before this time or date would have changed.');
    case 'calls':
      return t('It takes {0} calls to show, and the second run has fewer.', needs.calls);
    case 'conversations':
      return t('It shows between conversations, and the second run has only one.');
    case 'other-agent':
      return t('The second log is of another agent.');
    case 'measuredReads':
      return t('Only usage can show it, and the second log has no usage with a read.');
    case 'reads':
      return t('The second run read nothing from the cache either.');
    case 'blind-spots':
      return t('One of the logs does not show enough to tell.');
  }
}

function statusCounts({ findings }: Comparison): string {
  const counts = [...groupBy(findings, ({ status }) => status)].map(
    ([status, group]) => `${STATUSES[status]()}: ${group.length}`,
  );
  return counts.length > 0 ? counts.join(' · ') : t('Neither run has a finding.');
}

/** What the change did to the bill. */
function leadOf({ saved, areOfDifferentAgents, before, after }: Comparison): string | undefined {
  if (areOfDifferentAgents) return t('These logs are of different agents, so one proves nothing about the other.');
  if (!saved) return undefined;
  const percent = Math.round(Math.abs(saved.share) * 100);
  const amount = money(Math.abs(saved.perRequest), before.totals.estimated + after.totals.estimated > 0, 4);
  if (percent === 0) return t('A request costs the same as before.');
  return saved.share > 0
    ? t('A request costs {0} less than before (−{1}%).', amount, percent)
    : t('A request costs {0} more than before (+{1}%).', amount, percent);
}

function answerOf(comparison: Comparison): string {
  return [leadOf(comparison), statusCounts(comparison)].filter(Boolean).join(' ');
}

function noticesOf({ before, after }: Comparison): string[] {
  return [
    before.badLines > 0 && t('In the first log {0}, so its figures may be too low.', counted.badLines(before.badLines)),
    after.badLines > 0 && t('In the second log {0}, so its figures may be too low.', counted.badLines(after.badLines)),
  ].filter((notice) => notice !== false);
}

/** The runs may differ in length, so the amounts are also given per request. */
function figureRows({ before, after }: Comparison): string[][] {
  const perRequest = (amount: number | undefined, { requests }: Totals): number | undefined =>
    amount && amount / requests;
  const rows: [string, (run: Run) => string][] = [
    [t('Requests'), ({ totals }) => count(totals.requests)],
    [t('Breaks'), ({ totals }) => count(totals.breaks)],
    [t('Read from cache'), ({ totals }) => percentRead(totals) ?? UNKNOWN],
    [t('Spent'), ({ totals }) => costOfAll(totals)],
    [t('Spent per request'), ({ totals }) => costOfAll({ ...totals, cost: perRequest(totals.cost, totals) }, 4)],
    [t('Lost to breaks'), ({ totals, lost }) => (totals.breaks > 0 ? lossFigure(brokenLossOf(lost)) : money(0))],
    [
      t('Lost per request'),
      ({ totals, lost }) => {
        const { estimated, unpriced } = brokenLossOf(lost);
        return withPlus(money(perRequest(totals.wasted, totals), estimated, 4), unpriced > 0);
      },
    ],
  ];
  return [['', t('Before'), t('After')], ...rows.map(([label, figure]) => [label, figure(before), figure(after)])];
}

function amountOf(finding: ComparedFinding): string {
  const sides = [beforeOf(finding), afterOf(finding)].filter((side) => side !== undefined);
  return sides
    .map((side) => `${side.loss.count > 0 ? lossFigure(side.loss) : '–'}, ${counted.requests(side.count)}`)
    .join(' → ');
}

function sentencesOn(finding: ComparedFinding, excerpts: boolean): string[] {
  const { summary: what, advice } = itemWords(latestOf(finding), excerpts);
  return finding.status === 'fixed' ? [what] : [what, finding.status === 'untested' ? whyUntested(finding) : advice];
}

export function terminalComparison(comparison: Comparison, screen: Screen): string {
  const findings = comparison.findings.map((finding) => {
    const status = screen.style(finding.status === 'fixed' ? 'green' : 'yellow', STATUSES[finding.status]());
    const title = `${CAUSES[latestOf(finding).story.cause].label()} (${amountOf(finding)})`;
    return [...beside(`${status}  `, [title]), ...beside('  ', sentencesOn(finding, true))];
  });
  const table = aligned(figureRows(comparison), (column) => column > 0);
  const answer = screen.style('bold', answerOf(comparison));
  return page([[answer, ...noticesOf(comparison)], table, ...findings], screen, answer);
}

/** Keeps the report short enough for a pull request. */
const MAX_LISTED = 20;

/** Without `excerpts` it holds no prompt text. */
export function markdownComparison(comparison: Comparison, excerpts = false): string {
  const [titles = [], ...rows] = figureRows(comparison).map((row) => row.map(escapeMarkdown));
  const table = [titles, ['---', '--:', '--:'], ...rows].map((row) => `| ${row.join(' | ')} |`);
  const findings = firstOf(comparison.findings, MAX_LISTED);
  const list = findings.rows.map((finding) => {
    const title = `${STATUSES[finding.status]()}: ${CAUSES[latestOf(finding).story.cause].label()}`;
    return `- **${title}** (${escapeMarkdown(amountOf(finding))}). ${escapeMarkdown(sentencesOn(finding, excerpts).join(' '))}`;
  });
  return markdownPage([
    `### ${t('Prompt cache, before and after')}`,
    escapeMarkdown(answerOf(comparison)),
    ...noticesOf(comparison),
    table.join('\n'),
    [...list, ...andMore(findings, '- ')].join('\n'),
  ]);
}

/** Fields may be added here, but none removed or changed: see docs/command-line.md. */
export function jsonComparison(comparison: Comparison): string {
  const { before, after, findings } = comparison;
  const sideOf = (side: RunFinding | undefined): object | null =>
    side ? { count: side.count, wasted: side.loss.wasted ?? null } : null;
  return safeJson({
    version: 1,
    summary: leadOf(comparison) ?? null,
    saved: comparison.saved ?? null,
    differentAgents: comparison.areOfDifferentAgents,
    before: totalsFields(before),
    after: totalsFields(after),
    notices: noticesOf(comparison),
    findings: findings.map((finding) => {
      const {
        key,
        story: { cause },
      } = latestOf(finding);
      const { summary, advice } = itemWords(latestOf(finding));
      return {
        key,
        cause,
        status: finding.status,
        summary,
        advice,
        whyUntested: finding.status === 'untested' ? whyUntested(finding) : undefined,
        before: sideOf(beforeOf(finding)),
        after: sideOf(afterOf(finding)),
      };
    }),
  });
}
