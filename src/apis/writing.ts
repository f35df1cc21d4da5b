import { asString, dig, isObject, type Json, type JsonObject } from '../util/json';
import type { Spelling } from './canonical';

/** How an API spells what a change puts into a body. A part is a block as it stands in a body. */
export interface Writing {
  /** The field of a message that holds its parts. */
  readonly contentField: string;
  /** That field also takes a string, in place of one part of text. */
  readonly takesStrings: boolean;
  textPart(text: string): JsonObject;
  /** The items of a system prompt with this content. */
  systemItems(content: Json[] | string): Json[];
  /** The system prompt's field takes one item, and no list. */
  readonly hasOneSystemItem?: boolean;
  /** A field that only names text which the server keeps, so that no change can reach it. */
  readonly storedField?: string;
  /** A tool's result with another text. Undefined for a part that is no result. */
  resultWith(part: JsonObject, text: string): JsonObject | undefined;
  /** What stands in the place of a part that ends at a breakpoint. Undefined where no breakpoint can stand. */
  marked(part: JsonObject, marker: JsonObject): Json[] | undefined;
}

/** The text of a part that is plain text. */
export function textIn(part: Json | undefined): string | undefined {
  return asString(part) ?? (dig(part, 'thought') ? undefined : asString(dig(part, 'text')));
}

/** A result's content with one text in the place of all that it had. Images stay. */
export function contentWith(content: Json | undefined, textPart: JsonObject): Json {
  if (!Array.isArray(content)) return textPart.text ?? '';
  const others = content.filter((part) => textIn(part) === undefined && dig(part, 'json') === undefined);
  return [textPart, ...others];
}

/** The value of the marker in a part, however deep it stands. */
export function markerIn(part: Json | undefined, spelling: Spelling): Json | undefined {
  if (typeof part !== 'object' || part === null) return undefined;
  let found: Json | undefined;
  for (const [key, value] of Object.entries(part)) {
    if (spelling.breakpointFields.has(key)) found = value ?? found;
    else if (!spelling.verbatimFields.has(key)) found = markerIn(value, spelling) ?? found;
  }
  return found;
}

export function withoutMarkers(part: Json, spelling: Spelling): Json {
  if (markerIn(part, spelling) === undefined) return part;
  if (!isObject(part)) return (part as Json[]).map((element) => withoutMarkers(element, spelling));
  return Object.fromEntries(
    Object.entries(part)
      .filter(([key]) => !spelling.breakpointFields.has(key))
      .map(([key, value]) => [
        key,
        value && !spelling.verbatimFields.has(key) ? withoutMarkers(value, spelling) : value,
      ]),
  );
}
