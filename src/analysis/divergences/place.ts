import { isMedia, mediaDigest } from '../../apis/media';
import type { Segment } from '../../apis/terms';
import { dig } from '../../log/json';
import { shorten } from '../../log/text';
import { canonicalOf, loggedPath, type PromptBlock, toolNameOf } from '../../prompt/prompt';
import { isSecretAt, isSecretPath, sliceWithoutSecrets, withoutSecrets } from '../../secrets/secrets';
import type { BlockDivergence } from '../compare/block-divergence';
import { COVERED, type Excerpt, textExcerpt, valueExcerpt } from '../compare/excerpt';
import { codePointsBefore, type TextDivergence } from '../compare/text-divergence';
import type { ValueDivergence } from '../compare/value-divergence';
import { AT_KEY, type Divergence, type Position } from '../model';

type Place = Excerpt & Pick<Divergence, 'path' | 'item' | 'offset' | 'positions' | 'isMasked' | 'context'>;

/** In UTF-16 units. It reaches past a long date to the words before it. */
const CONTEXT = 120;

function contextOf({ after, indexes: [, index] }: TextDivergence): string {
  const text = sliceWithoutSecrets(after, Math.max(0, index - CONTEXT), index);
  return shorten(index > CONTEXT ? text.replace(/^\w+/, '') : text, CONTEXT);
}

/** Gemini has all its tools in one item, so a tool goes by its block. */
function itemOf(segment: Segment, block: PromptBlock): string {
  return segment === 'tools' ? block.path : block.itemPath;
}

export function placeOfBlock(
  { segment, before, after, index, gap }: BlockDivergence,
  change: Divergence['change'],
): Place {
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

export function placeOfEdit({ segment, after, index, value, text }: BlockDivergence): Place {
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
  const isSecretField = !keys && isSecretPath(inner);
  if (isSecretField) excerpt = valueExcerpt(COVERED, COVERED);
  return {
    isMasked:
      isSecretField ||
      (text && !media && (isSecretAt(text.before, text.indexes[0]) || isSecretAt(text.after, text.indexes[1]))),
    path: withoutSecrets(loggedPath(block, inner)),
    item: itemOf(segment, block),
    offset: text && codePointsBefore(text.after, text.indexes[1]),
    ...excerpt,
    context: text && !media && !isSecretField ? contextOf(text) : undefined,
    positions: { before: position(0), after: position(1) },
  };
}
