import type { Api } from '../../apis/api';
import type { Segment } from '../../apis/terms';
import { textIn } from '../../apis/writing';
import { pushAll } from '../../util/maps';
import { fieldOf, type Piece, type Source } from './piece';

/** Sorts a segment's pieces into its items: each group becomes one tool, system block or message. */
export function groupsOf(pieces: readonly Piece[], segment: Segment, api: Api): Piece[][] {
  const groups: Piece[][] = [];
  const takesText = (source: Source): boolean =>
    segment !== 'messages' || (source.role === 'user' && (fieldOf(source) !== '' || textIn(source.raw) !== undefined));
  let last: Source | undefined;
  // Added pieces that the item before them does not take.
  let waiting: Piece[] = [];

  for (const piece of segment === 'messages' ? withResultsFirst(pieces) : pieces) {
    const { source } = piece;
    if (!source) {
      (last && takesText(last) ? (groups.at(-1) as Piece[]) : waiting).push(piece);
      continue;
    }
    const goesOn = waiting.length === 0 && last && isSameItem(last, source, segment, api);
    if (!goesOn) groups.push(waiting);
    if (waiting.length > 0 && !takesText(source)) groups.push([]);
    groups.at(-1)?.push(piece);
    [last, waiting] = [source, []];
  }
  return waiting.length > 0 ? [...groups, waiting] : groups;
}

/** Nothing may stand between a call and its results, so added text waits until they are over. */
function withResultsFirst(pieces: readonly Piece[]): Piece[] {
  const sorted: Piece[] = [];
  const added: Piece[] = [];
  for (const piece of pieces) {
    if (piece.source && piece.kind !== 'tool-result') pushAll(sorted, added.splice(0));
    (piece.source ? sorted : added).push(piece);
  }
  return [...sorted, ...added];
}

/** A message can be made of blocks from its copies in several requests, as when one old result is put back. */
function isSameItem(before: Source, after: Source, segment: Segment, api: Api): boolean {
  if (segment === 'system' && api.writing.hasOneSystemItem) return true;
  if (before.request === after.request) return before.item === after.item;
  if (before.role !== after.role || fieldOf(before) === '' || fieldOf(after) === '') return false;
  if (segment === 'tools') return true;
  const pathsIn = ({ rawItem, itemPath }: Source): string[] =>
    api.blocksOf(rawItem, segment).map(({ at }) => itemPath + at);
  if (pathsIn(after)[0] !== after.path) return true;
  return pathsIn(before).at(-1) !== before.path && fieldOf(after) === api.writing.contentField;
}
