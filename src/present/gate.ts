import { blameFor } from '../analysis/blame';
import type { Break, Cause, Finding, Habit, Request } from '../analysis/model';
import { shareRead } from '../analysis/totals';
import { type Doubt, doubtAbout } from './health';
import type { Reading } from './reading';

export interface GateOptions {
  allowed: readonly (Cause | Habit)[];
  /** From 0 to 1. */
  minRead: number | undefined;
}

/** What `prefixbreak check` makes of one log. */
export interface GateResult {
  /** The findings that the prompts caused and that are not allowed. */
  faults: Finding[];
  /** The share read, if it is below the least that was asked for. */
  lowShare: number | undefined;
  /** Why a log with neither of those still does not pass. */
  doubt: Doubt | 'not-visible' | 'share-unknown' | undefined;
}

/** With these, all that the prompts can get wrong has been looked at. */
const STABLE_PROMPTS: readonly Doubt[] = ['too-short', 'predicted', 'reads-not-logged'];

export function gate(reading: Reading, { allowed, minRead }: GateOptions): GateResult {
  const open = reading.findings.filter((finding) => !causesOf(finding).some((cause) => allowed.includes(cause)));
  const share = reading.requests.every(hasCountedShare) ? shareRead(reading.totals) : undefined;

  const logDoubt = doubtAbout(reading);
  // A finding that was allowed, or that is no fault of the prompts, can be why nothing was read.
  const isExplained =
    (logDoubt === 'nothing-cached' || logDoubt === 'little-read' || logDoubt === 'nothing-repeated') &&
    reading.findings.length > 0;
  const doubts: GateResult['doubt'][] = [
    logDoubt && !STABLE_PROMPTS.includes(logDoubt) && !isExplained ? logDoubt : undefined,
    open.some(({ cause, isMinor }) => cause === 'not-visible' && !isMinor) ? 'not-visible' : undefined,
    minRead !== undefined && share === undefined ? 'share-unknown' : undefined,
  ];
  return {
    faults: open.filter(({ cause }) => blameFor(cause) === 'prompts'),
    lowShare: share !== undefined && share < (minRead ?? 0) ? share : undefined,
    doubt: doubts.find(Boolean),
  };
}

/** How the rest of a prompt splits into input and writes may be an estimate: that does not change the share read. */
function hasCountedShare({ failed, measured, usage }: Request): boolean {
  if (!usage) return failed;
  return usage.source !== 'estimated' || (measured?.source !== 'estimated' && measured?.unloggedWrite === 'in-input');
}

/** To allow compaction is to allow the request for its summary, and the one after it. */
function causesOf(finding: Finding): (Cause | Habit)[] {
  const isCompaction =
    finding.kind === 'breaks'
      ? finding.broken.every((request) => isPartOfCompaction(request.break))
      : (finding.example.divergence?.addedMessages ?? 0) > 0;
  return isCompaction ? [finding.cause, 'compaction'] : [finding.cause];
}

function isPartOfCompaction({ occasion, circumstance, divergences: [first] }: Break): boolean {
  if (occasion) return true;
  return circumstance ? circumstance.kind === 'compacted' : (first?.addedMessages ?? 0) > 0;
}
