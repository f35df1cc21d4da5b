import type { Cause, Habit } from '../analysis/causes/cause-table';
import { userCanAvoid } from '../analysis/causes/user-can-avoid';
import { type Finding, type MissPattern, type Request, withFurther } from '../analysis/model';
import { isDeepTrim } from '../analysis/trim';
import { TRIMS } from '../replay/changes/history';
import type { ApplicationPlan, PaidAgain, Step } from '../replay/plan';
import type { Standing } from './item';

// Whose a loss is, where no step of the plan wins it back.

/** Fewer requests than this do not show that a host fails to cache. */
const MIN_UNREAD = 2;
/** A cache that promises no hit can miss five times in a row with nothing wrong. */
const MAX_CHANCE_MISSES = 5;

const FAULT: Standing = { status: 'fix', reason: 'fault' };

export interface Circumstances {
  agent: string | undefined;
  application: ApplicationPlan | undefined;
  pattern: MissPattern | undefined;
  /** The loss is a worthwhile share of the bill. */
  isLarge: boolean;
}

/** `requests` are those of the finding's that no step takes. */
export function standingOfFinding(finding: Finding, requests: readonly Request[], known: Circumstances): Standing {
  const { cause, blame, isMinor, key } = finding;
  const { agent, application, pattern, isLarge } = known;
  const broke = finding.kind === 'breaks' ? finding.example.request.break : undefined;
  if (blame === 'not-visible') return { status: 'unknown', reason: 'not-visible' };
  if (blame === 'provider')
    return pattern?.isInRequests && !agent ? FAULT : { status: 'not-yours', reason: 'provider' };
  if (agent && !userCanAvoid(cause, broke)) return { status: 'not-yours', reason: 'agent' };
  // A program cannot help its users' pauses, but someone at an agent can change their own.
  if (cause === 'expired' && !(agent && isLarge)) return { status: 'accepted', reason: 'pause' };
  if (TRIMS.includes(cause) && finding.kind !== 'latent' && requests.every(isDeepTrim))
    return { status: 'accepted', reason: 'rare-trims' };
  if (application?.notWorthFixing.includes(key) && finding.kind !== 'latent' && !requests.every(changesOneValue))
    return { status: 'accepted', reason: 'costs-more' };
  // A fault of the prompts counts however little it lost here, because it will lose more in a longer conversation.
  return isMinor && blame !== 'prompts' ? { status: 'accepted', reason: 'too-small' } : FAULT;
}

/** One value costs next to nothing to move, even where the section that the plan would move with it is too large. */
function changesOneValue({ break: broke }: Request): boolean {
  return broke?.cause === 'volatile-value' && withFurther(broke.divergences).length === 1;
}

export type Fate = Exclude<PaidAgain['fate'], Step> | 'fork';

/** For requests that are no break. `neverReads` says that their model reads nothing anywhere in the log. */
export function standingOfRepeats(
  fate: Fate,
  requests: readonly [Request, ...Request[]],
  { agent, application, pattern, isLarge }: Circumstances,
  neverReads: boolean,
): Standing & { cause: Cause | Habit } {
  const [{ rules, outline }] = requests;
  if (fate === 'fork') return { ...FAULT, cause: 'fork-missed' };
  if (fate === 'unread') {
    const isNoChance = requests.length > (rules.isPredictable ? MIN_UNREAD - 1 : MAX_CHANCE_MISSES);
    // A cache that needs no breakpoints misses now and then. One that has them keeps its word.
    const cause = isNoChance && (neverReads || (isLarge && !rules.storesUnasked)) ? 'never-cached' : 'unexplained';
    const isOwn = (isNoChance && neverReads) || (pattern?.isInRequests && !agent);
    return { ...(isOwn ? FAULT : { status: 'not-yours', reason: 'provider' }), cause };
  }
  if (agent) return { status: 'not-yours', reason: 'agent', cause: 'unexplained' };
  if (outline?.cut !== false) return { status: 'unknown', reason: 'not-visible', cause: 'not-visible' };
  if (pattern?.isInRequests) return { ...FAULT, cause: 'never-cached' };
  if (fate === 'unknown' || application?.usageContradictsReplay)
    return { status: 'unknown', reason: 'unexplained', cause: 'unexplained' };
  return { status: 'accepted', reason: fate === 'curable' ? 'costs-more' : fate, cause: 'never-read' };
}
