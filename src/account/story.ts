import { type Cause, CAUSE_TABLE, type Habit } from '../analysis/causes/cause-table';
import type { Break, Divergence, Finding, Request } from '../analysis/model';
import type { BreakStory, Evidence, Setup, Story } from './item';

/** `request` is the case to tell. */
export function storyOfFinding(finding: Finding, request = finding.example.request): Story {
  const broke = finding.kind === 'breaks' ? request.break : undefined;
  const divergence = broke ? (broke.circumstance ? undefined : broke.divergences[0]) : finding.example.divergence;
  return {
    cause: finding.cause,
    kind: finding.kind,
    blame: finding.blame,
    divergence: divergence && storable(divergence),
    break: broke && breakStoryOf(broke),
    turns: finding.kind === 'breaks' ? finding.turns : undefined,
    because: finding.kind === 'latent' ? finding.because : undefined,
    pattern: undefined,
    quote: undefined,
  };
}

/** For a loss with no break. `divergence` is where its request parts from the one that had sent the text. */
export function storyOfHabit(
  cause: Cause | Habit,
  divergence: Divergence | undefined,
  more: Partial<Story> = {},
): Story {
  return {
    cause,
    kind: 'habit',
    blame: CAUSE_TABLE[cause].blame,
    divergence: divergence && storable(divergence),
    break: undefined,
    turns: undefined,
    because: undefined,
    pattern: undefined,
    quote: undefined,
    ...more,
  };
}

export function breakStoryOf({ cause, circumstance, compactionStage, hadTimeLeft, divergences }: Break): BreakStory {
  return { cause, circumstance, compactionStage, hadTimeLeft, divergences: divergences.slice(0, 1).map(storable) };
}

export function setupOf({ rules, outline }: Request, agent: string | undefined): Setup {
  const { storesUnasked, marker, onlyAtMarks, cacheKeyField, longerLifetime, lifetime } = rules;
  return {
    agent,
    hasPrompts: outline !== undefined,
    storesUnasked,
    marker,
    onlyAtMarks,
    cacheKeyField,
    longerLifetime,
    lifetime,
  };
}

export function evidenceOf(finding: Finding): Evidence {
  const isOfCompaction =
    finding.kind === 'breaks'
      ? finding.broken.every((request) => isPartOfCompaction(request.break))
      : (finding.example.divergence?.addedMessages ?? 0) > 0;
  return { key: finding.key, cause: finding.cause, isOfCompaction };
}

function isPartOfCompaction({ compactionStage, circumstance, divergences: [first] }: Break): boolean {
  if (compactionStage) return true;
  return circumstance ? circumstance.kind === 'compacted' : (first?.addedMessages ?? 0) > 0;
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
