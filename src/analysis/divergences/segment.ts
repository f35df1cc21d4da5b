import type { Segment } from '../../apis/api';
import { isMedia, mediaDigest } from '../../apis/media';
import { dig } from '../../log/json';
import { blocksOf, commonLength } from '../../prompt/block-list';
import { canonicalOf, loggedPath, type Prompt, type PromptBlock, toolNameOf } from '../../prompt/prompt';
import type { Outline } from '../../providers/outlined-request';
import { isSecretPath, withoutSecrets } from '../../secrets/secrets';
import { causeOf } from '../causes/cause-rules';
import { nextDivergence } from '../causes/next-divergence';
import { gapAt } from '../compare/alignment';
import type { BlockDivergence, Side } from '../compare/block-divergence';
import { COVERED, type Excerpt, textExcerpt, valueExcerpt } from '../compare/excerpt';
import { codePointsBefore, textDivergenceOf } from '../compare/text-divergence';
import { divergenceOfBlocks, type ValueDivergence } from '../compare/value-divergence';
import { AT_KEY, type Divergence, type Position } from '../model';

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

export function segmentDivergence(
  segment: Segment,
  old: Compared,
  fresh: Compared,
  scope: Scope,
): Divergence | undefined {
  const change = firstDivergence(segment, old, fresh, scope);
  if (!change) return undefined;
  const particulars = causeOf(change);
  const whole = particulars.change !== 'edited';
  const next = nextDivergence(change, particulars.cause, scope.redacted);
  return {
    segment,
    ...particulars,
    ...(whole ? placeOfBlock(change, particulars.change) : placeOfEdit(change)),
    blocksBefore: scope.start + change.index,
    blocksBeforeNext: next !== undefined && scope.start + next < scope.end ? scope.start + next : undefined,
  };
}

function firstDivergence(
  segment: Segment,
  old: Compared,
  fresh: Compared,
  { start, end, redacted }: Scope,
): BlockDivergence | undefined {
  const [oldList, freshList] = [old.outline[segment], fresh.outline[segment]];
  // A block added at a segment's end is a change only if something after it was cached.
  const limit = Math.min(end - start, Math.max(oldList.length, freshList.length));
  let index = commonLength(oldList, freshList);
  if (index >= limit) return undefined;

  const [oldBlocks, freshBlocks] = [blocksOf(oldList), blocksOf(freshList)];
  for (; index < limit; index++) {
    const [a, b] = [oldBlocks[index], freshBlocks[index]];
    if (a?.kind === 'left-out' || b?.kind === 'left-out') return undefined;
    if (a?.key === b?.key) continue;

    const before: Side = { hashed: oldBlocks, blocks: old.prompt().blocks(segment) };
    const after: Side = { hashed: freshBlocks, blocks: fresh.prompt().blocks(segment) };
    const [blockA, blockB] = [before.blocks[index], after.blocks[index]];
    const difference = blockA && blockB && divergenceOfBlocks(blockA, blockB, redacted);
    if (blockA && blockB && !difference) continue;

    // With no way back into step, all that precedes the newest exchange has been replaced.
    const newest =
      segment === 'messages' ? (fresh.outline.blocksBeforeReply ?? freshBlocks.length) : freshBlocks.length;
    const gap = gapAt(oldBlocks, freshBlocks, index) ?? {
      removed: oldBlocks.length - index,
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

type Place = Excerpt & Pick<Divergence, 'path' | 'item' | 'offset' | 'positions'>;

/** Gemini has all its tools in one item, so a tool goes by its block. */
function itemOf(segment: Segment, block: PromptBlock): string {
  return segment === 'tools' ? block.path : block.itemPath;
}

function placeOfBlock({ segment, before, after, index, gap }: BlockDivergence, change: Divergence['change']): Place {
  const [old, fresh] = [before.blocks[index], after.blocks[index]];
  const { blocks } = change === 'removed' ? before : after;
  const block = blocks[index] as PromptBlock;
  const past = blocks[index + (change === 'removed' ? gap.removed : gap.added)];
  const isWholeItem = blocks[index - 1]?.item !== block.item && past?.item !== block.item;
  const shown = (side: PromptBlock | undefined): PromptBlock['raw'] | undefined =>
    side && (segment === 'tools' ? toolNameOf(side) : canonicalOf(side));
  const position = { segment, block: index, inner: [], index: 0 };
  return {
    path: isWholeItem ? block.itemPath : block.path,
    item: itemOf(segment, block),
    offset: undefined,
    ...valueExcerpt(
      change === 'added' ? undefined : shown(old),
      change === 'removed' && gap.added === 0 ? undefined : shown(fresh),
    ),
    positions: { before: position, after: position },
  };
}

function placeOfEdit({ segment, after, index, value, text }: BlockDivergence): Place {
  const block = after.blocks[index] as PromptBlock;
  const { inner, keys, before: old, after: fresh } = value as ValueDivergence;
  const field = inner.at(-1);
  const media = text && isMedia(dig(canonicalOf(block), ...inner.slice(0, -1)), field, fresh);
  const position = (side: 0 | 1): Position => ({
    segment,
    block: index,
    inner: keys ? [...inner, keys[side]] : inner,
    index: text
      ? media
        ? 'sha256:'.length
        : text.indexes[side]
      : keys || old === undefined || fresh === undefined
        ? AT_KEY
        : 0,
  });

  let excerpt = keys ? valueExcerpt(...keys) : text ? textExcerpt(text) : valueExcerpt(old, fresh);
  if (media) excerpt = valueExcerpt(mediaDigest(text.before), mediaDigest(text.after));
  if (!keys && isSecretPath(inner)) excerpt = valueExcerpt(COVERED, COVERED);
  return {
    path: withoutSecrets(loggedPath(block, inner)),
    item: itemOf(segment, block),
    offset: text && codePointsBefore(text.after, text.indexes[1]),
    ...excerpt,
    positions: { before: position(0), after: position(1) },
  };
}
