import { t } from '@vscode/l10n';
import { type Analysis, type Broken, type Finding, isBroken, type Request } from '../../analysis/model';
import { sumKnown } from '../../providers/cost';
import { count, loss, roughCount } from '../figures';
import { adviceFor, habitAdvice } from './advice';
import { breakClause, isHeldBack, obstacleOf, paybackSentence, savingSentence, sentence } from './breaks';
import * as counted from './counts';
import { divergenceClause, placeOf } from './divergences';

export interface FindingWords {
  loss: string;
  summary: string;
  /** Figures that qualify the loss. They hold no prompt text. */
  remarks: string[];
  advice: string;
}

export function costliestOf<R extends Request>(requests: readonly R[]): R | undefined {
  const weight = (request: R | undefined, field: 'wasted' | 'lostTokens'): number => request?.break?.[field] ?? 0;
  return requests.reduce<R | undefined>((best, request) => {
    const lead =
      weight(request, 'wasted') - weight(best, 'wasted') || weight(request, 'lostTokens') - weight(best, 'lostTokens');
    return !best || lead > 0 ? request : best;
  }, undefined);
}

export function findingWords(finding: Finding, analysis: Analysis): FindingWords {
  const broken = finding.turns ? finding.requests.filter(isBroken) : [];
  const [first] = broken;
  return {
    loss: loss(finding.wasted, finding.lostTokens, finding.estimated),
    summary: first ? breakSummary(finding, first) : habitSummary(finding),
    remarks: [...heldBackRemark(finding, broken), ...paybackRemark(finding, broken, analysis)],
    advice: first ? adviceFor(first, analysis) : habitAdvice(finding),
  };
}

function breakSummary({ requests, turns }: Finding, first: Broken): string {
  const clause = breakClause(first.break);
  if (requests.length === 1) return sentence(clause);
  return turns && turns.broken === requests.length
    ? t('{0}, as on {1} of {2} turns.', clause, count(turns.broken), count(turns.of))
    : t('{0}, the first of {1} such breaks.', clause, count(requests.length));
}

function habitSummary({ cause, requests, lostTokens = 0, divergence }: Finding): string {
  const figures = [counted.requests(requests.length), roughCount(lostTokens, true)];
  if (cause === 'no-breakpoints')
    return t('{0} have no breakpoint, and paid in full for {1} tokens that had been sent before.', ...figures);
  if (cause === 'stalled-breakpoint') {
    return t(
      'In {0} the last breakpoint stayed put while the history grew, so {1} repeated tokens went uncached.',
      ...figures,
    );
  }
  const unread = t('{0} each wrote nearly the same prefix, {1} repeated tokens in all, and none read it.', ...figures);
  return divergence
    ? `${unread} ${t('They part at {0}: {1}.', placeOf(divergence), divergenceClause(divergence))}`
    : unread;
}

function heldBackRemark({ saving }: Finding, broken: Broken[]): string[] {
  const heldBack = costliestOf(broken.filter((request) => isHeldBack(request.break)));
  const obstacle = heldBack && obstacleOf(heldBack.break);
  return obstacle
    ? [
        savingSentence(
          obstacle,
          saving,
          sumKnown(broken, (request) => request.break.recoverableTokens),
        ),
      ]
    : [];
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
