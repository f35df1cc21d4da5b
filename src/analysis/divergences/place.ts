import { isMedia, mediaDigest } from '../../apis/media';
import type { Segment } from '../../apis/terms';
import { dig } from '../../util/json';
import { shorten } from '../../util/text';
import { canonicalOf, loggedPath, type PromptBlock, toolNameOf } from '../../prompt/prompt';
import { isSecretAt, isSecretPath, sliceWithoutSecrets } from '../../secrets/secrets';
import type { BlockDivergence, BlockEdit } from '../differences/block-divergence';
import { MASK_DOTS, type Excerpt, textExcerpt, valueExcerpt } from '../differences/excerpt';
import { codePointsBefore, type TextDivergence } from '../differences/text-divergence';
import { AT_KEY, type Divergence, type Position } from '../model';

/** Where a divergence is, and the text to show for it. */
type Place = Excerpt & Pick<Divergence, 'path' | 'item' | 'offset' | 'positions' | 'isMasked' | 'context'>;

/** The length of a divergence's `context`, in UTF-16 units: enough for a long date and the words before it. */
const CONTEXT = 120;

function contextOf({ after, indexes: [, index] }: TextDivergence): string {
  const text = sliceWithoutSecrets(after, Math.max(0, index - CONTEXT), index);
  return shorten(index > CONTEXT ? text.replace(/^\w+/, '') : text, CONTEXT);
}

/** Gemini has all its tools in one item, so a tool is named by the path of its block. */
function itemOf(segment: Segment, block: PromptBlock): string {
  return segment === 'tools' ? block.path : block.itemPath;
}

/** For blocks that were added, removed or reordered. */
export function placeOfBlock(
  { segment, before, after, index, gap }: BlockDivergence,
  change: Divergence['change'],
): Place {
  const [earlier, later] = [before.blocks[index], after.blocks[index]];
  const { blocks } = change === 'removed' ? before : after;
  const block = blocks[index] as PromptBlock;
  const blockAfterGap = blocks[index + (change === 'removed' ? gap.removed : gap.added)];
  const isWholeItem = blocks[index - 1]?.item !== block.item && blockAfterGap?.item !== block.item;
  const shown = (side: PromptBlock | undefined): PromptBlock['raw'] | undefined =>
    side && (segment === 'tools' ? toolNameOf(side) : canonicalOf(side));
  const position = { segment, block: index, inner: [], index: 0 };
  return {
    path: isWholeItem ? block.itemPath : block.path,
    item: itemOf(segment, block),
    offset: undefined,
    ...valueExcerpt(
      change === 'added' ? undefined : shown(earlier),
      change === 'removed' && gap.added === 0 ? undefined : shown(later),
    ),
    positions: { before: position, after: position },
  };
}

export function placeOfEdit(edit: BlockEdit): Place {
  const { segment, after, index, value, text } = edit;
  const block = after.blocks[index] as PromptBlock;
  const { inner } = value;
  const isInMedia =
    text !== undefined && isMedia(dig(canonicalOf(block), ...inner.slice(0, -1)), inner.at(-1), value.after);
  const isSecretField = value.kind !== 'key-order' && isSecretPath(inner);
  const prose = isInMedia || isSecretField ? undefined : text;
  return {
    isMasked:
      isSecretField ||
      (prose && (isSecretAt(prose.before, prose.indexes[0]) || isSecretAt(prose.after, prose.indexes[1]))),
    path: loggedPath(block, inner),
    item: itemOf(segment, block),
    offset: text && codePointsBefore(text.after, text.indexes[1]),
    ...(isSecretField ? valueExcerpt(MASK_DOTS, MASK_DOTS) : excerptOf(edit, isInMedia)),
    context: prose && contextOf(prose),
    positions: { before: positionOf(edit, 0, isInMedia), after: positionOf(edit, 1, isInMedia) },
  };
}

function excerptOf({ value, text }: BlockEdit, isInMedia: boolean): Excerpt {
  if (value.kind === 'key-order') return valueExcerpt(...value.keys);
  if (!text) return valueExcerpt(value.before, value.after);
  return isInMedia ? valueExcerpt(mediaDigest(text.before), mediaDigest(text.after)) : textExcerpt(text);
}

/** `side` is 0 for the predecessor's prompt, and 1 for the request's. */
function positionOf({ segment, index: block, value }: BlockEdit, side: 0 | 1, isInMedia: boolean): Position {
  const { inner } = value;
  switch (value.kind) {
    case 'key-order':
      return { segment, block, inner: [...inner, value.keys[side]], index: AT_KEY };
    case 'strings':
      // An image is shown as its digest, so the position is the start of that.
      return { segment, block, inner, index: isInMedia ? 'sha256:'.length : value.indexes[side] };
    case 'values':
      return { segment, block, inner, index: value.before === undefined || value.after === undefined ? AT_KEY : 0 };
  }
}
