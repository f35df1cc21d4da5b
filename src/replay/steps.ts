import { lacksBreakpoints } from '../analysis/breakpoints';
import { WORTHWHILE_SHARE } from '../analysis/minor';
import type { Finding, Request } from '../analysis/model';
import type { Bill, Effect } from './bill';
import { type ChangeName, type Changer, CHANGES, type Changes, namesIn } from './changes';
import type { Details } from './changes/change';
import type { Draft } from './draft';
import { type Options, Search, type Working } from './search';
import { keyOfBlocks } from './sharing/with-levels';

/** A step that cures no break has to save this share of what is left of its application's bill, and of the log's. */
const MIN_SHARE = { ofApplication: 0.02, ofLog: 0.005 };
/** What a step has to save, in tokens of plain input: if it cures a break, if several requests gain, and otherwise. */
const MIN_TOKENS = { curing: 300, repeated: 2000, once: 6000 };
/** Fewer conversations than this may only be waiting for the requests that would read what they wrote. */
const MIN_CONVERSATIONS_TO_STOP_WRITING = 3;

/** Some changes as they turned out, after those before them. The lists are by draft. */
export interface Trial {
  readonly changes: Changes;
  /** With those before them. */
  readonly all: Changes;
  readonly effects: readonly Effect[];
  /** What these changes alone save, and read more. */
  readonly gains: readonly number[];
  readonly regained: readonly number[];
  readonly saving: number;
  readonly cured: readonly Finding[];
}

export interface Chosen {
  readonly steps: readonly Trial[];
  /** The findings whose usual fix would raise the bill. */
  readonly notWorthFixing: readonly Finding[];
}

/** Chooses the steps of one application. `costs` are its bill and the whole log's, with their output. */
export class StepChooser {
  constructor(
    private readonly bill: Bill,
    private readonly changer: Changer,
    private readonly findings: readonly Finding[],
    private readonly costs: { ofApplication: number; ofLog: number },
  ) {}

  *choose(options: Options): Working<Chosen> {
    const found = yield* new Search(this.bill, this.changer, options).steps();
    // The usual fix for each break is tried too, also where it saves little.
    const usual = [...options]
      .filter(([name]) => this.findings.some((finding) => isCuredBy(finding, name)))
      .map(([name, values]): Changes => ({ [name]: name === 'lifetime' ? 'longer' : values[0] }));

    const chosen = yield* this.worthwhileAmong([...found, ...usual], 'any');
    // Steps that cure no break are advised only if the plan as a whole saves a worthwhile share of the bill.
    const isSmall = savingOfAll(chosen.steps) < this.costs.ofApplication * WORTHWHILE_SHARE;
    return isSmall && chosen.steps.some(({ cured }) => cured.length === 0)
      ? yield* this.worthwhileAmong([...found, ...usual], 'curing')
      : chosen;
  }

  tried(changes: Changes, before: Trial | undefined): Trial {
    const all = { ...before?.all, ...changes };
    const drafts = this.changer.draftsWith(all);
    const effects = this.bill.effectsOf(drafts);
    const added = (field: 'saving' | 'regained'): number[] =>
      effects.map((effect, index) => effect[field] - (before?.effects[index]?.[field] ?? 0));
    const gains = added('saving');
    const gaining = this.requestsWith(gains);
    const cured = this.findingsFor(changes).filter(
      (finding) => finding.requests.some((request) => gaining.has(request)) || isGoneFrom(drafts, finding),
    );
    return { changes, all, effects, gains, regained: added('regained'), saving: this.bill.total(gains), cured };
  }

  /** A request that shows the step, and what each of its changes does. */
  described({ changes, all, gains }: Trial): { example: Draft; details: Details } {
    const byGain = [...gains.keys()].sort((a, b) => (gains[b] as number) - (gains[a] as number));
    const stages = namesIn(changes).map((name) => ({ name, drafts: this.changer.around(name, all) }));
    const shownAt = (index: number): number => stages.filter(({ drafts: [a, b] }) => a[index] !== b[index]).length;
    const best = byGain.reduce((sofar, index) => (shownAt(index) > shownAt(sofar) ? index : sofar));

    const details = stages.map(({ name, drafts: [before, after] }) => {
      const index = [best, ...byGain].find((at) => before[at] !== after[at]) ?? best;
      return CHANGES[name].detailsOf?.(before[index] as Draft, after[index] as Draft, before, this.changer.traffic);
    });
    return {
      example: this.changer.traffic.drafts[best] as Draft,
      details: details.reduce<Details>((sofar, more) => ({ ...sofar, ...more }), {}),
    };
  }

  private *worthwhileAmong(proposals: readonly Changes[], which: 'any' | 'curing'): Working<Chosen> {
    const steps: Trial[] = [];
    const raising = new Set<Finding>();
    for (const changes of proposals) {
      const before = steps.at(-1);
      if (namesIn(changes).some((name) => before?.all[name] !== undefined)) continue;
      const trial = this.tried(changes, before);
      yield;
      const saved = savingOfAll([...steps, trial]);
      const { ofApplication, ofLog } = this.costs;
      const least = Math.max((ofApplication - saved) * MIN_SHARE.ofApplication, (ofLog - saved) * MIN_SHARE.ofLog);
      if (this.isWorthwhile(trial, which === 'any' ? least : Infinity)) steps.push(trial);
      else if (trial.saving < 0 && !changes.markShared && !changes.markHistory) {
        // A change that wins nothing back has not shown what the cure costs.
        const [regaining, findings] = [this.requestsWith(trial.regained), this.findingsFor(changes)];
        if (findings.some(({ requests }) => requests.some((request) => regaining.has(request))))
          for (const finding of findings) raising.add(finding);
      }
    }
    return { steps, notWorthFixing: [...raising] };
  }

  /** Those whose figure is above 0. */
  private requestsWith(figures: readonly number[]): Set<Request> {
    return new Set(this.changer.traffic.drafts.flatMap(({ request }, at) => ((figures[at] ?? 0) > 0 ? request : [])));
  }

  private findingsFor(changes: Changes): Finding[] {
    return this.findings.filter((finding) => namesIn(changes).some((name) => isCuredBy(finding, name)));
  }

  /** A log is a sample of what a program does, and a step must not rest on what one request happened to do. */
  private isWorthwhile({ saving, cured, gains, regained, changes }: Trial, least: number): boolean {
    const savesTokens = (tokens: number): boolean => saving > 0 && saving >= this.bill.costOfInputTokens(tokens);
    if (cured.length > 0) return savesTokens(MIN_TOKENS.curing);
    if (saving < least) return false;

    const gaining = this.changer.traffic.drafts.filter((_, index) => (gains[index] as number) > 0);
    // A conversation that goes on with no breakpoint is sure to lose more, however short this log is.
    if (gaining.some(({ request }) => request.previous && lacksBreakpoints(request))) return savesTokens(0);
    const readers = regained.filter((tokens) => tokens > 0).length;
    if (readers === 1) return !changes.lifetime && savesTokens(MIN_TOKENS.once);
    const conversations = new Set(gaining.map(({ conversation }) => conversation)).size;
    const isOnlyWaiting =
      readers === 0 && changes.lifetime !== 'usual' && conversations < MIN_CONVERSATIONS_TO_STOP_WRITING;
    return !isOnlyWaiting && savesTokens(MIN_TOKENS.repeated);
  }
}

const isCuredBy = ({ cause, example }: Finding, name: ChangeName): boolean =>
  CHANGES[name].cures(cause, example.divergence);

const savingOfAll = (steps: readonly Trial[]): number => steps.reduce((sum, { saving }) => sum + saving, 0);

/** The tools or the system prompt no longer change where they did. Another fault may still keep that from paying. */
function isGoneFrom(drafts: readonly Draft[], { example, requests }: Finding): boolean {
  const segment = example.divergence?.segment;
  if (segment !== 'tools' && segment !== 'system') return false;
  const own = new Set<Request>(requests);
  const pairs = drafts.flatMap((draft) =>
    own.has(draft.request) && draft.previous !== undefined && !draft.ttlWithoutPrompt
      ? [[draft, drafts[draft.previous] as Draft]]
      : [],
  );
  return (
    pairs.length > 0 && pairs.every((pair) => new Set(pair.map((draft) => keyOfBlocks(draft[segment]))).size === 1)
  );
}
