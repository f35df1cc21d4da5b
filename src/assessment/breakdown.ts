import { type Account, accountOf } from '../account/account';
import { type Item, savingOf } from '../account/item';
import { WORTHWHILE_SHARE } from '../analysis/minor';
import type { Request } from '../analysis/model';
import { type Contexts, contextsOf, largestAddedBy } from '../carried/contexts';
import { type Compaction, usualCompaction } from '../carried/long-context';
import { type SharedReads, shareOut } from '../carried/share-out';
import { keyOfThing, type Thing } from '../carried/thing';
import { isCalled } from '../carried/unused-tools';
import type { Reading } from '../reading/reading';
import { pushAll, remembered } from '../util/maps';

/** What it cost to read one thing again and again. `Place` names a request. */
export interface CarriedThing<Place> {
  thing: Thing;
  cost: number;
  /** The request with which its costliest case came in. */
  costliest: { place: Place; cost: number };
}

/** What one agent's long contexts cost, and what its compactions did. */
export interface LongContext {
  /** Undefined for logs that no ready-made agent wrote. */
  agent: string | undefined;
  /** Of reading what lay beyond `LONG_CONTEXT`. */
  cost: number;
  usualCompaction: Compaction | undefined;
}

/** What the account's `read` paid for, in dollars. */
export interface Carried<Place> {
  /** The costliest first. They add up to `read`. */
  things: CarriedThing<Place>[];
  /** Their cost is part of that of the starting context. */
  unusedTools: { name: string; cost: number }[];
  longContexts: LongContext[];
}

/** Adds up what the requests of several logs carried. */
export class CarriedSum<Place> {
  private readonly things = new Map<string, CarriedThing<Place>>();
  private readonly unusedTools = new Map<string, number>();
  private readonly calledTools = new Set<string>();
  private readonly agents = new Map<string | undefined, { cost: number; compactions: Compaction[] }>();

  add(reads: SharedReads, { tools }: Contexts, agent: string | undefined, placeOf: (index: number) => Place): void {
    for (const { thing, cost, costliest } of reads.things) {
      const own = { place: placeOf(costliest.request), cost: costliest.cost };
      const sum = remembered(this.things, keyOfThing(thing), () => ({ thing, cost: 0, costliest: own }));
      sum.cost += cost;
      if (own.cost > sum.costliest.cost) sum.costliest = own;
    }
    for (const name of tools.called) this.calledTools.add(name);
    for (const { name, size } of tools.unused)
      this.unusedTools.set(name, (this.unusedTools.get(name) ?? 0) + size * reads.perToolByte);
    const ofAgent = remembered(this.agents, agent, () => ({ cost: 0, compactions: [] }));
    ofAgent.cost += reads.beyond;
    pushAll(ofAgent.compactions, reads.compactions);
  }

  sum(): Carried<Place> {
    const byCost = (a: { cost: number }, b: { cost: number }): number => b.cost - a.cost;
    return {
      things: [...this.things.values()].sort(byCost),
      unusedTools: [...this.unusedTools]
        .flatMap(([name, cost]) => (cost > 0 && !isCalled(name, this.calledTools) ? { name, cost } : []))
        .sort(byCost),
      longContexts: [...this.agents]
        .map(([agent, { cost, compactions }]) => ({ agent, cost, usualCompaction: usualCompaction(compactions) }))
        .filter((one) => one.cost > 0 || one.usualCompaction)
        .sort(byCost),
    };
  }
}

interface CarriedInLog extends Carried<{ line: number }> {
  /** What the text that came in with a request cost to read, from then on, and its largest part. */
  newTextOf(request: Request): { cost: number; mostly: Thing | undefined };
}

/** A growing log has a new list of requests each time, and this is worked out only when someone asks. */
const known = new WeakMap<readonly Request[], CarriedInLog>();

/** Like the log's totals, it leaves its sub-agents out. */
export function carriedIn({ requests, description }: Reading): CarriedInLog {
  let carried = known.get(requests);
  if (carried) return carried;
  const contexts = contextsOf(requests);
  const reads = shareOut(
    contexts,
    requests.map((request) => accountOf(request)?.read),
  );
  const sum = new CarriedSum<{ line: number }>();
  sum.add(reads, contexts, description?.agent, (index) => ({ line: (requests[index] as Request).line }));
  carried = {
    ...sum.sum(),
    newTextOf: ({ number }) => ({
      cost: reads.byRequest[number - 1] ?? 0,
      mostly: largestAddedBy(contexts, number - 1),
    }),
  };
  known.set(requests, carried);
  return carried;
}

export const billOf = ({ output, firstSent, read, paidAgain }: Account): number =>
  output + firstSent + read + paidAgain;

/**
 * Whether the fixes matter more than where the rest of the bill goes. One in the user's own code always does. A
 * ready-made agent's user has little to change, so there a small saving, or a habit that lost less than the reads cost,
 * must not hide the bill.
 */
export function leadsWithFixes(items: readonly Item[], account: Account | undefined): boolean {
  const fixes = items.filter(({ status }) => status === 'fix');
  const atStake = fixes.reduce((sum, { saving, loss }) => sum + (saving ?? loss.wasted ?? 0), 0);
  if (!account || fixes.some(({ setup }) => !setup.agent)) return true;
  return atStake > account.read || savingOf(fixes) >= WORTHWHILE_SHARE * billOf(account);
}
