import type { Shares, Unit } from './bill';
import type { Changes } from './changes';
import type { Details } from './changes/change';

// A plan is plain data. It names requests by their lines, so that it can still be shown while the log grows and the next
// one is being worked out.

export interface ApplicationName {
  model: string | undefined;
  /** The service that made the calls, if the log says. */
  service: string | undefined;
  /** The first words of its fixed text. */
  words: string | undefined;
  /** Hashes of a few of its fixed lines, which tell it from another that opens with the same words. */
  keys?: number[];
}

/** All that it takes to say what a step does. */
export interface Fix {
  changes: Changes;
  details: Details;
}

export interface Step extends Fix {
  /** After the application's steps before it. */
  saving: number;
  /** By line: what it saves on each request, which is negative where that pays for what others save. */
  gains: ReadonlyMap<number, number>;
  /** The keys of the findings that it cures. */
  findings: string[];
  /** The line of a request that shows it. */
  exampleLine: number;
}

/** Tokens that a request paid for again, and what the plan makes of them. */
export interface PaidAgain {
  line: number;
  /** Undefined for a break of which the log gives no size. */
  tokens: number | undefined;
  /** The request that had sent them. For one that was not replayed, that is its predecessor. */
  sourceLine: number | undefined;
  /** The start of that text. */
  quote: string | undefined;
  /**
   * A step wins them back. Otherwise, for a request that is no break:
   * - `unread`: the host's rules promised the read.
   * - `pause`, `own-keys`, `curable`: a longer lifetime, one cache key or other changes would win them back,
   *   but the plan does not advise that.
   * - `unknown`: no change would. A break that no step takes is `unknown` too.
   */
  fate: Step | 'unread' | 'pause' | 'own-keys' | 'curable' | 'unknown';
}

export interface ApplicationPlan {
  name: ApplicationName;
  /** The lines of the log that hold its requests, and those that hold the replayed ones. */
  logLines: number[];
  replayedLogLines: number[];
  /** By line: what the replay estimates for a request with no usage, where it knows better than the judge. */
  estimates: ReadonlyMap<number, Shares>;
  /** What its prompts cost. */
  promptCost: number;
  /** It read what calls before the log had cached. */
  isWarm: boolean;
  /** What its prompts cost more by the replay, whose cache starts empty. It may be negative. */
  extraIfCold: number;
  /** The usage bears out too few of the replay's reads, so no saving can be promised. */
  usageContradictsReplay: boolean;
  /** In the replay, some of its requests read from the cache. */
  couldRead: boolean;
  /** Its calls come too seldom for one to read what another cached. */
  isSparse: boolean;
  steps: Step[];
  /** Steps that save nothing here only because an earlier run had filled the cache. */
  latentSteps: Step[];
  paidAgain: PaidAgain[];
  /** The keys of the findings whose usual fix would raise the bill. */
  notWorthFixing: string[];
  /** By line: what the longer lifetime alone would save. Only where that is a setting, or an entry expired. */
  gainsIfLonger: ReadonlyMap<number, number> | undefined;
  reproduction: { reproduced: number; of: number };
}

/** What a log could have cost. */
export interface Plan {
  /** What its amounts are in. With no price, it is tokens of plain input. */
  unit: Unit;
  applications: ApplicationPlan[];
}

/** Of the replayed requests that have usage: how many there are, and for how many the unchanged replay gave the logged read. */
export function reproductionOf(plan: Plan | undefined): ApplicationPlan['reproduction'] {
  const all = plan?.applications.map(({ reproduction }) => reproduction) ?? [];
  return all.reduce((sum, one) => ({ reproduced: sum.reproduced + one.reproduced, of: sum.of + one.of }), {
    reproduced: 0,
    of: 0,
  });
}
