import { t } from '@vscode/l10n';
import { CAUSE_TABLE } from '../../analysis/causes/cause-table';
import type { Analysis, Broken, Finding, LatentFinding, Request } from '../../analysis/model';
import { costliest } from '../../analysis/ranking';
import { outlookOf } from '../../assessment/outlook';
import { type Story, storyOf } from '../../assessment/story';
import { sumKnown } from '../../providers/cost';
import type { Reading } from '../../reading/reading';
import { count, loss, roughCount } from '../figures';
import { lossFigure } from '../overview/figures';
import { storyAdvice } from './advice';
import { breakClause, paybackSentence, sentence } from './breaks';
import { namesHosts } from './circumstances';
import * as counted from './counts';
import { divergenceClause, publicPlaceOf } from './divergences';
import { fixSummary } from './fixes';
import { patternWords } from './patterns';

export interface StoryWords {
  loss: string;
  summary: string;
  /** A summary that is safe to share: it says where the change is, and quotes nothing. */
  summaryWithoutExcerpts: string;
  advice: string;
}

export interface FindingWords extends StoryWords {
  /** Figures that qualify the loss. They hold no prompt text. */
  remarks: string[];
}

export function costliestOf<R extends Request>(requests: readonly R[]): R | undefined {
  return requests.length > 0 ? costliest(requests as [R], (request) => request.break) : undefined;
}

export function findingWords(finding: Finding, reading: Reading): FindingWords {
  return { ...storyWords(storyOf(finding, reading)), remarks: remarksOnFinding(finding, reading) };
}

export function storyWords(story: Story): StoryWords {
  const {
    divergence,
    fixes: [fix],
    setup,
  } = story;
  const isOfFix = CAUSE_TABLE[story.cause].kind === 'habit';
  const [ofFix, ofFixWithoutExcerpts] = [true, false].map((quotes) =>
    fix && isOfFix ? fixSummary({ ...fix, causes: [] }, setup, quotes) : undefined,
  );
  const summary = ofFix ?? summaryOfStory(story);
  const quotesPrompt = divergence && !isOfFix && !story.break?.compactionStage;
  const publicSummary = namesHosts(story.break?.circumstance)
    ? t('The request was served by another host than the one before it.')
    : quotesPrompt
      ? t('The first difference is at {0}.', publicPlaceOf(divergence))
      : summary;
  return {
    loss: story.kind === 'latent' || story.kind === 'hidden' ? '–' : lossFigure(story.loss),
    summary,
    summaryWithoutExcerpts: ofFixWithoutExcerpts ?? publicSummary,
    advice: storyAdvice(story),
  };
}

function summaryOfStory(story: Story): string {
  const { cause, count: times, turns, divergence, pattern } = story;
  if (pattern) return patternWords(pattern).summary;
  if (!story.break)
    return CAUSE_TABLE[cause].kind === 'break' && divergence
      ? sentence(divergenceClause(divergence))
      : habitSummary(story);
  const what = sentence(breakClause(story.break));
  if (times === 1) return what;
  if (turns?.broken !== times) return `${what} ${t('This is the costliest of {0} such breaks.', count(times))}`;
  const figures = [count(turns.broken), count(turns.of)];
  return `${what} ${cause === 'tools-changed' ? t('The tools changed on {0} of {1} turns.', ...figures) : t('The cache broke like this on {0} of {1} turns.', ...figures)}`;
}

const WHY_NOTHING_WAS_LOST: Record<LatentFinding['because'], () => string> = {
  'too-short': () => t('These prompts are too short to be cached. In longer ones this breaks the cache.'),
  'no-breakpoints': () => t('These prompts have no breakpoint. Once they have one, this breaks the cache.'),
  'little-behind': () => t('In a longer conversation, the whole history would be paid for again.'),
  'read-from-elsewhere': () =>
    t('This run read what an earlier run had cached. With new input, this breaks the cache.'),
};

export function remarksOnFinding(finding: Finding, reading: Reading): string[] {
  if (finding.kind === 'latent') return [WHY_NOTHING_WAS_LOST[finding.because]()];
  return finding.kind === 'breaks' ? paybackRemark(finding, finding.broken, reading) : [];
}

function habitSummary({ cause, count: times, loss, setup }: Story): string {
  const { lostTokens = 0 } = loss;
  const [requests, tokens] = [counted.requests(times), roughCount(lostTokens, true)];
  switch (cause) {
    case 'no-breakpoints':
      return t('{0} have no breakpoint, and paid in full for {1} tokens that had been sent before.', requests, tokens);
    case 'stalled-breakpoint':
      return t(
        'In {0} the last breakpoint stayed put while the history grew, so {1} repeated tokens went uncached.',
        requests,
        tokens,
      );
    case 'fork-missed':
      return t('This session is a fork, and paid again for {0} tokens of its parent’s history.', tokens);
    case 'never-cached':
      if (setup.read)
        return t(
          '{0} marked repeated text for caching, {1} tokens in all, but the provider did not cache it.',
          requests,
          tokens,
        );
      return setup.hasPrompts
        ? t(
            '{0} sent the same prefix again, {1} repeated tokens in all, and nothing was ever read from the cache.',
            requests,
            tokens,
          )
        : t(
            '{0} sent their history again, {1} tokens in all, and nothing was ever read from the cache.',
            requests,
            tokens,
          );
    default:
      return lostTokens > 0
        ? t(
            '{0} share a prefix that has no breakpoint, so {1} repeated tokens were paid for in full.',
            requests,
            tokens,
          )
        : t('{0} paid extra to cache text that no later request read.', requests);
  }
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
  const trade = t(
    'The history got {0} tokens shorter, but {1} tokens had to be cached again.',
    roughCount(freed, true),
    roughCount(lostTokens ?? 0),
  );
  if (paybacks.some((payback) => payback.freedTokens > 0 && payback.requestsNeeded === undefined)) return [trade];
  const paidOff = paybacks.filter((payback) => (payback.requestsNeeded ?? Infinity) <= payback.requestsFollowed);
  const outcome = t('That paid off {0} of {1} times.', count(paidOff.length), count(paybacks.length));
  return [`${trade} ${outcome}`];
}

/** One sentence in place of the findings that are too small to list. */
export function minorFindingsSentence(reading: Reading): string | undefined {
  const minor = outlookOf(reading).otherFindings.filter((finding) => finding.isMinor);
  const lost = loss(
    sumKnown(minor, (one) => one.wasted),
    sumKnown(minor, (one) => one.lostTokens),
    minor.some((one) => one.estimated),
  );
  const requests = counted.requests(new Set(minor.flatMap((one) => one.requests)).size);
  return minor.length > 0 ? t('Too small to act on: {0} in {1}.', lost, requests) : undefined;
}
