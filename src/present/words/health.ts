import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import { hasOutlook } from '../../account/list';
import type { Doubt } from '../../assessment/doubts';
import { type Health, healthOf, logsOfSession, losingItemsOf } from '../../assessment/health';
import { sumsOf } from '../../assessment/sums';
import { wholeLossOf } from '../../assessment/tally';
import type { Reading, SubAgent } from '../../reading/reading';
import { lossFigure } from '../overview/figures';
import { printable } from '../visible-text';
import * as counted from './counts';
import { losingSentence, spendingOf } from './list';

function doubtClause(doubt: Doubt, reading: Reading): string {
  switch (doubt) {
    case 'unread-lines':
      return t('{0}, and a break may be among them', counted.badLines(reading.problemCount));
    case 'planning':
      return t('what the bill could be is still being worked out');
    case 'all-failed':
      return t('every request failed');
    case 'nothing-repeated':
      return t('no request continues an earlier one, so there was nothing to read from the cache');
    case 'too-little-shown':
      return t('some requests have neither usage nor a whole prompt in this log');
    case 'nothing-cached':
      return t('nothing was read from the cache');
    case 'too-short':
      return t('the prompts are stable, but too short to be cached');
    case 'predicted':
      return t('the prompts show nothing to fix, but the log lacks the usage to prove it');
    case 'reads-not-logged':
      return t('the prompts are stable, but the log does not say what this provider read from its cache');
  }
}

/** Says whether a session is healthy, and why. */
export function healthSentence(session: Reading, health = healthOf(session)): string {
  if (health.kind === 'cannot-judge')
    return t('Cannot be judged: {0}.', sessionDoubtClause(health.doubt, session, health.subAgent));
  if (health.kind === 'healthy') return healthySentence(session);
  const losing = logsOfSession(session).filter(({ reading }) => losingItemsOf(reading).length > 0);
  const { subAgents } = sumsOf(session);
  const inSubAgents = subAgents && wholeLossOf(subAgents.tally);
  const sentences = [
    losing.some(({ subAgent }) => !subAgent) && losingSentence(session.items, spendingOf(session)),
    losing.some(({ subAgent }) => subAgent) &&
      (inSubAgents?.count
        ? t('Its sub-agents are losing money: {0}. Open their logs to see why.', lossFigure(inSubAgents))
        : t('Its sub-agents will lose money. Open their logs to see why.')),
    !hasOutlook(session) &&
      session.plan?.applications.some(({ usageContradictsReplay }) => usageContradictsReplay) &&
      t('Cache hits were far fewer than expected, so no saving can be promised.'),
  ];
  return sentences.filter(Boolean).join(' ');
}

export function sessionDoubtClause(doubt: Doubt, session: Reading, subAgent: SubAgent | undefined): string {
  if (!subAgent) return doubtClause(doubt, session);
  const name = printable(basename(subAgent.path));
  return !subAgent.reading || subAgent.reading.wrongKind
    ? t('the log of its sub-agent {0} could not be read', name)
    : t('in its sub-agent {0}, {1}', name, doubtClause(doubt, subAgent.reading));
}

function healthySentence(reading: Reading): string {
  if (reading.items.some(({ isMinor }) => !isMinor))
    return t('Healthy: there is nothing to fix. What was paid for again is listed below, with its reason.');
  if (reading.items.length > 0) return t('Healthy, apart from losses too small to act on.');
  if (!reading.totals.cacheRead) return t('Healthy: the calls come too seldom for one to read what another cached.');
  if (reading.requests.some(({ verdict, previous }) => verdict === 'uncached' && previous?.cached?.tokens))
    return t('Healthy: the few requests that read nothing are within what this provider’s cache misses anyway.');
  return reading.requests.some((request) => request.verdict === 'hit')
    ? t('Healthy: every request read what the one before it had cached.')
    : t('Healthy: the calls read their shared prefix from the cache.');
}

/** The health of one log, or of many, with the sentence that explains it. */
export interface HealthLine {
  kind: Health['kind'];
  text: string;
}
