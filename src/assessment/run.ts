import { accountOf } from '../account/account';
import { type Item, withoutRequests } from '../account/item';
import type { Request } from '../analysis/model';
import { sumKnown } from '../providers/cost';
import type { Reading } from '../reading/reading';
import type { ApplicationName, ApplicationPlan } from '../replay/plan';
import { type Coverage, RunCoverage } from './coverage';
import { losingItemsOf } from './health';
import { type Sums, sumsOf } from './sums';
import { type Traits, traitsOf } from './traits';

/** The answered requests of a run, or of one of its applications. */
export interface Scope {
  answered: number;
  /** What those with usage cost by the log, and how many they are. Undefined if one of them has no price. */
  spent: { dollars: number; onOutput: number; lacksOutput: boolean; requests: number } | undefined;
  isWarm: boolean;
  /** What they cost more by the replay, whose cache starts empty. */
  extraIfCold: number;
  coverage: Coverage;
  traits: Traits;
}

export type RunItem = Item & {
  /** Among the run's applications. Undefined for an item of a ready-made agent. */
  applicationIndex: number | undefined;
  /** How far a run has to go for this to show, such as a number of turns or the length of a pause. */
  needs: Coverage;
};

/** All that a comparison needs of one log. It is plain data, so it can come from another thread. */
export interface Run extends Sums {
  agent: string | undefined;
  whole: Scope;
  /** Empty for a ready-made agent. `lines` has only that of the first request. */
  applications: (Scope & { name: ApplicationName; logLines: number[] })[];
  /** Those that keep it from being healthy. */
  items: RunItem[];
  /** Faults that it still has, although their cure would cost more than it saves in this run. */
  tolerated: RunItem[];
  /** It has unread lines, or losses that nothing explains, and any fault could be among those. */
  hasBlindSpots: boolean;
}

export function runOf(reading: Reading): Run {
  const { requests, plan, description } = reading;
  const byLine = new Map(requests.map((request) => [request.line, request]));
  const all = plan?.applications ?? [];
  const own = description ? [] : all;
  const scopeOf = (members: readonly Request[], plans: readonly ApplicationPlan[]): [Scope, RunCoverage] => {
    const [answered, coverage] = [members.filter(({ failed }) => !failed), new RunCoverage(members)];
    const scope = {
      answered: answered.length,
      spent: plan?.unit === 'tokens' ? undefined : spentOn(answered),
      isWarm: plans.some(({ isWarm }) => isWarm),
      extraIfCold: sumKnown(plans, ({ extraIfCold }) => extraIfCold) ?? 0,
      coverage: coverage.ofRun(),
      traits: traitsOf(answered, reading.promptOf),
    };
    return [scope, coverage];
  };
  const [whole, coverageOfAll] = scopeOf(requests, all);
  const parts = own.map((one) =>
    scopeOf(
      one.logLines.flatMap((line) => byLine.get(line) ?? []),
      [one],
    ),
  );

  const toRunItem = (item: Reading['items'][number]): RunItem => {
    const index = own.findIndex(({ name }) => name === item.application);
    const needs = (parts[index]?.[1] ?? coverageOfAll).neededFor(item);
    return { ...withoutRequests(item), applicationIndex: index < 0 ? undefined : index, needs };
  };
  const items = losingItemsOf(reading).map(toRunItem);
  return {
    ...sumsOf(reading),
    agent: description?.agent,
    whole,
    applications: own.map(({ name, logLines }, index) => ({
      ...(parts[index]?.[0] as Scope),
      name,
      logLines: logLines.slice(0, 1),
    })),
    items,
    tolerated: reading.items.filter(({ reason }) => reason === 'costs-more').map(toRunItem),
    hasBlindSpots: reading.problemCount > 0 || items.some(({ status }) => status === 'unknown'),
  };
}

function spentOn(answered: readonly Request[]): Scope['spent'] {
  const counted = answered.filter(({ usage }) => usage);
  const dollars = sumKnown(counted, ({ cost }) => cost);
  const isPriced = dollars !== undefined && counted.every(({ cost }) => cost !== undefined);
  if (!isPriced) return undefined;
  const onOutput = sumKnown(counted, (request) => accountOf(request, undefined)?.output) ?? 0;
  const lacksOutput = counted.some(({ usage }) => usage?.output === undefined && usage?.billed === undefined);
  return { dollars, onOutput, lacksOutput, requests: counted.length };
}
