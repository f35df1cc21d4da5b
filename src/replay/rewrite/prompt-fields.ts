import type { Section } from '../../apis/api';
import { itemsOf } from '../../apis/sections';
import { type Segment, SEGMENTS } from '../../apis/terms';
import { textIn } from '../../apis/writing';
import { blocksOf } from '../../prompt/block-list';
import { digDotted, isSameJson, type Json, type JsonObject } from '../../util/json';
import type { WholeRequest } from '../draft';
import { groupsOf } from './groups';
import { ItemWriter } from './item-writer';
import { refilled, type Written } from './lists';
import type { Pieces } from './marks';
import { withPath } from './paths';
import { indexIn, type Piece, withBlankLine } from './piece';

/** The body with these pieces as its prompt. */
export function withPrompt(logged: JsonObject, pieces: Pieces, request: WholeRequest): JsonObject {
  const { api } = request.exchange;
  const sections = api.sections(logged);
  let body = logged;

  const textField = sections.system.find(({ isTextField }) => isTextField);
  const texts = pieces.system.filter((piece) => piece.isInTextField).map(({ text, raw }) => text ?? textIn(raw) ?? '');
  if (textField && (texts.length > 0 || textField.items.length > 0))
    body = withPath(body, textField.field, texts.length > 0 ? texts.reduce(withBlankLine) : undefined);

  // Some APIs keep the system prompt and the messages in one field.
  const lists = new Map<string, { segment: Segment; items: Json[] }>();
  for (const segment of SEGMENTS) {
    const section = sections[segment].findLast(
      ({ isTextField, field }) => !isTextField && field !== api.writing.storedField,
    );
    const { field } = (section ?? sections.messages[0]) as Section;
    const items = itemsFor(
      pieces[segment].filter((piece) => !piece.isInTextField),
      segment,
      section,
      request,
    );
    lists.set(field, { segment, items: [...(lists.get(field)?.items ?? []), ...items] });
  }
  for (const [field, { segment, items }] of lists) body = withItems(body, field, items, segment, request);

  // A request with no tools may not say how to choose among them.
  if (itemsOf(sections.tools).length > 0 && itemsOf(api.sections(body).tools).length === 0)
    for (const [path, setting] of Object.entries(api.settings))
      if (setting === 'toolChoice' || setting === 'parallelCalls') body = withPath(body, path, undefined);
  return body;
}

/** Text that leaves a field of plain text has no item to stand in, like added text. */
function outOfTextField(piece: Piece): Piece {
  const { source, raw, text = textIn(raw) } = piece;
  return source?.isInTextField ? { ...piece, source: undefined, raw: undefined, text } : piece;
}

function itemsFor(
  pieces: readonly Piece[],
  segment: Segment,
  section: Section | undefined,
  request: WholeRequest,
): Json[] {
  const { exchange, rules, outline } = request;
  const { api } = exchange;
  const writer = new ItemWriter(segment, api, rules);
  // Text from the field of plain text does not join a logged message, whose role may be another.
  const firstLogged = pieces.findIndex(({ source }) => source && !source.isInTextField);
  const leading = pieces.slice(0, firstLogged < 0 ? undefined : firstLogged);
  const runs = leading.some(({ source }) => source) ? [leading, pieces.slice(leading.length)] : [pieces];
  const groups = runs.flatMap((run) => groupsOf(run.map(outOfTextField), segment, api));
  const written = groups.map((group): Written => {
    const sources = group.flatMap(({ source }) => source ?? []);
    const own = sources.find((source) => source.request === request);
    const index = own && (indexIn(own.itemPath) ?? 0) - (section?.firstIndex ?? 0);
    return { values: writer.itemsOf(group, own ?? sources[0]), index };
  });

  const logged = section?.items ?? [];
  // A tool that this request only defers may be among those that it takes from another.
  const ownNames = new Set(segment === 'tools' ? blocksOf(outline.tools).map(({ toolName }) => toolName) : []);
  const takenNames = new Set(
    segment === 'tools'
      ? pieces.map(({ raw }) => api.toolNameOf(raw ?? null)).filter((name) => !ownNames.has(name))
      : [],
  );
  const roleAt = (index: number): 'block' | 'kept' | 'dropped' => {
    const item = logged[index] as Json;
    if (api.blocksOf(item, segment).length > 0) return 'block';
    return writer.isMarkerElement(item) || takenNames.has(api.toolNameOf(item)) ? 'dropped' : 'kept';
  };
  return refilled(logged, roleAt, written, segment === 'messages');
}

/** A field that held one item without a list does so again, if it can. */
function withItems(
  body: JsonObject,
  field: string,
  items: Json[],
  segment: Segment,
  request: WholeRequest,
): JsonObject {
  const { writing } = request.exchange.api;
  const old = digDotted(body, field);
  if (Array.isArray(old) ? isSameJson(old, items) : !old && items.length === 0) return body;
  if (items.length === 0) return withPath(body, field, segment === 'messages' ? [] : undefined);
  if (Array.isArray(old)) return withPath(body, field, items);

  const [only] = items;
  const isOneItem = segment === 'system' && writing.hasOneSystemItem;
  const isLikeOld = old && typeof only === typeof old;
  if (items.length === 1 && (isOneItem || isLikeOld)) return withPath(body, field, only);
  const inList = (item: Json): Json => {
    if (typeof item !== 'string') return item;
    if (segment === 'system') return writing.textPart(item);
    return { role: 'user', [writing.contentField]: writing.takesStrings ? item : [writing.textPart(item)] };
  };
  return withPath(body, field, items.map(inList));
}
