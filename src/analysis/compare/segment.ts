import { isSecretPath, withoutSecrets } from '../../secrets/secrets';
import { dig } from '../../log/json';
import { blocksOf, commonLength } from '../../prompt/block-list';
import { canonical } from '../../prompt/canonical';
import type { Segment } from '../../prompt/dialect';
import { isMedia, mediaDigest } from '../../prompt/media';
import type { Outline } from '../../prompt/outline';
import { loggedPath, type Part, type Prompt, toolNameOf } from '../../prompt/prompt';
import { causeOf } from '../causes/change-rules';
import { AT_KEY, type Divergence, type Position } from '../model';
import { gapAt } from './alignment';
import type { Change, Side } from './change';
import { type Difference, differenceOf } from './difference';
import { COVERED, type Excerpt, textExcerpt, valueExcerpt } from './excerpt';
import { nextChange } from './next-change';
import { codePointsBefore, textChangeOf } from './text-change';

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
  const change = firstChange(segment, old, fresh, scope);
  if (!change) return undefined;
  const particulars = causeOf(change);
  const whole = particulars.change !== 'edited';
  const next = nextChange(change, particulars.cause, scope.redacted);
  return {
    segment,
    ...particulars,
    ...(whole ? placeOfBlock(change, particulars.change) : placeOfEdit(change)),
    blocksBefore: scope.start + change.index,
    blocksBeforeNext: next !== undefined && scope.start + next < scope.end ? scope.start + next : undefined,
  };
}

function firstChange(
  segment: Segment,
  old: Compared,
  fresh: Compared,
  { start, end, redacted }: Scope,
): Change | undefined {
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

    const before: Side = { blocks: oldBlocks, parts: old.prompt().parts(segment) };
    const after: Side = { blocks: freshBlocks, parts: fresh.prompt().parts(segment) };
    const [partA, partB] = [before.parts[index], after.parts[index]];
    const difference = partA && partB && differenceOf(partA, partB, redacted);
    if (partA && partB && !difference) continue;

    // With no way back into step, all that precedes the newest exchange has been replaced.
    const newest = segment === 'messages' ? (fresh.outline.stem ?? freshBlocks.length) : freshBlocks.length;
    const gap = gapAt(oldBlocks, freshBlocks, index) ?? {
      removed: oldBlocks.length - index,
      added: Math.max(partB ? 1 : 0, newest - index),
    };
    const kind = kindOf(segment, before, after, index, gap);
    const edit = kind === 'edited' ? difference : undefined;
    return { segment, before, after, index, kind, gap, difference: edit, text: edit && textChangeOf(edit) };
  }
  return undefined;
}

function kindOf(segment: Segment, before: Side, after: Side, index: number, gap: Change['gap']): Change['kind'] {
  if (gap.added === 0 || gap.removed === 0) return gap.added === 0 ? 'removed' : 'added';
  if (segment !== 'tools') return 'edited';
  const [old, fresh] = [before, after].map((side) => side.parts.map(toolNameOf)) as [string[], string[]];
  const [oldStays, freshWasThere] = [fresh.includes(old[index] ?? ''), old.includes(fresh[index] ?? '')];
  if (oldStays === freshWasThere) return 'edited';
  return oldStays ? 'added' : 'removed';
}

type Place = Excerpt & Pick<Divergence, 'path' | 'offset' | 'positions'>;

function placeOfBlock({ segment, before, after, index, gap }: Change, change: Divergence['change']): Place {
  const [old, fresh] = [before.parts[index], after.parts[index]];
  const { parts } = change === 'removed' ? before : after;
  const part = parts[index] as Part;
  const past = parts[index + (change === 'removed' ? gap.removed : gap.added)];
  const isWholeItem = parts[index - 1]?.item !== part.item && past?.item !== part.item;
  const shown = (side: Part | undefined): Part['raw'] | undefined =>
    side && (segment === 'tools' ? toolNameOf(side) : canonical(side.raw));
  const position = { segment, block: index, inner: [], index: 0 };
  return {
    path: isWholeItem ? part.itemPath : part.path,
    offset: undefined,
    ...valueExcerpt(
      change === 'added' ? undefined : shown(old),
      change === 'removed' && gap.added === 0 ? undefined : shown(fresh),
    ),
    positions: { before: position, after: position },
  };
}

function placeOfEdit({ segment, after, index, difference, text }: Change): Place {
  const part = after.parts[index] as Part;
  const { inner, keys, before: old, after: fresh } = difference as Difference;
  const field = inner.at(-1);
  const media = text && isMedia(dig(canonical(part.raw), ...inner.slice(0, -1)), field, fresh);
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
    path: withoutSecrets(loggedPath(part, inner)),
    offset: text && codePointsBefore(text.after, text.indexes[1]),
    ...excerpt,
    positions: { before: position(0), after: position(1) },
  };
}
