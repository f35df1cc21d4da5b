import type { Item } from '../account/item';
import { namesIn } from '../replay/changes';
import { groupBy } from '../util/maps';
import { type Coverage, firstLackOf } from './coverage';
import { isOnlyIdle, type Label, labelsOf } from './labels';
import type { Run, RunItem, Scope } from './run';
import { likenessOf, SURE_LIKENESS } from './traits';

/** Two sums of the same costs can differ by this share. */
const ROUNDING = 1e-9;

type Outcome =
  | { status: 'new'; after: RunItem }
  | { status: 'remaining'; before: RunItem; after: RunItem }
  | { status: 'fixed'; before: RunItem }
  /** The second run does not have the item, but could not have shown it either. */
  | { status: 'untested'; before: RunItem; because: Obstacle };

/** A label is one that still stands in its place. */
type Obstacle = keyof Coverage | Label | 'blind-spots' | 'other-agent' | 'missing-application';

/** The amounts are dollars saved on a request of the item's application. Only a step of the first run has them. */
export type ComparedItem = Outcome & {
  promised?: number;
  /** A bill does not say which of several steps lowered it, so those share the saving as they promised to. */
  achieved?: { perRequest: number; isShared: boolean };
};

export interface Comparison {
  before: Run;
  after: Run;
  items: ComparedItem[];
  areOfDifferentAgents: boolean;
  lacksApplication: boolean;
  perRequest: Costs;
  /** In dollars a request, and as a share of the first run's cost. Undefined unless both runs are priced. */
  saved: { perRequest: number; share: number } | undefined;
}

/** Dollars for a request of the first run, and of the second. */
type Costs = (number | undefined)[];

/**
 * What an answered request of each costs in a cache that starts empty. If one was warm, the replay prices both, so that
 * its errors do not pass for a saving. If one lacks its output, that of both is left out.
 */
function costsPerRequest(...scopes: [Scope, Scope]): Costs {
  const isReplayed = scopes.some(({ isWarm }) => isWarm);
  const countsOutput = !scopes.some(({ spent }) => spent?.lacksOutput);
  return scopes.map(
    ({ spent, extraIfCold }) =>
      spent && (spent.dollars - (countsOutput ? 0 : spent.onOutput) + (isReplayed ? extraIfCold : 0)) / spent.requests,
  );
}

/** More calls of a cheap application are no saving. So where both runs have the same ones, each weighs as in the first. */
function costsOfRuns(before: Run, after: Run, counterparts: readonly (Scope | undefined)[]): Costs {
  const pairs = before.applications.flatMap((one, index) => {
    const other = counterparts[index];
    return one.spent && other?.spent
      ? { weight: one.answered / before.whole.answered, costs: costsPerRequest(one, other) }
      : [];
  });
  const counts = [before.applications.length, after.applications.length, new Set(counterparts).size];
  if (pairs.length < 2 || counts.some((count) => count !== pairs.length))
    return costsPerRequest(before.whole, after.whole);
  return [0, 1].map((side) => pairs.reduce((sum, { weight, costs }) => sum + weight * (costs[side] ?? 0), 0));
}

export function compareRuns(before: Run, after: Run): Comparison {
  const differ = areOfDifferentAgents(before, after);
  const counterparts = before.applications.map((one) => (differ ? undefined : counterpartOf(one, before, after)));
  const scopesOf = ({ applicationIndex: index }: RunItem): [Scope, Scope | undefined] =>
    index === undefined || after.applications.length === 0
      ? [before.applications[index ?? -1] ?? before.whole, differ ? undefined : after.whole]
      : [before.applications[index] as Scope, counterparts[index]];
  const areOfOneApplication = (earlier: RunItem, later: RunItem): boolean => {
    const [[, counterpart], own] = [scopesOf(earlier), after.applications[later.applicationIndex ?? -1]];
    return counterpart !== undefined && (!own || counterpart === own || counterpart === after.whole);
  };

  const isKnown = (later: RunItem): boolean =>
    before.items.some((earlier) => areOfOneApplication(earlier, later) && sharesEvidence(earlier, later));
  const unknown = after.items.filter((later) => !isKnown(later));
  const outcomes = before.items.map((item): EarlierOutcome => {
    const still =
      [...after.items, ...after.tolerated].find(
        (later) => areOfOneApplication(item, later) && sharesEvidence(item, later),
      ) ?? unknown.find((later) => areOfOneApplication(item, later) && isAlike(item, later));
    if (still) return { status: 'remaining', before: item, after: still };
    // If the first log hid the cause, one of the second run's new items may be the same fault, now visible.
    const isBlind = after.hasBlindSpots || (item.status === 'unknown' && unknown.length > 0);
    const because = differ ? 'other-agent' : obstacleTo(item, ...scopesOf(item), isBlind);
    return because ? { status: 'untested', before: item, because } : { status: 'fixed', before: item };
  });

  const earlier = [...groupBy(outcomes, ({ before: item }) => item.applicationIndex).values()].flatMap((same) =>
    withAmounts(withDependence(same), ...scopesOf(same[0].before)),
  );
  const added = unknown.filter((later) => !outcomes.some((one) => one.status === 'remaining' && one.after === later));
  const items: ComparedItem[] = [...added.map((item) => ({ status: 'new', after: item }) as const), ...earlier];
  const perRequest = costsOfRuns(before, after, counterparts);
  const order = ['new', 'remaining', 'untested', 'fixed'];
  return {
    before,
    after,
    items: items.sort((a, b) => order.indexOf(a.status) - order.indexOf(b.status)),
    areOfDifferentAgents: differ,
    lacksApplication: after.applications.length > 0 && counterparts.includes(undefined),
    perRequest,
    saved: differ ? undefined : savedBetween(perRequest),
  };
}

type EarlierOutcome = Exclude<Outcome, { status: 'new' }>;
type Application = Run['applications'][number];

function areOfDifferentAgents(a: Run, b: Run): boolean {
  const keysOf = ({ whole, applications }: Run): number[] =>
    [whole, ...applications].flatMap(({ traits }) => traits.keys);
  const isOtherAgent = a.agent !== undefined && b.agent !== undefined && a.agent !== b.agent;
  return isOtherAgent || likenessOf([...new Set(keysOf(a))], [...new Set(keysOf(b))]) === 0;
}

/** The same application in the second run. A fix can change its name, so it is known by its text. */
function counterpartOf(application: Application, before: Run, after: Run): Application | undefined {
  const likeness = (a: Application, b: Application): number => {
    const isOtherService = a.name.service && b.name.service && a.name.service !== b.name.service;
    const ofText = likenessOf(a.traits.keys, b.traits.keys) ?? Number.MIN_VALUE;
    // Of two with the same text, the one with the same model and service counts.
    return ofText && ofText + (Number(a.name.model === b.name.model) + Number(!isOtherService)) / 100;
  };
  const likest = (one: Application, others: readonly Application[]): Application | undefined =>
    others.filter((other) => likeness(one, other) > 0).sort((a, b) => likeness(one, b) - likeness(one, a))[0];
  const found = likest(application, after.applications);
  if (!found) return undefined;
  const rival = likest(found, before.applications);
  const isSplitInFirstRun =
    rival?.name.model === application.name.model && rival?.name.service === application.name.service;
  return rival === application || (isSplitInFirstRun && likeness(application, found) >= SURE_LIKENESS)
    ? found
    : undefined;
}

/** Keys say what changed, and not where. */
const sharesEvidence = (a: Item, b: Item): boolean =>
  a.evidence.some(({ key }) => b.evidence.some((one) => one.key === key));

/** A value that got another label or another place still needs the same change. */
function isAlike(a: Item, b: Item): boolean {
  if (a.step && b.step) return namesIn(a.step.changes).some((name) => b.step?.changes[name] !== undefined);
  return a.story.cause === b.story.cause && a.story.divergence?.segment === b.story.divergence?.segment;
}

function obstacleTo(item: RunItem, first: Scope, second: Scope | undefined, isBlind: boolean): Obstacle | undefined {
  if (!second) return 'missing-application';
  const labels = labelsOf(item);
  return (
    firstLackOf(second.coverage, item.needs) ??
    labels.find((label) => isOnlyIdle(label, first.traits, second.traits)) ??
    (isBlind || (labels.length > 0 && second.traits.conversations === 0) ? 'blind-spots' : undefined)
  );
}

/** A step was promised on top of those before it in its application, so a value that only stood still hides it too. */
function withDependence(outcomes: readonly EarlierOutcome[]): EarlierOutcome[] {
  const idle = outcomes.filter((one) => one.status === 'untested').find(({ because }) => typeof because === 'object');
  return outcomes.map((one) =>
    one.status === 'fixed' && idle?.before.step && (one.before.step?.place ?? -1) > idle.before.step.place
      ? { ...idle, before: one.before }
      : one,
  );
}

/** For the items of one application. */
function withAmounts(outcomes: readonly EarlierOutcome[], first: Scope, second: Scope | undefined): ComparedItem[] {
  const promiseOf = ({ saving, unit }: Item, { answered }: Scope): number | undefined =>
    saving !== undefined && unit === 'dollars' ? saving / answered : undefined;
  const steps = outcomes.flatMap((outcome) => {
    const promised = promiseOf(outcome.before, first);
    if (promised === undefined) return [];
    const left = outcome.status === 'remaining' && second ? (promiseOf(outcome.after, second) ?? promised) : 0;
    return { outcome, promised, taken: Math.max(0, promised - left) };
  });
  const saved = second && savedBetween(costsPerRequest(first, second))?.perRequest;
  const weightOf = steps.some(({ taken }) => taken > 0) ? 'taken' : 'promised';
  const total = steps.reduce((sum, step) => sum + step[weightOf], 0);
  return outcomes.map((outcome) => {
    const step = steps.find((one) => one.outcome === outcome);
    const share = step && step[weightOf] / total;
    const isMeasured = share !== undefined && saved !== undefined && outcome.status !== 'untested';
    const achieved = isMeasured ? { perRequest: saved * share, isShared: share > 0 && share < 1 } : undefined;
    return { ...outcome, promised: step?.promised, achieved };
  });
}

function savedBetween([before, after]: Costs): Comparison['saved'] {
  return before && after !== undefined ? { perRequest: before - after, share: 1 - after / before } : undefined;
}

/** Any other than the first two says why it cannot be judged. */
export type LimitVerdict = 'within' | 'above' | 'different-agents' | 'no-cost' | 'bad-lines' | 'missing-application';

/** `maxIncrease` is a share of what a request cost before. */
export function againstLimit(comparison: Comparison, maxIncrease: number): LimitVerdict {
  const { saved, before, after } = comparison;
  if (!saved) return comparison.areOfDifferentAgents ? 'different-agents' : 'no-cost';
  if (-saved.share > maxIncrease + ROUNDING) return 'above';
  if (before.badLines + after.badLines > 0) return 'bad-lines';
  return comparison.lacksApplication ? 'missing-application' : 'within';
}
