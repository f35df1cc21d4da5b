import type { Break, BreakFinding, Divergence, Finding, HiddenLoss, MissPattern, Request } from '../analysis/model';
import type { Reading } from '../reading/reading';
import type { Fix, Step } from '../replay/plan';
import { lossOfFinding } from './sums';
import type { Loss } from './tally';
import { isUpToAgent } from './up-to-agent';

/** What a large trim drops, for each token that it has to cache again. */
const LARGE_TRIM = 0.75;

/** What it takes to say what happened at a break. */
export type BreakStory = Pick<Break, 'cause' | 'circumstance' | 'compactionStage' | 'hadTimeLeft' | 'divergences'>;

/** What advice depends on, beside the fault. */
export interface Setup {
  /** The ready-made agent that wrote the log, if one did. */
  agent: string | undefined;
  storesUnasked: boolean;
  breakpointField: string | undefined;
  cacheKeyField: string | undefined;
  hasPrompts: boolean;
  read: boolean;
  /** Only where the provider offers one-hour entries. */
  oneHour: { now: number; then: number; estimated: boolean } | undefined;
}

/** A finding as plain data, which can be stored or sent to another thread, and put into words in any language. */
export interface Story extends Pick<Finding, 'key' | 'kind' | 'cause' | 'blame' | 'isMinor'> {
  count: number;
  loss: Loss;
  hidden: HiddenLoss | undefined;
  turns: BreakFinding['turns'] | undefined;
  /** These three are of its costliest request. */
  divergence: Divergence | undefined;
  break: BreakStory | undefined;
  setup: Setup;
  pattern: MissPattern | undefined;
  /** The steps of the plan that cure it. */
  fixes: Fix[];
  /** Its usual fix is in place already, or was tried and did not pay. */
  isNotWorthFixing: boolean;
  isUpToAgent: boolean;
}

export function storyOf(finding: Finding, reading: Reading): Story {
  const { key, kind, cause, blame, isMinor, requests, example } = finding;
  const { plan } = reading;
  return {
    key,
    kind,
    cause,
    blame,
    isMinor,
    count: requests.length,
    loss: lossOfFinding(finding),
    hidden: 'hidden' in finding ? finding.hidden : undefined,
    turns: finding.kind === 'breaks' ? finding.turns : undefined,
    divergence: example.divergence && storable(example.divergence),
    break: finding.kind === 'breaks' ? breakStoryOf(finding.example.request.break) : undefined,
    setup: setupOf(example.request, reading),
    pattern: finding.kind === 'breaks' ? finding.pattern : undefined,
    fixes: [...(plan?.steps ?? []), ...(plan?.latentSteps ?? [])]
      .filter(({ findings }) => findings.includes(key))
      .map(fixOf),
    isUpToAgent: isUpToAgent(finding, reading),
    isNotWorthFixing: kind !== 'latent' && (plan?.notWorthFixing.includes(key) === true || trimsInLargeSteps(finding)),
  };
}

/** Each trim drops about as much as it keeps, or more, which is all that the advice for trims asks. */
function trimsInLargeSteps(finding: Finding): boolean {
  const isLarge = ({ payback, lostTokens = Infinity }: Break): boolean =>
    (payback?.freedTokens ?? 0) >= lostTokens * LARGE_TRIM;
  return (
    finding.kind === 'breaks' &&
    finding.cause === 'history-dropped' &&
    finding.broken.every((one) => isLarge(one.break))
  );
}

export function breakStoryOf({ cause, circumstance, compactionStage, hadTimeLeft, divergences }: Break): BreakStory {
  return {
    cause,
    circumstance,
    compactionStage,
    hadTimeLeft,
    divergences: divergences.slice(0, 1).map(storable),
  };
}

export function setupOf({ rules, exchange, outline, usage }: Request, reading: Reading): Setup {
  const oneHour = oneHourComparisonOf(reading);
  return {
    agent: reading.description?.agent,
    storesUnasked: rules.storesUnasked,
    breakpointField: rules.marker?.field,
    hasPrompts: outline !== undefined,
    read: Boolean(usage?.cacheRead),
    cacheKeyField: Object.keys(exchange.api.settings).find((path) => exchange.api.settings[path] === 'cacheKey'),
    oneHour:
      oneHour && rules.longerLifetime?.ttl === '1h'
        ? { ...oneHour, estimated: reading.totals.estimated > 0 }
        : undefined,
  };
}

/** The log's cost as it is and with one-hour entries, where a five-minute entry expired. */
export function oneHourComparisonOf({ plan, totals: { cost } }: Reading): { now: number; then: number } | undefined {
  return plan?.savingByTheHour === undefined || cost === undefined
    ? undefined
    : { now: cost, then: cost - plan.savingByTheHour };
}

function fixOf({ changes, causes, moved, sortsLines, marks, dropsMarks, conversations, tooShort }: Step): Fix {
  return { changes, causes, moved, sortsLines, marks, dropsMarks, conversations, tooShort };
}

/** Without the prompt text that a story has no use for. */
function storable(divergence: Divergence): Divergence {
  const position = divergence.positions && { ...divergence.positions.after, inner: [] };
  return {
    ...divergence,
    context: undefined,
    further: undefined,
    positions: position && { before: position, after: position },
  };
}
