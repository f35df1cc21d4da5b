import { type Blame, blameFor, MINOR_TOKENS } from '../analysis/blame';
import { lacksBreakpoints } from '../analysis/findings/habit';
import type { Request } from '../analysis/model';
import { firstPassOf, promptTokensOf } from '../apis/outcome';
import { sumKnown } from '../providers/cost';
import type { Reading } from './reading';

/** Why a log with nothing to fix is not shown to be healthy. */
export type Doubt =
  | 'unread-lines'
  | 'all-failed'
  | 'nothing-repeated'
  | 'too-little-shown'
  | 'nothing-cached'
  | 'little-read'
  /** In these three the prompts are whole and stable, and only the proof is missing. */
  | 'too-short'
  | 'predicted'
  | 'reads-not-logged';

export type Health = { kind: 'losing' } | { kind: 'healthy' } | { kind: 'cannot-judge'; doubt: Doubt };

/** A cache in good order reads nearly all that is sent again. Less than this share is no proof of health. */
const LEAST_SHARE_READ = 0.5;

export function healthOf(reading: Reading): Health {
  if (reading.findings.some(({ isMinor, cause }) => !isMinor || blameFor(cause) === 'prompts'))
    return { kind: 'losing' };
  const doubt = doubtAbout(reading);
  return doubt ? { kind: 'cannot-judge', doubt } : { kind: 'healthy' };
}

/** What keeps a log from proving that its cache works, whatever its findings. */
export function doubtAbout({ requests, problemCount }: Reading): Doubt | undefined {
  if (problemCount > 0) return 'unread-lines';
  const answered = requests.filter((request) => !request.failed);
  if (answered.length === 0) return 'all-failed';
  const continuing = answered.filter((request) => request.previous);
  if (answered.length === 1 || (continuing.length === 0 && !answered.some(({ usage }) => usage?.cacheRead)))
    return 'nothing-repeated';

  if (answered.some(({ measured, outline }) => !measured && outline?.cut !== false)) return 'too-little-shown';
  if (answered.every(isTooShort) && !answered.some(({ usage }) => usage?.cacheRead)) {
    return continuing.every(lacksBreakpoints) ? 'nothing-cached' : 'too-short';
  }
  const unmeasured = answered.filter((request) => !request.measured && !isTooShort(request));
  if (unmeasured.some(({ rules }) => !rules.isPredictable)) return 'reads-not-logged';
  if (!answered.some(({ usage }) => usage?.cacheRead)) return 'nothing-cached';
  if (unmeasured.length > 0) return 'predicted';
  return readsLittle(continuing.filter((request) => !request.break)) ? 'little-read' : undefined;
}

function isTooShort({ outline, usage, tokensPerByte, rules }: Request): boolean {
  return (usage ? promptTokensOf(usage) : (outline?.size ?? 0) * tokensPerByte) < rules.minimumTokens;
}

/** Catches a cache that follows other rules than those of the model that it is named after. */
function readsLittle(continuing: readonly Request[]): boolean {
  let [repeated, read] = [0, 0];
  for (const { usage, previous, rules } of continuing) {
    if (!usage || !previous?.usage || previous.usage.passes === 'not-itemised' || isTooShort(previous)) continue;
    // A cache that was made ahead of time holds nothing of the history.
    const isFixed = !rules.storesUnasked && !rules.honoursBreakpoints;
    const readable = isFixed ? (previous.cached?.tokens ?? 0) : promptTokensOf(firstPassOf(previous.usage));
    const sentAgain = Math.min(promptTokensOf(firstPassOf(usage)), readable);
    // Slack excuses a read that falls short, and not the lack of one.
    repeated += Math.max(0, sentAgain - (usage.cacheRead > 0 ? rules.slack : 0));
    read += Math.min(sentAgain, usage.cacheRead);
  }
  return read < repeated * LEAST_SHARE_READ && repeated - read >= MINOR_TOKENS;
}

export interface BlamedLoss {
  wasted: number | undefined;
  lostTokens: number | undefined;
  estimated: boolean;
  /** Some of it is unknown. */
  isPartial: boolean;
}

/** What the breaks with one of these blames lost. Undefined if there are none. */
export function lossBlamedOn({ broken }: Reading, ...blames: Blame[]): BlamedLoss | undefined {
  const breaks = broken.map((request) => request.break).filter(({ cause }) => blames.includes(blameFor(cause)));
  const wasted = sumKnown(breaks, (one) => one.wasted);
  if (breaks.length === 0) return undefined;
  return {
    wasted,
    lostTokens: sumKnown(breaks, (one) => one.lostTokens),
    estimated: breaks.some((one) => one.estimated),
    isPartial: breaks.some((one) => (wasted === undefined ? one.lostTokens : one.wasted) === undefined),
  };
}
