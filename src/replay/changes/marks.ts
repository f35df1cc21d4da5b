import { type Segment, SEGMENTS } from '../../apis/terms';
import { type Block, type Draft, OWN } from '../draft';
import { piecesOf } from '../text';
import { nameOfEnd } from '../text-names';
import type { MarkPlace } from './change';

// What the changes that set breakpoints have in common.

/** A retelling of a prompt leaves out the breakpoints that it had. */
export const takesMarks = ({ request: { rules, exchange }, ttlWithoutPrompt }: Draft): boolean =>
  rules.marker !== undefined && !exchange.normalised && !ttlWithoutPrompt;

export function canMark({ kind, assistant, isPassing }: Block, { request }: Draft): boolean {
  const { replies = false, toolCalls = false } = request.rules.marker?.standsOn ?? {};
  return !isPassing && kind !== 'thinking' && (kind === 'tool-call' ? toolCalls : replies || !assistant);
}

/** Whether other conversations have all of it too. */
export const isShared = (block: Block): boolean => piecesOf(block).every(({ level }) => level < OWN);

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
export function withMarks(draft: Draft, markOf: (block: Block, segment: Segment) => Block['mark']): Draft {
  const [tools = [], system = [], messages = []] = SEGMENTS.map((segment) =>
    remarked(draft[segment], (block) => markOf(block, segment)),
  );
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
  const pieces = piecesOf(block);
  const { lines } = pieces.at(-1) ?? {};
  const next = draft[segment][draft[segment].indexOf(block) + 1];
  return {
    segment,
    ttl: block.mark,
    after: lines && nameOfEnd(lines, pieces.at(-2)?.lines),
    splitsBlock: block.isRewritten === true && next?.isRewritten === true && next.origin === block.origin,
  };
}
