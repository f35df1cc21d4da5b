import type { Item, LoggedItem } from '../account/item';
import { type BillSize, billSizeOf, isLarge, sumOfLosses } from '../account/loss';
import { EMPTY_READING, type Reading, type SubAgent } from '../reading/reading';
import { type Doubt, doubtAbout, DOUBTS } from './doubts';
import type { Overview } from './overview';
import { isDamaged } from './sums';

export type Health =
  | { kind: 'losing' }
  | { kind: 'healthy' }
  /** `subAgent` is the log that the doubt is about, if that is not the session's own. */
  | { kind: 'cannot-judge'; doubt: Doubt; subAgent?: SubAgent };

/**
 * The items that keep a bill from being healthy: every fix, and what is not the user's or is unknown if that adds up to
 * a worthwhile share. Health, the gate, a comparison and the overview all go by this.
 */
export function losingAmong<One extends Item>(items: readonly One[], bill: BillSize): One[] {
  const counts = (status: Item['status']): boolean =>
    isLarge(sumOfLosses(items.flatMap((item) => (item.status === status ? item.loss : []))), bill);
  const statuses = ['fix', ...(['not-yours', 'unknown'] as const).filter(counts)];
  return items.filter(({ status }) => statuses.includes(status));
}

export const losingItemsOf = ({ items, totals }: Reading): LoggedItem[] => losingAmong(items, billSizeOf(totals));

/** A doubt about a log, as far as it bears on the session that the log belongs to. */
export function doubtForSession(doubt: Doubt | undefined, isSubAgent: boolean): Doubt | undefined {
  return doubt && isSubAgent && DOUBTS[doubt].hadNothingToLose ? undefined : doubt;
}

/** One of a session's logs. `subAgent` is undefined for its own. */
export interface SessionLog {
  subAgent: SubAgent | undefined;
  reading: Reading;
  doubt: Doubt | undefined;
}

/** The session's own log, and then those of its sub-agents. */
export function logsOfSession(own: Reading): SessionLog[] {
  const ofSubAgents = own.subAgents.map((subAgent): SessionLog => {
    const { reading = EMPTY_READING } = subAgent;
    return {
      subAgent,
      reading,
      doubt: isDamaged(subAgent) ? 'unread-lines' : doubtForSession(doubtAbout(reading), true),
    };
  });
  return [{ subAgent: undefined, reading: own, doubt: doubtAbout(own) }, ...ofSubAgents];
}

/** A session is as healthy as the worst of its logs. */
export function healthOf(session: Reading): Health {
  const logs = logsOfSession(session);
  if (logs.some(({ reading }) => losingItemsOf(reading).length > 0)) return { kind: 'losing' };
  const { doubt, subAgent } = logs.find((log) => log.doubt) ?? {};
  return doubt ? { kind: 'cannot-judge', doubt, subAgent } : { kind: 'healthy' };
}

export type OverviewHealth =
  | { kind: 'losing' | 'healthy' }
  | {
      kind: 'cannot-judge';
      because: 'unfinished' | 'no-logs' | 'no-requests' | 'sessions-in-doubt' | 'unreadable-logs';
    };

/** Whether every log had its turn. It is false while reading goes on, and after the user has stopped it. */
export const isWhole = ({ progress }: Overview): boolean => progress.logsRead === progress.logs;

/** Many logs are healthy only if every one was read, and every session is healthy. */
export function healthOfOverview(overview: Overview): OverviewHealth {
  const { items, totals, sessions, skipped, since, progress } = overview;
  if (losingAmong(items, { cost: totals.cost, paidTokens: totals.prompt - totals.read }).length > 0)
    return { kind: 'losing' };
  const doubts = [
    ['unfinished', !isWhole(overview)],
    ['no-logs', progress.logs === 0 && skipped.length === 0 && since === undefined],
    ['no-requests', totals.requests === 0],
    ['sessions-in-doubt', sessions.some((session) => session.isInDoubt)],
    ['unreadable-logs', skipped.length > 0],
  ] as const;
  const [because] = doubts.find(([, holds]) => holds) ?? [];
  return because ? { kind: 'cannot-judge', because } : { kind: 'healthy' };
}
