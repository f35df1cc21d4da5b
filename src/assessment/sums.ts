import { addLoss, emptyLoss, type Loss, sumOfLosses } from '../account/loss';
import type { Totals } from '../analysis/model';
import type { Reading, SubAgent } from '../reading/reading';
import { addRequest, countedRequestsIn, emptyTally, identityOf, type Tally } from './tally';

/** What the sub-agents of a session add to it. */
export interface SubAgentSums {
  logs: number;
  /** Those of the logs that could not be read, in whole or in part. */
  damagedLogs: number;
  tally: Tally;
}

/** The figures of one log, as plain data. */
export interface Sums {
  totals: Totals;
  lost: Losses;
  badLines: number;
  subAgents: SubAgentSums | undefined;
}

/** What the breaks lost, by whose they are. */
export type Losses = Record<'fixable' | 'byAgent' | 'byProvider' | 'notVisible', Loss>;

function lossesOf({ items }: Reading): Losses {
  const losses = { fixable: emptyLoss(), byAgent: emptyLoss(), byProvider: emptyLoss(), notVisible: emptyLoss() };
  for (const { status, reason, shares } of items) {
    const whose =
      status === 'unknown'
        ? 'notVisible'
        : reason === 'agent'
          ? 'byAgent'
          : reason === 'provider'
            ? 'byProvider'
            : 'fixable';
    for (const { loss } of shares) if (loss?.isBreak) addLoss(losses[whose], loss);
  }
  return losses;
}

export function sumsOf(reading: Reading): Sums {
  const { totals, problemCount } = reading;
  return { totals, lost: lossesOf(reading), badLines: problemCount, subAgents: subAgentSumsOf(reading) };
}

export const brokenLossOf = (losses: Losses): Loss => sumOfLosses(Object.values(losses));

export function isDamaged({ reading }: SubAgent): boolean {
  return !reading || reading.problemCount > 0 || (reading.wrongKind ?? 'empty') !== 'empty';
}

/** A sub-agent can begin with a copy of its parent's rows, which are not its own cost. */
function subAgentSumsOf({ requests, subAgents }: Reading): SubAgentSums | undefined {
  if (subAgents.length === 0) return undefined;
  const counted = new Set(requests.map(identityOf));
  const tally = emptyTally();
  for (const request of subAgents.flatMap(({ reading }) => (reading ? countedRequestsIn(reading) : []))) {
    if (request.identity === undefined || !counted.has(request.identity)) addRequest(tally, request);
    counted.add(request.identity);
  }
  return { logs: subAgents.length, damagedLogs: subAgents.filter(isDamaged).length, tally };
}
