import { t } from '@vscode/l10n';
import type { Analysis, BreakFinding, Broken, Finding, HabitFinding, Request } from '../../analysis/model';
import { costliest } from '../../analysis/ranking';
import { sumKnown } from '../../providers/cost';
import { count, loss, roughCount, UNKNOWN, withPlus } from '../figures';
import { adviceFor, divergenceAdvice, habitAdvice } from './advice';
import {
  breakClause,
  hasLimitedSaving,
  missingBreakpointSentence,
  obstacleOf,
  paybackSentence,
  savingSentence,
  sentence,
} from './breaks';
import * as counted from './counts';
import { publicPlaceOf, divergenceClause, placeOf } from './divergences';

export interface FindingWords {
  loss: string;
  summary: string;
  /** A summary that is safe to share: it says where the change is, and quotes nothing. */
  summaryWithoutExcerpts: string;
  /** Figures that qualify the loss. They hold no prompt text. */
  remarks: string[];
  advice: string;
}

export function costliestOf<R extends Request>(requests: readonly R[]): R | undefined {
  return requests.length > 0 ? costliest(requests as [R], (request) => request.break) : undefined;
}

export function findingWords(finding: Finding, analysis: Analysis): FindingWords {
  const { divergence } = finding.example;
  const quotesPrompt = divergence && !(finding.kind === 'breaks' && finding.example.request.break.occasion);
  const words = wordsOfKind(finding, analysis);
  return { ...words, summaryWithoutExcerpts: quotesPrompt ? t('At {0}.', publicPlaceOf(divergence)) : words.summary };
}

function wordsOfKind(finding: Finding, analysis: Analysis): Omit<FindingWords, 'summaryWithoutExcerpts'> {
  const ownLoss = loss(finding.wasted, finding.lostTokens, finding.estimated);
  if (finding.kind === 'habit')
    return { loss: ownLoss, summary: habitSummary(finding), remarks: [], advice: habitAdvice(finding) };
  if (finding.kind === 'breaks') {
    const { broken, hidden, example } = finding;
    const field = finding.wasted === undefined ? 'lostTokens' : 'wasted';
    return {
      loss: withPlus(
        ownLoss,
        broken.some((request) => request.break[field] === undefined),
      ),
      summary: breakSummary(finding),
      remarks: [
        ...limitedSavingRemark(finding, broken),
        ...paybackRemark(finding, broken, analysis),
        ...missingBreakpointRemark(broken),
        ...(hidden ? [t('It also lay behind another cause in {0}.', counted.breaks(hidden.count))] : []),
      ],
      advice: adviceFor(example.request, analysis),
    };
  }

  const { divergence } = finding.example;
  const words = { summary: sentence(divergenceClause(divergence)), advice: divergenceAdvice(divergence) };
  if (finding.kind === 'hidden') {
    const { count: times, wasted, lostTokens } = finding.hidden;
    const atStake = loss(wasted, lostTokens, true);
    const remark = t(
      'It lay behind another cause in {0}, and would still break the cache once that is fixed.',
      counted.breaks(times),
    );
    return { ...words, loss: atStake === UNKNOWN ? atStake : `(${atStake})`, remarks: [remark] };
  }
  const remark =
    finding.because === 'too-short'
      ? t('These prompts are too short to be cached. In longer ones this breaks the cache.')
      : t('These prompts have no breakpoint. Once they have one, this breaks the cache.');
  return { ...words, loss: '–', remarks: [remark] };
}

function breakSummary({ broken, turns, example }: BreakFinding): string {
  const clause = breakClause(example.request.break);
  if (broken.length === 1) return sentence(clause);
  return turns.broken === broken.length
    ? t('{0}, as on {1} of {2} turns.', clause, count(turns.broken), count(turns.of))
    : t('{0}, the costliest of {1} such breaks.', clause, count(broken.length));
}

function missingBreakpointRemark(broken: readonly Broken[]): string[] {
  const missing = broken.flatMap((request) => request.break.missingBreakpoint ?? []);
  const place = missing[0]?.place;
  const same = missing.filter((one) => one.place === place);
  const [tokens = 0, saving] = [sumKnown(same, (one) => one.tokens), sumKnown(same, (one) => one.saving)];
  return place ? [missingBreakpointSentence({ place, tokens, saving })] : [];
}

function habitSummary({ cause, requests, lostTokens = 0, example: { divergence, request } }: HabitFinding): string {
  const figures = [counted.requests(requests.length), roughCount(lostTokens, true)];
  if (cause === 'no-breakpoints')
    return t('{0} have no breakpoint, and paid in full for {1} tokens that had been sent before.', ...figures);
  if (cause === 'stalled-breakpoint') {
    return t(
      'In {0} the last breakpoint stayed put while the history grew, so {1} repeated tokens went uncached.',
      ...figures,
    );
  }
  if (cause === 'fork-missed')
    return t(
      'This session is a fork, and paid again for {0} tokens of its parent’s history.',
      roughCount(lostTokens, true),
    );
  if (cause === 'never-cached' && !request.outline)
    return t('{0} sent their history again, {1} tokens in all, and nothing was ever read from the cache.', ...figures);
  if (cause === 'never-cached')
    return t(
      '{0} sent the same start again, {1} repeated tokens in all, and nothing was ever read from the cache.',
      ...figures,
    );
  const unread = t(
    '{0} each paid in full for nearly the same prefix, {1} repeated tokens in all, and none read it.',
    ...figures,
  );
  return divergence
    ? `${unread} ${t('They part at {0}: {1}.', placeOf(divergence), divergenceClause(divergence))}`
    : unread;
}

function limitedSavingRemark({ saving }: Finding, broken: Broken[]): string[] {
  const limited = costliestOf(broken.filter((request) => hasLimitedSaving(request.break)));
  const obstacle = limited && obstacleOf(limited.break);
  const recoverable = sumKnown(broken, (request) => request.break.recoverableTokens);
  return obstacle ? [savingSentence(obstacle, saving, recoverable)] : [];
}

/** For several compactions: their sums, and how many of them paid off within the log. */
function paybackRemark({ lostTokens }: Finding, broken: Broken[], { followers }: Analysis): string[] {
  const paybacks = broken.flatMap(({ number, break: { payback } }) =>
    payback ? [{ ...payback, requestsFollowed: followers[number] ?? 0 }] : [],
  );
  const [only] = paybacks;
  if (!only || paybacks.length < broken.length) return [];
  if (paybacks.length === 1) return [paybackSentence(only, only.requestsFollowed, lostTokens)];

  const freed = sumKnown(paybacks, (payback) => payback.freedTokens) ?? 0;
  const trade = t('Freed {0} tokens, rewrote {1}.', roughCount(freed, true), roughCount(lostTokens ?? 0));
  if (paybacks.some((payback) => payback.freedTokens > 0 && payback.requestsNeeded === undefined)) return [trade];
  const paidOff = paybacks.filter((payback) => (payback.requestsNeeded ?? Infinity) <= payback.requestsFollowed);
  return [
    `${trade} ${t('{0} of {1} paid for themselves within this log.', count(paidOff.length), count(paybacks.length))}`,
  ];
}

/** One sentence in place of the findings that are too small to list. */
export function minorFindingsSentence({ findings }: Analysis): string | undefined {
  const minor = findings.filter((finding) => finding.isMinor);
  const lost = loss(
    sumKnown(minor, (one) => one.wasted),
    sumKnown(minor, (one) => one.lostTokens),
    minor.some((one) => one.estimated),
  );
  const requests = counted.requests(new Set(minor.flatMap((one) => one.requests)).size);
  return minor.length > 0 ? t('Too small to act on: {0} in {1}.', lost, requests) : undefined;
}
