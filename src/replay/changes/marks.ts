import { type Segment, SEGMENTS } from '../../apis/terms';
import { type Block, type Draft, OWN } from '../draft';
import { runsOf } from '../text';
import { nameOfEnd } from '../text-names';
import type { MarkPlace } from './change';

// What the changes that set breakpoints have in common.

/** False if the host takes no breakpoints, or if the log lacks the prompt or, like a trace, leaves them out. */
export const showsMarks = ({ request: { rules, exchange }, ttlWithoutPrompt }: Draft): boolean =>
  rules.marker !== undefined && !exchange.normalised && !ttlWithoutPrompt;

/** Whether the host stores the whole prompt unasked, and has a setting that stops that. */
export const canStoreOnlyAtMarks = ({ request: { rules } }: Draft): boolean =>
  rules.storesUnasked && rules.onlyAtMarks !== undefined;

export function canMark({ kind, assistant, isSentOnce }: Block, { request }: Draft): boolean {
  const { replies = false, toolCalls = false } = request.rules.marker?.standsOn ?? {};
  return !isSentOnce && kind !== 'thinking' && (kind === 'tool-call' ? toolCalls : replies || !assistant);
}

/** Whether other conversations have all of it too. */
export const isShared = (block: Block): boolean => runsOf(block).every(({ level }) => level < OWN);

export const markedBlocksOf = (draft: Draft): { segment: Segment; block: Block }[] =>
  SEGMENTS.flatMap((segment) => draft[segment].flatMap((block) => (block.mark ? { segment, block } : [])));

/** Gives back the same list if no breakpoint changes. */
export function remarked(
  blocks: readonly Block[],
  markOf: (block: Block, index: number) => Block['mark'],
): readonly Block[] {
  let changed: Block[] | undefined;
  blocks.forEach((block, index) => {
    const mark = markOf(block, index);
    if (mark !== block.mark) (changed ??= [...blocks])[index] = { ...block, mark };
  });
  return changed ?? blocks;
}

/** Gives back the same draft if no breakpoint changes. */
export function withMarks(draft: Draft, markOf: (block: Block) => Block['mark']): Draft {
  const [tools = [], system = [], messages = []] = SEGMENTS.map((segment) => remarked(draft[segment], markOf));
  const isSame = tools === draft.tools && system === draft.system && messages === draft.messages;
  return isSame ? draft : { ...draft, tools, system, messages };
}

/** Takes off the earliest breakpoints, if the host would refuse so many. */
export function withinMarkLimit(draft: Draft): Draft {
  const extra = markedBlocksOf(draft).slice(0, -draft.request.rules.maximumMarks);
  if (extra.length === 0) return draft;
  return withMarks(draft, (block) => (extra.some((one) => one.block === block) ? undefined : block.mark));
}

export function placeOf({ segment, block }: { segment: Segment; block: Block }, draft: Draft): MarkPlace {
  const runs = runsOf(block);
  const { lines } = runs.at(-1) ?? {};
  const next = draft[segment][draft[segment].indexOf(block) + 1];
  return {
    segment,
    ttl: block.mark,
    after: lines && nameOfEnd(lines, runs.at(-2)?.lines),
    splitsBlock: block.isRewritten === true && next?.isRewritten === true && next.origin === block.origin,
  };
}
