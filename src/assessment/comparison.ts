import { type Item, withoutRequests } from '../account/item';
import type { Totals } from '../analysis/model';
import type { Reading } from '../reading/reading';
import { type Coverage, firstLackOf, holdsClock, RunCoverage } from './coverage';
import { losingItemsOf } from './health';
import { type Sums, sumsOf } from './sums';
import { areOfDifferentAgents, type Traits, traitsOf } from './traits';

export type RunFinding = Item & {
  /** How far a run has to go for this to show, such as a number of turns or the length of a pause. */
  needs: Coverage;
};

/** All that a comparison needs of one log. It is plain data, so it can come from another thread. */
export interface Run extends Sums {
  findings: RunFinding[];
  /** How far this run went, in the same terms. */
  coverage: Coverage;
  /** It has unread lines, or breaks whose cause is not visible, and any finding could be among those. */
  hasBlindSpots: boolean;
  traits: Traits;
}

export type ComparedFinding =
  | { status: 'new'; after: RunFinding }
  | { status: 'remaining'; before: RunFinding; after: RunFinding }
  | { status: 'fixed'; before: RunFinding }
  /** The second run does not have the finding, but could not have shown it either. */
  | { status: 'untested'; before: RunFinding; because: keyof Coverage | 'blind-spots' | 'other-agent' };

export interface Comparison {
  before: Run;
  after: Run;
  findings: ComparedFinding[];
  areOfDifferentAgents: boolean;
  /** In dollars a request, and as a share of the first run's cost. Undefined unless both runs are priced. */
  saved: { perRequest: number; share: number } | undefined;
}

export function runOf(reading: Reading): Run {
  const coverage = new RunCoverage(reading.requests);
  const findings = losingItemsOf(reading);
  return {
    ...sumsOf(reading),
    findings: findings.map((finding) => ({ ...withoutRequests(finding), needs: coverage.neededFor(finding) })),
    coverage: coverage.ofRun(),
    traits: traitsOf(reading),
    hasBlindSpots: reading.problemCount > 0 || findings.some(({ status }) => status === 'unknown'),
  };
}

/** Findings are matched by their keys, which say what changed and not where. */
export function compareRuns(before: Run, after: Run): Comparison {
  const differ = areOfDifferentAgents(before.traits, after.traits);
  const added = new Set(
    after.findings.filter((one) => !before.findings.some((finding) => sharesEvidence(finding, one))),
  );
  const hasNews = added.size > 0;
  const earlier = before.findings.map((finding): ComparedFinding => {
    const still =
      after.findings.find((one) => sharesEvidence(finding, one)) ??
      [...added].find((other) => !differ && isSameValue(finding, other));
    if (still) {
      added.delete(still);
      return { status: 'remaining', before: finding, after: still };
    }
    const hasIdleClock = holdsClock(finding.story.divergence) && after.coverage.clockStep < after.traits.clock;
    // If the first log hid the cause, one of the second run's new findings may be the same fault, now visible.
    const isBlind = after.hasBlindSpots || (finding.status === 'unknown' && hasNews);
    const because = differ
      ? 'other-agent'
      : (firstLackOf(after.coverage, finding.needs) ??
        (hasIdleClock ? 'clockStep' : isBlind ? 'blind-spots' : undefined));
    return because ? { status: 'untested', before: finding, because } : { status: 'fixed', before: finding };
  });
  const findings = [...[...added].map((finding) => ({ status: 'new', after: finding }) as const), ...earlier];
  const order = ['new', 'remaining', 'untested', 'fixed'];
  findings.sort((a, b) => order.indexOf(a.status) - order.indexOf(b.status));
  return {
    before,
    after,
    findings,
    areOfDifferentAgents: differ,
    saved: differ ? undefined : savedBetween(before.totals, after.totals),
  };
}

const sharesEvidence = (a: Item, b: Item): boolean =>
  a.evidence.some(({ key }) => b.evidence.some((one) => one.key === key));

/** A value that got another name or another place in the prompt still looks as it did. */
function isSameValue(a: RunFinding, b: RunFinding): boolean {
  const lookOf = ({ story: { divergence } }: RunFinding): string | undefined =>
    holdsClock(divergence)
      ? 'clock'
      : divergence?.values?.[1].replace(/[\da-f]*\d[\da-f]*/gi, '0').replace(/\p{L}+/gu, 'a');
  const isMovedText = (finding: RunFinding): boolean => finding.step?.changes.move !== undefined;
  if (a.story.cause === 'volatile-value' || b.story.cause === 'volatile-value')
    return lookOf(a) !== undefined && lookOf(a) === lookOf(b);
  return a.story.cause === b.story.cause && isMovedText(a) && isMovedText(b);
}

function savedBetween(before: Totals, after: Totals): Comparison['saved'] {
  if (!before.cost || after.cost === undefined || before.unpriced + after.unpriced > 0) return undefined;
  const perRequest = before.cost / before.requests - after.cost / after.requests;
  return { perRequest, share: (perRequest * before.requests) / before.cost };
}
