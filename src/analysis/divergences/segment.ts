import type { Segment } from '../../apis/terms';
import { blocksOf, commonLength } from '../../prompt/block-list';
import { type Prompt, toolNameOf } from '../../prompt/prompt';
import type { Outline } from '../../providers/outlined-request';
import { withFields } from '../../util/json';
import { causeOf } from '../causes/cause-rules';
import type { Cause } from '../causes/cause-table';
import { subjectOf } from '../causes/subject';
import { gapAt } from '../differences/alignment';
import type { BlockDivergence, Side } from '../differences/block-divergence';
import { textDivergenceOf } from '../differences/text-divergence';
import { divergenceOfBlocks, firstDifferentIndexes, type ValueDivergence } from '../differences/value-divergence';
import type { Divergence } from '../model';
import { cachedBlocksOf } from '../prefix';
import { placeOfBlock, placeOfEdit } from './place';

/** One of the two prompts in a comparison. */
export interface DiffedPrompt {
  outline: Outline;
  /** Reads the text from disk, so it is called only where the hashes differ. */
  prompt: () => Prompt;
}

export interface Scope {
  /** The number of the predecessor's blocks in earlier segments. */
  start: number;
  /** The number of its blocks to compare, counted from the start of the prompt. */
  end: number;
  masked: boolean;
}

/** The fix for one of these causes also fixes later changes with the same cause, but no others. */
const FIXED_TOGETHER: readonly Cause[] = ['key-order', 'whitespace', 'compaction', 'history-edited'];
/** The search for a further divergence gives up after so many of those, since every block may have one. */
const MAX_SKIPPED = 64;

/** The first divergence in a segment, with the next one that its fix would leave. */
export function segmentDivergence(
  segment: Segment,
  earlier: DiffedPrompt,
  later: DiffedPrompt,
  scope: Scope,
): Divergence | undefined {
  const [earlierList, laterList] = [cachedBlocksOf(earlier.outline, segment), cachedBlocksOf(later.outline, segment)];
  // A block added at a segment's end is a change only if something after it was cached.
  const limit = Math.min(scope.end - scope.start, Math.max(earlierList.length, laterList.length));
  const common = commonLength(earlierList, laterList);
  if (common >= limit) return undefined;

  const sides = { before: sideOf(earlier, segment), after: sideOf(later, segment) };
  const newFrom = (segment === 'messages' ? later.outline.blocksBeforeReply : undefined) ?? laterList.length;
  const firstFrom = (index: number): BlockDivergence | undefined =>
    firstDivergence({ segment, ...sides, newFrom, limit, masked: scope.masked }, index);
  const first = firstFrom(common);
  if (!first) return undefined;
  const described = describe(first, scope);
  return withFields(described, { further: furtherDivergence(first, described.cause, firstFrom, scope) });
}

/** The text is read from disk only when a block of it is asked for. */
function sideOf({ outline, prompt }: DiffedPrompt, segment: Segment): Side {
  return {
    hashed: blocksOf(cachedBlocksOf(outline, segment)),
    get blocks() {
      return prompt().blocks(segment);
    },
  };
}

function describe(divergence: BlockDivergence, scope: Scope): Divergence {
  const details = causeOf(divergence);
  // A rule may find that what looks like an edit is a new order, or dropped messages.
  const isShownAsEdit = divergence.kind === 'edited' && details.change === 'edited';
  return {
    segment: divergence.segment,
    ...details,
    ...(isShownAsEdit ? placeOfEdit(divergence) : placeOfBlock(divergence, details.change)),
    blocksBefore: scope.start + divergence.index,
    subject: subjectOf(divergence, details),
  };
}

/**
 * The next divergence in the segment that would remain with the first one fixed. Most causes have none, because their
 * fix is to keep the whole segment as it was.
 */
function furtherDivergence(
  first: BlockDivergence,
  cause: Cause,
  firstFrom: (index: number) => BlockDivergence | undefined,
  scope: Scope,
): Divergence | undefined {
  if (cause === 'volatile-value') {
    const next = onLaterLine(first, scope.masked) ?? firstFrom(first.index + 1);
    return next && describe(next, scope);
  }
  let last = first;
  for (let skipped = 0; FIXED_TOGETHER.includes(cause) && keepsIndexes(last) && skipped < MAX_SKIPPED; skipped++) {
    const next = firstFrom(last.index + 1);
    if (next && causeOf(next).cause !== cause) return describe(next, scope);
    if (!next) break;
    last = next;
  }
  return undefined;
}

/** Whether the blocks after a divergence still have the same indexes on both sides. */
function keepsIndexes({ segment, kind, gap }: BlockDivergence): boolean {
  return kind === 'edited' && (segment !== 'messages' || gap.added === gap.removed);
}

/** The next divergence in the same string, from the next line on. */
function onLaterLine(first: BlockDivergence, masked: boolean): BlockDivergence | undefined {
  if (first.kind !== 'edited' || first.value.kind !== 'strings') return undefined;
  const { before, after, indexes: firstIndexes } = first.value;
  const lineEnds = [before.indexOf('\n', firstIndexes[0]), after.indexOf('\n', firstIndexes[1])] as const;
  const indexes = lineEnds.includes(-1) ? undefined : firstDifferentIndexes(before, after, masked, lineEnds);
  if (!indexes) return undefined;
  const value = { ...first.value, indexes };
  return { ...first, value, text: textDivergenceOf(value) };
}

interface Search extends Pick<BlockDivergence, 'segment' | 'before' | 'after'> {
  /** The index in the later prompt of the last reply, from which on its blocks are new. */
  newFrom: number;
  limit: number;
  masked: boolean;
}

function firstDivergence(
  { segment, before, after, newFrom, limit, masked }: Search,
  start: number,
): BlockDivergence | undefined {
  for (let index = start; index < limit; index++) {
    const [a, b] = [before.hashed[index], after.hashed[index]];
    if (a?.kind === 'left-out' || b?.kind === 'left-out') return undefined;
    if (a?.key === b?.key) continue;

    const [blockA, blockB] = [before.blocks[index], after.blocks[index]];
    const value = blockA && blockB && divergenceOfBlocks(blockA, blockB, masked);
    // The hashes can differ in nothing but a masked value.
    if (blockA && blockB && !value) continue;

    // If the sides never agree again, all blocks from here up to the new ones have been replaced.
    const gap = gapAt(before.hashed, after.hashed, index) ?? {
      removed: before.hashed.length - index,
      added: Math.max(blockB ? 1 : 0, newFrom - index),
    };
    const kind = kindOf(segment, before, after, index, gap);
    if (kind !== 'edited') return { segment, before, after, index, kind, gap };
    // An edit has a block on each side, and they differ.
    const edit = value as ValueDivergence;
    return { segment, before, after, index, kind, gap, value: edit, text: textDivergenceOf(edit) };
  }
  return undefined;
}

function kindOf(
  segment: Segment,
  before: Side,
  after: Side,
  index: number,
  gap: BlockDivergence['gap'],
): BlockDivergence['kind'] {
  if (gap.added === 0 || gap.removed === 0) return gap.added === 0 ? 'removed' : 'added';
  if (segment !== 'tools') return 'edited';
  // Tools are told apart by their names.
  const [namesBefore, namesAfter] = [before, after].map((side) => side.blocks.map(toolNameOf)) as [string[], string[]];
  const isKept = namesAfter.includes(namesBefore[index] ?? '');
  const wasThere = namesBefore.includes(namesAfter[index] ?? '');
  if (isKept === wasThere) return 'edited';
  return isKept ? 'added' : 'removed';
}
