import type { Request } from '../analysis/model';
import type { Api } from '../apis/api';
import { withMediaDigests } from '../apis/media';
import type { Segment } from '../apis/terms';
import { textIn } from '../apis/writing';
import { segmentsUnder } from '../providers/cache-rules';
import { withPath } from '../replay/rewrite/paths';
import { jsonWithoutSecrets, withoutSecrets } from '../secrets/secrets';
import { asString, isObject, type Json, type JsonObject } from '../util/json';
import { fieldsText, RULE } from './prompt-document';
import { nameFromLog, printable, withInvisiblesShown } from './visible-text';

// A body is written so that a diff shows what the model or the cache would notice. A string looks the same as a list with
// one block of text, and a marker takes one line.
//
//     ━━ messages · system
//     You are a support bot. Refunds take five days. …
//     ▼ "cache_control": {"type":"ephemeral"}
//     ── text
//     You are talking to Alice.
//
//     ━━ messages · user
//     Where is my parcel?

const PART_RULE = '── ';

/** One text for each segment, and one for the body's other fields. */
export type BodyDocument = readonly string[];

/**
 * A request's body, with its prompt in the order in which the host reads it. Cutting and joining texts changes the line
 * breaks at their ends, so those are written only with `showsEdges`.
 */
export function bodyDocument(
  body: JsonObject,
  { exchange: { api }, rules }: Request,
  showsEdges: boolean,
): BodyDocument {
  const shown = jsonWithoutSecrets(withMediaDigests(body)) as JsonObject;
  const writer = new ItemText(api, showsEdges);
  const sections = api.sections(shown);
  const segments = segmentsUnder(rules).map((segment) =>
    sections[segment].flatMap(({ field, items }) => items.map((item) => writer.item(item, field, segment))).join(''),
  );
  const others = Object.values(sections)
    .flat()
    .reduce((rest, { field }) => withPath(rest, field, undefined), shown);
  return [...segments, `\n${RULE}other fields\n${writer.fields(others)}`];
}

/** The whole text of a body's document. */
export const textOfDocument = (parts: BodyDocument): string => parts.join('').trimStart();

class ItemText {
  constructor(
    private readonly api: Api,
    private readonly showsEdges: boolean,
  ) {}

  /** A tool, a block of the system prompt, or a message. */
  item(item: Json, field: string, segment: Segment): string {
    if (this.isOnlyMarker(item)) return this.part(item);
    const heading = (name?: string): string => `\n${RULE}${nameFromLog(name ? `${field} · ${name}` : field)}\n`;
    if (segment === 'tools') return heading(this.api.toolNameOf(item)) + this.part(item);
    if (!isObject(item)) return heading(segment === 'messages' ? 'user' : undefined) + this.part(item);

    const { role, [this.api.writing.contentField]: content, ...others } = item;
    const kind = textIn(item) === undefined && item.type !== 'message' ? asString(item.type) : undefined;
    const parts = [content ?? []].flat().map((part, index) => {
      const isUnnamed = this.isOnlyMarker(part) || (index === 0 && textIn(part) !== undefined);
      const name = textIn(part) === undefined && isObject(part) ? (asString(part.type) ?? 'block') : 'text';
      return (isUnnamed ? '' : `${PART_RULE}${nameFromLog(name)}\n`) + this.part(part);
    });
    return heading(asString(role) ?? kind) + parts.join('') + this.part(others);
  }

  /** Markers come last, as they end what they stand on. */
  fields(object: JsonObject): string {
    const { breakpointFields } = this.api.spelling;
    const entries = Object.entries(object);
    const markers = entries
      .filter(([key]) => breakpointFields.has(key))
      .map(([key, value]) => `▼ "${key}": ${printable(withoutSecrets(JSON.stringify(value)))}\n`);
    return fieldsText(Object.fromEntries(entries.filter(([key]) => !breakpointFields.has(key)))) + markers.join('');
  }

  private part(part: Json): string {
    if (!isObject(part)) return this.text(asString(part) ?? JSON.stringify(part));
    const { text, ...others } = part;
    return typeof text === 'string' ? this.text(text) + this.fields(others) : this.fields(part);
  }

  private text(text: string): string {
    return `${withInvisiblesShown(this.showsEdges ? text : text.trimEnd().replace(/^[\r\n]+/, ''))}\n`;
  }

  private isOnlyMarker(value: Json): boolean {
    const keys = isObject(value) ? Object.keys(value) : [];
    return keys.length === 1 && this.api.spelling.breakpointFields.has(keys[0] as string);
  }
}
