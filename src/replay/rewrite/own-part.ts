import type { Request } from '../../analysis/model';
import type { Api } from '../../apis/api';
import { itemsOf } from '../../apis/sections';
import { blockAt, blocksOf } from '../../prompt/block-list';
import { HISTORY_FIELD } from '../../prompt/prompt';
import type { JsonObject } from '../../util/json';
import type { WholeRequest } from '../draft';
import type { Pieces } from './marks';
import { type Piece, sectionFieldOf } from './piece';

/** The body names a stored prompt, and goes on doing so whatever the draft says of it. */
export function withoutStoredPrompt(system: readonly Piece[], { writing }: Api): Piece[] {
  return system.filter(({ source }) => !source || sectionFieldOf(source) !== writing.storedField);
}

/** Leaves out the start that the server holds from earlier requests. */
export function ownPartOf(pieces: Pieces, request: WholeRequest, body: JsonObject): Pieces {
  const { api } = request.exchange;
  if (!request.outline.held) return pieces;

  const isOwn = ({ source }: Piece): boolean => source?.request === request && sectionFieldOf(source) !== HISTORY_FIELD;
  const firstOwn = pieces.messages.findIndex(isOwn);
  const before = firstOwn < 0 ? pieces.messages : pieces.messages.slice(0, firstOwn);
  const messages = pieces.messages.slice(before.findLastIndex(({ source }) => source) + 1);

  const sections = api.sections(body);
  if (api.history?.linkOf(body)?.holdsHead) {
    const ifSent = (segment: 'tools' | 'system'): Piece[] =>
      itemsOf(sections[segment]).length > 0 ? pieces[segment] : [];
    return { tools: ifSent('tools'), system: ifSent('system'), messages };
  }
  // A system prompt among the messages is held with them, and the first request of the chain has sent it.
  const isNew = hasNewTextField(request);
  return {
    ...pieces,
    system: pieces.system.filter((piece) => piece.isInTextField || (isNew && piece.source?.isInTextField)),
    messages,
  };
}

/** Whether its system prompt starts with a text that the first request of its chain lacks. */
function hasNewTextField(request: WholeRequest): boolean {
  let first: Request = request;
  while (first.outline?.held && first.previous) first = first.previous;
  const sent = new Set(first.outline ? blocksOf(first.outline.system).map(({ key }) => key) : []);
  return first === request || !sent.has(blockAt(request.outline.system, 0)?.key ?? 0);
}
