import type { Evidence, Item, LoggedItem } from '../account/item';
import { sumOfLosses } from '../account/loss';
import { type Cause, CAUSE_TABLE, type Habit } from '../analysis/causes/cause-table';
import type { Request } from '../analysis/model';
import { shareRead, totalsOf } from '../analysis/totals';
import type { Reading } from '../reading/reading';
import { CHANGES, namesIn } from '../replay/changes';
import { couldNotBeCached, type Doubt, DOUBTS } from './doubts';
import { logsOfSession, losingItemsOf, type SessionLog } from './health';
import { sumsOf } from './sums';
import { emptyTally, wholeLossOf } from './tally';

export interface GateOptions {
  allowed: readonly (Cause | Habit)[];
  /** From 0 to 1. */
  minRead: number | undefined;
}

/** What `prefixbreak check` makes of a session, with its sub-agents. */
export interface GateResult {
  /** The fixes that a test can show the need for, each with its causes that are not allowed. */
  faults: { item: LoggedItem; causes: (Cause | Habit)[]; log: SessionLog }[];
  /** The share read, if it is below the least that was asked for. */
  lowShare: number | undefined;
  /** Why the session cannot be judged. It keeps one with no faults and no low share from passing. */
  doubt: { about: SessionLog; doubt: Doubt } | 'not-visible' | 'unexplained' | 'share-unknown' | undefined;
}

export function gate(session: Reading, { allowed, minRead }: GateOptions): GateResult {
  const logs = logsOfSession(session);
  const isAllowed = ({ cause, isOfCompaction }: Evidence): boolean =>
    allowed.includes(cause) || (isOfCompaction && allowed.includes('compaction'));
  const notAllowed = logs.flatMap((log) =>
    losingItemsOf(log.reading).flatMap((item) => {
      const causes = new Set(item.evidence.flatMap((one) => (isAllowed(one) ? [] : one.cause)));
      return causes.size > 0 ? { item, causes: [...causes], log } : [];
    }),
  );

  const requests = logs.flatMap(({ reading }) => reading.requests);
  const share = requests.every(hasCountedShare) ? shareRead(totalsOf(requests)) : undefined;
  const about = logs.find(hasDoubtThatFails);
  const [unknown] = notAllowed.flatMap(({ item }) => (item.status === 'unknown' ? item.reason : []));
  const lacksShare = minRead !== undefined && share === undefined;
  return {
    faults: notAllowed.filter(({ item, causes }) => failsCheck(item, causes)),
    lowShare: share !== undefined && share < (minRead ?? 0) ? share : undefined,
    doubt: about?.doubt ? { about, doubt: about.doubt } : (unknown ?? (lacksShare ? 'share-unknown' : undefined)),
  };
}

/** No test can show the need for a longer lifetime, for one host, or for no breakpoints because calls come so seldom. */
function failsCheck({ status, step, story }: Item, causes: readonly (Cause | Habit)[]): boolean {
  if (status !== 'fix' || step?.changes.markShared === 'none') return false;
  if (step && !namesIn(step.changes).some((name) => CHANGES[name].failsCheck)) return false;
  return story.pattern?.isInRequests === true || causes.some((cause) => CAUSE_TABLE[cause].failsCheck);
}

/** The check asks only whether the prompts are stable, so some doubts about a log's health do not fail it. */
function hasDoubtThatFails({ doubt, reading }: SessionLog): boolean {
  if (!doubt || DOUBTS[doubt].hasStablePrompts) return false;
  // An item that was allowed, or that is no fault of the prompts, can be the reason why nothing was read. That the host
  // did not read a repeat is no reason: it only says the same again.
  const isReason = ({ status, reason, story }: Item): boolean =>
    status !== 'accepted' && !(reason === 'provider' && story.kind === 'habit');
  return !(DOUBTS[doubt].isLackOfReads && reading.items.some(isReason));
}

/**
 * Whether the log gives the request's read and its whole prompt in tokens. It does not matter if the split of the rest
 * into uncached input and writes is an estimate.
 */
function hasCountedShare(request: Request): boolean {
  const { failed, measured, usage } = request;
  if (couldNotBeCached(request) && (!request.previous || request.exchange.side)) return true;
  if (!usage) return failed;
  return usage.source !== 'estimated' || (measured?.source !== 'estimated' && measured?.unloggedWrite === 'in-input');
}

export type LimitPassed =
  { kind: 'breaks'; count: number } | { kind: 'wasted'; dollars: number } | { kind: 'unpriced'; count: number };

/** What `report` fails on, if it is asked to. */
export function limitPassed(
  session: Reading,
  failOnBreak: boolean,
  maxWasted: number | undefined,
): LimitPassed | undefined {
  const { totals, subAgents } = sumsOf(session);
  if (failOnBreak && totals.breaks > 0) return { kind: 'breaks', count: totals.breaks };
  if (maxWasted === undefined) return undefined;
  const { wasted = 0, unpriced } = sumOfLosses([
    ...session.items.map(({ loss }) => loss),
    wholeLossOf(subAgents?.tally ?? emptyTally()),
  ]);
  if (wasted > maxWasted) return { kind: 'wasted', dollars: wasted };
  return unpriced > 0 ? { kind: 'unpriced', count: unpriced } : undefined;
}
