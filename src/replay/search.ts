import type { Bill } from './bill';
import { type ChangeName, type Changer, type Changes, namesIn, only, signatureOf } from './changes';

/**
 * A change has to save this share of the bill to be worth making, and one that is not the plainest of its kind, more.
 * The bill here is what is left after the whole plan. With the first bill, a program that followed the plan would be
 * given a new one.
 */
const MARGIN = 0.005;
const MARGIN_FOR_LESS_PLAIN = 0.02;
/** Changes are one step if no part of them gives this share of what they save together. */
const MAX_SHARE_ALONE = 0.25;
const MAX_CHANGES_TRIED_TOGETHER = 3;

/** A breakpoint's place depends on where the text stands, and its lifetime on its place. Neither should be set twice. */
const WAITS_FOR: Partial<Record<ChangeName, ChangeName[]>> = {
  markShared: ['move', 'lengthen'],
  lengthen: ['move'],
  lifetime: ['move', 'markShared', 'markHistory', 'splitTranscript'],
};

/** These decide whether a request's last block is sent again, so each is tried with every place for its breakpoint. */
const DECIDE_LAST_BLOCK: readonly ChangeName[] = ['edits', 'splitTranscript'];

/** The values that are worth trying for each change. The plainest comes first. */
export type Options = ReadonlyMap<ChangeName, readonly string[]>;

/** Yields after each replay, so that long work can be paused. */
export type Working<Result> = Generator<void, Result>;

/** Every fault fixed in the plainest way. The lifetime is no fault, and stays. */
export function plainestOf(options: Options): Changes {
  const changes = Object.fromEntries([...options].map(([name, [plainest]]) => [name, plainest])) as Changes;
  return { ...changes, lifetime: undefined, markHistory: changes.splitTranscript ? undefined : changes.markHistory };
}

/** Finds the changes that together cost least, and the order in which to make them. */
export class Search {
  private readonly savings = new Map([['', 0]]);

  constructor(
    private readonly bill: Bill,
    private readonly changer: Changer,
    private readonly options: Options,
  ) {}

  /** Each step is the one that saves most after those before it. */
  *steps(): Working<Changes[]> {
    const target = yield* this.cheapest();
    const steps: Changes[] = [];
    for (let done: Changes = {}, step; (step = yield* this.nextStep(done, target)); done = { ...done, ...step })
      steps.push(step);
    return steps;
  }

  /**
   * It starts with every fault fixed, since some changes pay only together. Then it tries the other values of one change
   * at a time, until that gains nothing.
   */
  private *cheapest(): Working<Changes> {
    let best = plainestOf(this.options);
    for (let isImproved = true; isImproved;) {
      isImproved = false;
      for (const [name, values] of [...this.options].reverse()) {
        for (const value of [undefined, ...values]) {
          // Taking off the shared breakpoints saves nothing while the history's still writes that text. So both vary.
          const isLinked = DECIDE_LAST_BLOCK.includes(name) || (name === 'markShared' && value === 'none');
          const places = isLinked ? this.options.get('markHistory') : undefined;
          for (const markHistory of places ? [undefined, ...places] : [best.markHistory]) {
            const tried = { ...best, markHistory, [name]: value } as Changes;
            if ((yield* this.score(tried)) > (yield* this.score(best))) [best, isImproved] = [tried, true];
          }
        }
      }
    }
    return best;
  }

  private *score(changes: Changes): Working<number> {
    const names = namesIn(changes);
    const lessPlain = names.filter((name) => name !== 'lifetime' && changes[name] !== this.options.get(name)?.[0]);
    const saving = yield* this.savingOf(changes);
    return saving - (this.bill.cost - saving) * (MARGIN * names.length + MARGIN_FOR_LESS_PLAIN * lessPlain.length);
  }

  private *nextStep(done: Changes, target: Changes): Working<Changes | undefined> {
    const remaining = namesIn(target).filter((name) => done[name] === undefined);
    const base = yield* this.savingOf(done);
    const margin = (this.bill.cost - (yield* this.savingOf(target))) * MARGIN;
    const tried: { names: ChangeName[]; gain: number }[] = [];
    let best: (typeof tried)[number] | undefined;
    for (const names of groupsOf(remaining)) {
      const isLeftForLater = (name: ChangeName): boolean => remaining.includes(name) && !names.includes(name);
      if (names.some((name) => WAITS_FOR[name]?.some(isLeftForLater))) continue;
      const gain = (yield* this.savingOf({ ...done, ...only(target, names) })) - base;
      const paysAlone = (part: (typeof tried)[number]): boolean =>
        part.gain > Math.max(margin, gain * MAX_SHARE_ALONE) && part.names.every((name) => names.includes(name));
      if (gain > (best?.gain ?? margin) && !tried.some(paysAlone)) best = { names, gain };
      tried.push({ names, gain });
    }
    return best && only(target, best.names);
  }

  private *savingOf(changes: Changes): Working<number> {
    const signature = signatureOf(changes);
    if (!this.savings.has(signature)) {
      const effects = this.bill.effectsOf(this.changer.draftsWith(changes));
      this.savings.set(signature, this.bill.total(effects.map(({ saving }) => saving)));
      yield;
    }
    return this.savings.get(signature) as number;
  }
}

/** The small groups of these changes, smallest first, and all of them together. */
function groupsOf(names: readonly ChangeName[]): ChangeName[][] {
  const all = names.reduce<ChangeName[][]>(
    (groups, name) => [...groups, ...groups.map((group) => [...group, name])],
    [[]],
  );
  return all
    .filter(({ length }) => length > 0 && (length <= MAX_CHANGES_TRIED_TOGETHER || length === names.length))
    .sort((a, b) => a.length - b.length);
}
