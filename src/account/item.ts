import type { Blame, Cause, Habit } from '../analysis/causes/cause-table';
import type { Break, BreakFinding, Divergence, Finding, LatentFinding, MissPattern } from '../analysis/model';
import type { CacheRules } from '../providers/cache-rules';
import type { Unit } from '../replay/bill';
import type { ApplicationName, Fix } from '../replay/plan';
import { groupBy } from '../util/maps';
import { byLoss, type Loss, type RequestLoss } from './loss';

// An item is plain data, which can be stored or sent to another thread, and put into words in any language.

/** Whose it is, and why. docs/verdicts.md says what each status means for health and for `check`. */
export type Standing =
  /** `step`: the plan has tried it. `setting`: an agent's longer lifetime. `fault`: no saving can be promised. */
  | { status: 'fix'; reason: 'step' | 'setting' | 'fault' }
  | { status: 'accepted'; reason: 'costs-more' | 'pause' | 'rare-trims' | 'own-keys' | 'too-small' }
  | { status: 'not-yours'; reason: 'provider' | 'agent' }
  | { status: 'unknown'; reason: 'not-visible' | 'unexplained' };

/** A finding that an item rests on, or the habit that it names where no request is a break. */
export interface Evidence {
  key: string;
  cause: Cause | Habit;
  /** It is part of a compaction, so that `--allow compaction` covers it. */
  isOfCompaction: boolean;
}

/** What it takes to say what happened at a break. */
export type BreakStory = Pick<Break, 'cause' | 'circumstance' | 'compactionStage' | 'hadTimeLeft' | 'divergences'>;

/** What happened, as the costliest case shows it. */
export interface Story {
  cause: Cause | Habit;
  kind: Finding['kind'] | 'habit';
  blame: Blame;
  divergence: Divergence | undefined;
  break: BreakStory | undefined;
  turns: BreakFinding['turns'] | undefined;
  /** Why a fault has lost nothing yet. */
  because: LatentFinding['because'] | undefined;
  pattern: MissPattern | undefined;
  /** The first words of a text that was paid for again. */
  quote: string | undefined;
}

/** What advice depends on, beside the fault. */
export interface Setup extends Pick<
  CacheRules,
  'storesUnasked' | 'marker' | 'onlyAtMarks' | 'cacheKeyField' | 'longerLifetime'
> {
  /** The ready-made agent that wrote the log, if one did. */
  agent: string | undefined;
  hasPrompts: boolean;
  /** In milliseconds. */
  lifetime: number;
}

/** One request's part in an item. */
export interface Share {
  line: number;
  /** Undefined if it paid for nothing again, and the item's step only changes its bill. */
  loss: (RequestLoss & { isBreak: boolean; sourceLine: number | undefined }) | undefined;
  /** In the plan's unit. */
  saving: number | undefined;
}

/** One thing that costs money, with its whole share of what was paid again. */
export type Item = Standing & {
  /** Tells it from the log's other items, and stays while the log grows. */
  id: string;
  /** The same in every log, and holds no prompt text. */
  key: string;
  /** Undefined for an item of a ready-made agent. */
  application: ApplicationName | undefined;
  evidence: Evidence[];
  story: Story;
  setup: Setup;
  /** `place` counts its application's steps, which have to be taken in order. */
  step: (Fix & { place: number; exampleLine: number }) | undefined;
  /** What the fix saves, in `unit`. Undefined if nothing is promised. */
  saving: number | undefined;
  unit: Unit;
  /** What the longer lifetime would save, for an item about pauses. It may be negative. */
  savingIfLonger: number | undefined;
  /** For an agent's setting: whether it is the one for sub-agents. Undefined if the log may hold both kinds of call. */
  isOfSubAgents?: boolean;
  loss: Loss;
  /** The number of requests that show it. */
  count: number;
  /** The two requests that show it best. */
  example: { line: number; earlierLine: number };
  /** It is too small to act on, and is folded away. */
  isMinor: boolean;
};

/** An item with the requests of its log. */
export type LoggedItem = Item & {
  shares: Share[];
  /** The requests that show it, in order. */
  lines: number[];
};

export const isPromised = (item: Item): item is Item & { saving: number } => item.saving !== undefined;

export const savingOf = (items: readonly Item[]): number => items.reduce((sum, { saving = 0 }) => sum + saving, 0);

export function withoutRequests(item: LoggedItem): Item {
  return { ...item, ...{ shares: undefined, lines: undefined } };
}

const STATUSES: readonly Item['status'][] = ['fix', 'unknown', 'not-yours', 'accepted'];

/**
 * The fixes with a promised saving come first, the largest first as far as each application's order allows. Then the
 * others by status and by loss, and the minor ones last.
 */
export function inListOrder<One extends Item>(items: readonly One[]): One[] {
  const queues = [
    ...groupBy(items.filter(isPromised), ({ application, step, id }) =>
      step ? JSON.stringify(application) : id,
    ).values(),
  ].map((steps): One[] =>
    steps.toSorted((a, b) => (a.step?.place ?? 0) - (b.step?.place ?? 0) || savingOf([b]) - savingOf([a])),
  );
  const steps: One[] = [];
  for (let next; (next = queues.sort(([a], [b]) => (b?.saving ?? -1) - (a?.saving ?? -1))[0]?.shift());)
    steps.push(next);

  const rankOf = ({ isMinor, status }: Item): number => STATUSES.indexOf(status) + (isMinor ? STATUSES.length : 0);
  const others = items.filter((item) => !isPromised(item));
  return [...steps, ...others.sort((a, b) => rankOf(a) - rankOf(b) || byLoss(a.loss, b.loss))];
}
