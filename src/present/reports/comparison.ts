import { t } from '@vscode/l10n';
import type { ComparedItem, Comparison } from '../../assessment/comparison';
import type { Run, RunItem } from '../../assessment/run';
import { brokenLossOf } from '../../assessment/sums';
import { groupBy } from '../../util/maps';
import { costOfAll, count, duration, money, percentRead, UNKNOWN } from '../figures';
import { lossFigure } from '../overview/figures';
import { quoted } from '../visible-text';
import { applicationNames } from '../words/applications';
import { CAUSES } from '../words/causes';
import * as counted from '../words/counts';
import { itemWords } from '../words/items';
import { leadOf } from '../words/list';
import { safeJson, totalsFields } from './json';
import { type Column, type Entry, firstOf, listOf, notes, type Table, toned } from './page';
import type { LayOut } from './write';

/** Keeps the Markdown short enough for a pull request. */
const MAX_SHARED_ITEMS = 20;

const STATUSES: Record<ComparedItem['status'], () => string> = {
  new: () => t('New'),
  remaining: () => t('Remaining'),
  untested: () => t('Not tested'),
  fixed: () => t('Fixed'),
};

/** The item as the first run has it, if it does. */
function beforeOf(compared: ComparedItem): RunItem | undefined {
  return compared.status === 'new' ? undefined : compared.before;
}

/** The item as the second run has it, if it does. */
function afterOf(compared: ComparedItem): RunItem | undefined {
  return compared.status === 'new' || compared.status === 'remaining' ? compared.after : undefined;
}

function latestOf(compared: ComparedItem): RunItem {
  return compared.status === 'new' || compared.status === 'remaining' ? compared.after : compared.before;
}

function whyUntested({ because, before: { needs } }: ComparedItem & { status: 'untested' }, quotes = true): string {
  if (typeof because === 'object') {
    return quotes && because.words
      ? t(
          '{0} still stands where it did. Its value only changed too seldom in the second run to show the fault.',
          quoted(because.words),
        )
      : t('The value still stands where it did. It only changed too seldom in the second run to show the fault.');
  }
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
    case 'missing-application':
      return t('The second log has no calls of this application.');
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

function statusCounts({ items }: Comparison): string {
  const counts = [...groupBy(items, ({ status }) => status)].map(
    ([status, group]) => `${STATUSES[status]()}: ${group.length}`,
  );
  return counts.length > 0 ? counts.join(' · ') : t('Neither run has a finding.');
}

/** What the change did to the bill. */
function savingSentence({ saved, areOfDifferentAgents, before, after }: Comparison): string | undefined {
  if (areOfDifferentAgents) return t('These logs are of different agents, so one proves nothing about the other.');
  if (!saved) return undefined;
  const percent = Math.round(Math.abs(saved.share) * 100);
  const amount = money(Math.abs(saved.perRequest), isEstimated(before, after), 4);
  if (percent === 0) return t('A request costs the same as before.');
  return saved.share > 0
    ? t('A request costs {0} less than before (−{1}%).', amount, percent)
    : t('A request costs {0} more than before (+{1}%).', amount, percent);
}

function answerOf(comparison: Comparison): string {
  return [savingSentence(comparison), statusCounts(comparison)].filter(Boolean).join(' ');
}

function noticesOf({ before, after, saved }: Comparison): string[] {
  const failures = ({ totals, whole }: Run): number => totals.requests - whole.answered;
  const isWarm = ({ whole }: Run): boolean => whole.isWarm;
  return [
    isWarm(before) && t('The first run read what earlier calls had cached.'),
    isWarm(after) && t('The second run read what earlier calls had cached.'),
    saved && (isWarm(before) || isWarm(after)) && t('Both are compared as if the cache had started empty.'),
    saved &&
      [before, after].some(({ whole }) => whole.spent?.lacksOutput) &&
      t('Some output was not logged, so only the prompts are compared.'),
    failures(before) > 0 && t('Left out of the first run: {0} that failed.', counted.requests(failures(before))),
    failures(after) > 0 && t('Left out of the second run: {0} that failed.', counted.requests(failures(after))),
    before.badLines > 0 && t('In the first log {0}, so its figures may be too low.', counted.badLines(before.badLines)),
    after.badLines > 0 && t('In the second log {0}, so its figures may be too low.', counted.badLines(after.badLines)),
  ].filter((notice) => typeof notice === 'string');
}

/** The runs may differ in length, so the amounts are also given per request. */
function figureTable({ before, after, perRequest }: Comparison): Table {
  const rows: [string, (run: Run) => string][] = [
    [t('Answered requests'), ({ whole }) => count(whole.answered)],
    [t('Breaks'), ({ totals }) => count(totals.breaks)],
    [t('Read from cache'), ({ totals }) => percentRead(totals) ?? UNKNOWN],
    [t('Spent'), ({ totals }) => costOfAll(totals)],
    [t('Lost to breaks'), ({ totals, lost }) => (totals.breaks > 0 ? lossFigure(brokenLossOf(lost)) : money(0))],
  ];
  const side = (title: string, run: Run, cost: number | undefined): Column => ({
    title,
    cells: [...rows.map(([, figure]) => figure(run)), money(cost, isEstimated(before, after), 4)],
    isNumber: true,
  });
  const labels = { title: '', cells: [...rows.map(([label]) => label), t('Per request, in an empty cache')] };
  return { columns: [labels, side(t('Before'), before, perRequest[0]), side(t('After'), after, perRequest[1])] };
}

const isEstimated = (...runs: Run[]): boolean => runs.some(({ totals, whole }) => totals.estimated > 0 || whole.isWarm);

/** What a step promised beside what it achieved. Any other item has what it lost in each run. */
function amountOf(compared: ComparedItem, { before, after }: Comparison): string {
  const { promised, achieved } = compared;
  const saving = (dollars: number, estimated = false): string => {
    const shown = Number(Math.abs(dollars).toFixed(4));
    return `${estimated && shown > 0 ? '~' : ''}${shown === 0 ? '' : dollars > 0 ? '−' : '+'}${money(shown, false, 4)}`;
  };
  if (promised !== undefined) {
    return achieved
      ? t(
          'promised {0} a request, achieved {1}',
          saving(promised),
          saving(achieved.perRequest, achieved.isShared || isEstimated(before, after)),
        )
      : t('promised {0} a request', saving(promised));
  }
  const sides = [beforeOf(compared), afterOf(compared)].filter((side) => side !== undefined);
  return sides
    .map((side) =>
      [side.loss.count > 0 && lossFigure(side.loss), counted.requests(side.count)].filter(Boolean).join(', '),
    )
    .join(' → ');
}

/** Only where its run has several. */
function applicationOf(compared: ComparedItem, { before, after }: Comparison, quotes: boolean): string | undefined {
  const [{ applications }, { applicationIndex = -1 }] =
    compared.status === 'new' ? [after, compared.after] : [before, compared.before];
  return applications.length > 1 ? applicationNames(applications, quotes)[applicationIndex] : undefined;
}

function sentencesOn(compared: ComparedItem, comparison: Comparison, quotes: boolean): string[] {
  const { summary, advice } = itemWords(latestOf(compared), quotes);
  const what = leadOf({ label: '', application: applicationOf(compared, comparison, quotes), summary });
  if (compared.status === 'fixed') return [what];
  return [what, compared.status === 'untested' ? whyUntested(compared, quotes) : advice];
}

export function comparisonPage(comparison: Comparison): LayOut {
  const answer = toned('strong', answerOf(comparison));
  return ({ isShared, quotes }) => {
    const entryOf = (compared: ComparedItem): Entry => {
      const name = `${STATUSES[compared.status]()}: ${CAUSES[latestOf(compared).story.cause].label()}`;
      return {
        title: [
          toned(compared.status === 'fixed' ? 'good' : 'warning', name),
          ' ',
          `(${amountOf(compared, comparison)})`,
        ],
        texts: sentencesOn(compared, comparison, quotes),
      };
    };
    return {
      title: { text: t('Prompt cache, before and after'), size: 'small' },
      answer,
      sections: [
        { blocks: [{ text: answer }, ...notes(noticesOf(comparison).join(' '))] },
        { blocks: [{ table: figureTable(comparison) }] },
        { blocks: [listOf(firstOf(comparison.items, isShared ? MAX_SHARED_ITEMS : Infinity), entryOf, 'loose')] },
      ],
    };
  };
}

function runFields(run: Run, perRequest: number | undefined): object {
  return { ...totalsFields(run), answered: run.whole.answered, warm: run.whole.isWarm, perRequest: perRequest ?? null };
}

/** Fields may be added here, but none removed or changed: see docs/command-line.md. */
export function jsonComparison(comparison: Comparison): string {
  const { before, after, items, perRequest } = comparison;
  const sideOf = (side: RunItem | undefined): object | null =>
    side ? { count: side.count, wasted: side.loss.wasted ?? null } : null;
  return safeJson({
    version: 1,
    summary: savingSentence(comparison) ?? null,
    saved: comparison.saved ?? null,
    differentAgents: comparison.areOfDifferentAgents,
    before: runFields(before, perRequest[0]),
    after: runFields(after, perRequest[1]),
    notices: noticesOf(comparison),
    findings: items.map((compared) => {
      const {
        key,
        story: { cause },
      } = latestOf(compared);
      const { summary, advice } = itemWords(latestOf(compared));
      return {
        key,
        cause,
        status: compared.status,
        application: applicationOf(compared, comparison, true) ?? null,
        promised: compared.promised ?? null,
        achieved: compared.achieved?.perRequest ?? null,
        summary,
        advice,
        whyUntested: compared.status === 'untested' ? whyUntested(compared) : undefined,
        before: sideOf(beforeOf(compared)),
        after: sideOf(afterOf(compared)),
      };
    }),
  });
}
