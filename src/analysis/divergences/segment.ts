import type { Segment } from '../../apis/terms';
import { blocksOf, commonLength } from '../../prompt/block-list';
import { type Prompt, toolNameOf } from '../../prompt/prompt';
import type { Outline } from '../../providers/outlined-request';
import { causeOf } from '../causes/cause-rules';
import { subjectOf } from '../causes/subject';
import { gapAt } from '../compare/alignment';
import type { BlockDivergence, Side } from '../compare/block-divergence';
import { textDivergenceOf } from '../compare/text-divergence';
import { divergenceOfBlocks, firstDifferentIndexes } from '../compare/value-divergence';
import type { Cause, Divergence } from '../model';
import { placeOfBlock, placeOfEdit } from './place';

export interface Compared {
  outline: Outline;
  /** Reads the text from disk, so it is called only where the hashes differ. */
  prompt: () => Prompt;
}

export interface Scope {
  /** The predecessor's blocks in earlier segments. */
  start: number;
  /** Its blocks to compare, through all segments. */
  end: number;
  redacted: boolean;
}

/** The fix for one of these cures the later changes of its own kind, and no others. */
const CURES_ITS_KIND: readonly Cause[] = ['key-order', 'whitespace', 'compaction', 'history-edited'];
/** A change that is made to every block would otherwise be looked at in every block. */
const MAX_CURED = 64;

/** The first divergence in a segment, with the next one that its fix would leave. */
export function segmentDivergence(
  segment: Segment,
  old: Compared,
  fresh: Compared,
  scope: Scope,
): Divergence | undefined {
  const [oldList, freshList] = [old.outline[segment], fresh.outline[segment]];
  // A block added at a segment's end is a change only if something after it was cached.
  const limit = Math.min(scope.end - scope.start, Math.max(oldList.length, freshList.length));
  const common = commonLength(oldList, freshList);
  if (common >= limit) return undefined;

  const sides = { before: sideOf(old, segment), after: sideOf(fresh, segment) };
  const newest = (segment === 'messages' ? fresh.outline.blocksBeforeReply : undefined) ?? freshList.length;
  const from = (index: number): BlockDivergence | undefined =>
    firstDivergence({ segment, ...sides, newest, limit, redacted: scope.redacted }, index);
  const first = from(common);
  if (!first) return undefined;
  const described = describe(first, scope);
  return { ...described, further: furtherDivergence(first, described.cause, from, scope) };
}

/** The text is read from disk only when a block of it is asked for. */
function sideOf({ outline, prompt }: Compared, segment: Segment): Side {
  return {
    hashed: blocksOf(outline[segment]),
    get blocks() {
      return prompt().blocks(segment);
    },
  };
}

function describe(divergence: BlockDivergence, scope: Scope): Divergence {
  const particulars = causeOf(divergence);
  return {
    segment: divergence.segment,
    ...particulars,
    ...(particulars.change === 'edited' ? placeOfEdit(divergence) : placeOfBlock(divergence, particulars.change)),
    blocksBefore: scope.start + divergence.index,
    subject: subjectOf(divergence, particulars),
  };
}

/** The fix for any other cause (keep the tools, the system prompt or the history as it was) covers the whole segment. */
function furtherDivergence(
  first: BlockDivergence,
  cause: Cause,
  from: (index: number) => BlockDivergence | undefined,
  scope: Scope,
): Divergence | undefined {
  if (cause === 'volatile-value') {
    const next = onLaterLine(first, scope.redacted) ?? from(first.index + 1);
    return next && describe(next, scope);
  }
  let last = first;
  for (let cured = 0; CURES_ITS_KIND.includes(cause) && staysInStep(last) && cured < MAX_CURED; cured++) {
    const next = from(last.index + 1);
    if (next && causeOf(next).cause !== cause) return describe(next, scope);
    if (!next) break;
    last = next;
  }
  return undefined;
}

function staysInStep({ segment, kind, gap }: BlockDivergence): boolean {
  return kind === 'edited' && (segment !== 'messages' || gap.added === gap.removed);
}

function onLaterLine(first: BlockDivergence, redacted: boolean): BlockDivergence | undefined {
  const { text, value } = first;
  const lineEnds =
    text && ([text.before.indexOf('\n', text.indexes[0]), text.after.indexOf('\n', text.indexes[1])] as const);
  if (!text || !value || !lineEnds || lineEnds.includes(-1)) return undefined;
  const indexes = firstDifferentIndexes(text.before, text.after, redacted, lineEnds);
  return indexes && { ...first, value: { ...value, indexes }, text: textDivergenceOf({ ...value, indexes }) };
}

interface Search extends Pick<BlockDivergence, 'segment' | 'before' | 'after'> {
  /** Where the newest exchange starts in the later prompt. */
  newest: number;
  limit: number;
  redacted: boolean;
}

function firstDivergence(
  { segment, before, after, newest, limit, redacted }: Search,
  start: number,
): BlockDivergence | undefined {
  for (let index = start; index < limit; index++) {
    const [a, b] = [before.hashed[index], after.hashed[index]];
    if (a?.kind === 'left-out' || b?.kind === 'left-out') return undefined;
    if (a?.key === b?.key) continue;

    const [blockA, blockB] = [before.blocks[index], after.blocks[index]];
    const difference = blockA && blockB && divergenceOfBlocks(blockA, blockB, redacted);
    if (blockA && blockB && !difference) continue;

    // With no way back into step, all that precedes the newest exchange has been replaced.
    const gap = gapAt(before.hashed, after.hashed, index) ?? {
      removed: before.hashed.length - index,
      added: Math.max(blockB ? 1 : 0, newest - index),
    };
    const kind = kindOf(segment, before, after, index, gap);
    const edit = kind === 'edited' ? difference : undefined;
    return { segment, before, after, index, kind, gap, value: edit, text: edit && textDivergenceOf(edit) };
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
  const [old, fresh] = [before, after].map((side) => side.blocks.map(toolNameOf)) as [string[], string[]];
  const [oldStays, freshWasThere] = [fresh.includes(old[index] ?? ''), old.includes(fresh[index] ?? '')];
  if (oldStays === freshWasThere) return 'edited';
  return oldStays ? 'added' : 'removed';
}
