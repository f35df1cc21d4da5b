import { lacksBreakpoints } from '../analysis/breakpoints';
import type { Request } from '../analysis/model';
import { promptTokensOf } from '../apis/outcome';
import type { Reading } from '../reading/reading';

interface DoubtRow {
  /** The log had nothing that it could have lost. In a sub-agent's log, that casts no doubt on the session. */
  hadNothingToLose?: true;
  /** The prompts were all compared, and are stable. Only the usage to prove a read is missing. */
  hasStablePrompts?: true;
  /** Any finding can be the reason for it. */
  isLackOfReads?: true;
}

const ROWS = {
  'unread-lines': {},
  planning: {},
  'all-failed': { hadNothingToLose: true },
  'nothing-repeated': { hadNothingToLose: true, isLackOfReads: true },
  'too-little-shown': {},
  'nothing-cached': { isLackOfReads: true },

  'too-short': { hadNothingToLose: true, hasStablePrompts: true },
  predicted: { hasStablePrompts: true },
  'reads-not-logged': { hasStablePrompts: true },
} as const;

/** Why a log in which nothing was found to fix still cannot be called healthy. */
export type Doubt = keyof typeof ROWS;

/** The one place that says what each doubt means for health, the overview and `check`. */
export const DOUBTS: Record<Doubt, DoubtRow> = ROWS;

/** What keeps a log from proving that its cache works, whatever its findings. */
export function doubtAbout({ requests, problemCount, plan, items }: Reading): Doubt | undefined {
  if (problemCount > 0) return 'unread-lines';
  const answered = requests.filter((request) => !request.failed);
  if (answered.length === 0) return 'all-failed';
  const continuing = answered.filter((request) => request.previous);
  const hasRead = answered.some(({ usage }) => usage?.cacheRead);
  // The account can show that there was nothing to read, or that reading it was not worth its price.
  const isExplained =
    items.some(({ reason }) => reason === 'pause' || reason === 'own-keys') ||
    plan?.applications.some(({ isSparse }) => isSparse) === true;
  const mayHaveRead = answered.some(({ usage }) => !usage) && plan?.applications.some(({ couldRead }) => couldRead);
  const repeats = continuing.length > 0 || hasRead || mayHaveRead === true;
  if (answered.length === 1 || (!repeats && !isExplained)) return 'nothing-repeated';

  const unmeasured = answered.filter((request) => !request.measured && !couldNotBeCached(request));
  if (unmeasured.some(({ outline }) => outline?.cut !== false)) return 'too-little-shown';
  if (answered.every(isTooShort) && !hasRead)
    return continuing.every(lacksBreakpoints) ? 'nothing-cached' : 'too-short';

  if (unmeasured.some(({ rules }) => !rules.isPredictable)) return 'reads-not-logged';
  if (!hasRead && !isExplained) return 'nothing-cached';
  if (unmeasured.length > 0) return 'predicted';

  return plan ? undefined : 'planning';
}

/** Such a request read nothing, so its usage is not needed to judge the cache. */
export function couldNotBeCached(request: Request): boolean {
  const { outline, exchange, previous } = request;
  if (outline?.cut !== false) return false;
  return isTooShort(request) || (lacksBreakpoints(request) && (exchange.side === true || !previous));
}

function isTooShort({ outline, usage, tokensPerByte, rules }: Request): boolean {
  return (usage ? promptTokensOf(usage) : (outline?.size ?? 0) * tokensPerByte) < rules.minimumTokens;
}
