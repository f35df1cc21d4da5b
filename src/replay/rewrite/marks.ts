import type { Api } from '../../apis/api';
import { ttlOf } from '../../apis/canonical';
import { type Segment, SEGMENTS, type Ttl } from '../../apis/terms';
import { markerIn } from '../../apis/writing';
import { type CacheRules, markerFor } from '../../providers/cache-rules';
import { isObject, type Json, type JsonObject } from '../../util/json';
import { withPath } from './paths';
import { fieldOf, type Piece } from './piece';

export type Pieces = Record<Segment, Piece[]>;

/** A marker whose lifetime the log hides is taken to have the right one. */
export const isMarkerFor = (marker: Json | undefined, mark: Ttl | undefined): boolean =>
  marker ? mark !== undefined && (ttlOf(marker) ?? mark) === mark : mark === undefined;

/** Whether the host accepts a breakpoint at the end of this piece. */
export function takesMark({ source, raw, text, kind }: Piece, segment: Segment, api: Api, rules: CacheRules): boolean {
  const { standsOn } = rules.marker ?? {};
  if (!standsOn || text?.trim() === '') return false;
  if (segment === 'tools') return standsOn.tools;
  if ((kind === 'tool-call' && !standsOn.toolCalls) || (source?.role === 'assistant' && !standsOn.replies))
    return false;
  // A name or an id is a block too, but no part of the content.
  if (source && !['', api.writing.contentField].includes(fieldOf(source))) return false;
  return !isObject(raw) || api.writing.marked(raw, {}) !== undefined;
}

/** Moves each mark that the host would refuse back to the nearest block that takes one. A logged marker may stay. */
export function withAcceptedMarks(pieces: Pieces, api: Api, rules: CacheRules): Pieces {
  const placed = { tools: [...pieces.tools], system: [...pieces.system], messages: [...pieces.messages] };
  let moved: Ttl | undefined;
  for (const segment of SEGMENTS.toReversed()) {
    const list = placed[segment];
    for (let index = list.length - 1; index >= 0; index--) {
      const piece = list[index] as Piece;
      const mark = piece.mark ?? moved;
      if (mark === undefined) continue;
      const isAccepted = takesMark(piece, segment, api, rules) || (piece.mark && hasLoggedMarker(piece, segment, api));
      list[index] = { ...piece, mark: isAccepted ? mark : undefined };
      moved = isAccepted ? undefined : mark;
    }
  }
  return placed;
}

function hasLoggedMarker({ source, raw }: Piece, segment: Segment, api: Api): boolean {
  if (markerIn(raw, api.spelling)) return true;
  if (!source) return false;
  const blocks = api.blocksOf(source.rawItem, segment);
  const isOnThisBlock = ({ index }: { index: number }): boolean => source.itemPath + blocks[index]?.at === source.path;
  return api.outerBreakpointsOf(source.rawItem).some(isOnThisBlock);
}

/** A marker at the top of a body stands for one on the last block. It stays only if that block is still marked. */
export function withTopMarker(body: JsonObject, pieces: Pieces, api: Api, rules: CacheRules): [JsonObject, Pieces] {
  const field = [...api.spelling.breakpointFields].find((name) => body[name]);
  if (!field || !rules.marker) return [body, pieces];
  const last = pieces.messages.at(-1);
  if (!last?.mark) return [withPath(body, field, undefined), pieces];

  const isKept = isMarkerFor(body[field], last.mark);
  if (!isKept && field !== rules.marker.field) return [withPath(body, field, undefined), pieces];
  const hasOwnToo = isKept && markerIn(last.raw, api.spelling);
  const messages = hasOwnToo ? pieces.messages : pieces.messages.with(-1, { ...last, mark: undefined });
  return [isKept ? body : withPath(body, field, markerFor(rules, last.mark)), { ...pieces, messages }];
}
