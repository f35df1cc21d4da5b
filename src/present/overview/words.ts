import { t } from '@vscode/l10n';
import { type Blame, blameFor } from '../../analysis/blame';
import { count, date } from '../figures';
import type { LogVerdict } from '../view/summary';
import { quoted } from '../visible-text';
import * as counted from '../words/counts';
import type { Headline } from '../words/headlines';
import { lossFigure, spentFigure } from './figures';
import type { Overview } from './model';
import { sumOfLosses } from './tally';

const MAX_MODELS = 3;

export const sessionCount = (amount: number): string =>
  amount === 1 ? t('1 session') : t('{0} sessions', count(amount));

export const skippedTitle = (amount: number): string =>
  amount === 1 ? t('1 file could not be read') : t('{0} files could not be read', count(amount));

export const isWhole = ({ progress }: Overview): boolean => progress.logsRead === progress.logs;

export function overviewHeadlines({ totals, subAgents, sessions }: Overview): Headline[] {
  const { requests, broken, unread, prompt, read, estimated } = totals;
  if (requests === 0) return [];
  const headlines: (Headline | false)[] = [
    { figure: spentFigure(totals), label: t('spent in {0}', sessionCount(sessions.length)), tone: 'plain' },
    broken.count > 0 && {
      figure: lossFigure(broken),
      label: t('lost to {0}', counted.breaks(broken.count)),
      tone: 'loss',
    },
    unread.count > 0 && { figure: lossFigure(unread), label: t('lost to repeats that are never read'), tone: 'loss' },
    subAgents.requests > 0 && { figure: spentFigure(subAgents), label: t('spent by their sub-agents'), tone: 'plain' },
    prompt > 0 && {
      figure: `${estimated > 0 ? '~' : ''}${Math.round((100 * read) / prompt)}%`,
      label: t('of prompt tokens read from cache'),
      tone: 'plain',
    },
  ];
  return headlines.filter((headline) => headline !== false);
}

/** It says healthy only if every log was read, and each shows it. */
export function overviewVerdict(overview: Overview): LogVerdict {
  const { findings, totals, sessions, skipped, since, progress } = overview;
  if (findings.some(({ isMinor, cause }) => !isMinor || blameFor(cause) === 'prompts'))
    return { tone: 'losing', text: losingSentence(overview) };

  const unproven = (text: string): LogVerdict => ({ tone: 'unproven', text });
  if (!isWhole(overview)) return unproven(t('Nothing to fix in the logs that have been read so far.'));
  if (progress.logs === 0 && skipped.length === 0 && since === undefined)
    return unproven(
      t('No logs were found. Run an agent such as Claude Code, or record one with `prefixbreak record`.'),
    );
  if (totals.requests === 0)
    return unproven(since === undefined ? t('No requests were found.') : t('No requests since {0}.', date(since)));
  const inDoubt = sessions.filter((session) => session.isInDoubt).length;
  if (inDoubt > 0)
    return unproven(
      t('Nothing to fix was found, but {0} cannot be judged. Open one to see why.', sessionCount(inDoubt)),
    );
  if (skipped.length > 0) return unproven(t('Nothing to fix was found, but {0}.', skippedTitle(skipped.length)));
  if (totals.read === 0) return unproven(t('Cannot be judged: {0}.', t('nothing was read from the cache')));
  return { tone: 'healthy', text: t('Healthy: no session lost anything worth acting on.') };
}

function losingSentence({ findings, totals: { unread } }: Overview): string {
  const figureFor = (...blames: Blame[]): string | false => {
    const blamed = findings.filter(({ kind, cause }) => kind === 'breaks' && blames.includes(blameFor(cause)));
    return blamed.length > 0 && lossFigure(sumOfLosses(blamed.map((finding) => finding.loss)));
  };
  const [fixable, byProvider, notVisible] = [
    figureFor('prompts', 'setup'),
    figureFor('provider'),
    figureFor('not-visible'),
  ];
  const parts = [
    fixable && t('{0} to breaks that you can fix', fixable),
    unread.count > 0 && t('{0} to repeats that are never read', lossFigure(unread)),
    byProvider && t('{0} to the provider’s own misses', byProvider),
    notVisible && t('{0} to causes that the logs do not show', notVisible),
  ].filter((part) => typeof part === 'string');
  return parts.length > 0
    ? t('Losing money: {0}.', parts.join(', '))
    : t('Will lose money: the prompts change in a way that breaks the cache, once anything is cached.');
}

/** What the figures lack. */
export function overviewNotices({ totals, models, badLines, undated }: Overview): string[] {
  const { estimated, unknown, unpriced, withoutOutput } = totals;
  const unpricedNames = models
    .filter(({ tally }) => tally.unpriced > 0)
    .map(({ name }) => (name === undefined ? t('an unnamed model') : quoted(name)));
  const notices = [
    badLines > 0 && t('{0}, and the figures leave out what was there.', counted.badLines(badLines)),
    undated > 0 && t('The period leaves out {0} with no time in the log.', counted.requests(undated)),
    estimated > 0 &&
      t(
        'Usage is missing or incomplete for {0}. Figures with ~ are estimates, and leave out output that was not logged.',
        counted.requests(estimated),
      ),
    unknown > 0 && t('Usage is unknown for {0}, which the totals leave out.', counted.requests(unknown)),
    withoutOutput > 0 &&
      t('The logs have no output count for {0}, so costs leave that output out.', counted.requests(withoutOutput)),
    unpriced > 0 &&
      t(
        'No price is known for {0}. Give its rates in the `prefixbreak.prices` setting, or with `--prices` on the command line.',
        [...unpricedNames.slice(0, MAX_MODELS), ...(unpricedNames.length > MAX_MODELS ? ['…'] : [])].join(', '),
      ),
  ];
  return notices.filter((notice) => typeof notice === 'string');
}

/** How to read the figures. */
export function overviewNote({ totals, repeated }: Overview): string | undefined {
  if (totals.requests === 0) return undefined;
  const prices = t('Dollars are list prices, which a subscription does not charge.');
  return repeated > 0 ? `${prices} ${t('A request that is in several logs counts once.')}` : prices;
}

/** Stands for the findings that are not listed. */
export function minorSentence({ findings }: Overview): string | undefined {
  const lost = sumOfLosses(findings.filter((finding) => finding.isMinor).map((finding) => finding.loss));
  return lost.count > 0
    ? t('Too small to act on: {0} in {1}.', lossFigure(lost), counted.requests(lost.count))
    : undefined;
}
