import { asArray, dig, isObject, type Json, type JsonObject } from '../log/json';

export const SEGMENTS = ['tools', 'system', 'messages'] as const;
export type Segment = (typeof SEGMENTS)[number];

/** The elements of one field of a body that make up a segment. */
export interface Section {
  field: string;
  items: readonly Json[];
  /** The index of the first item in that field, or undefined if the field is not an array. */
  firstIndex: number | undefined;
}

/** One block within an item, as logged. `at` continues the item's path. */
export interface Piece {
  at: string;
  raw: Json;
}

/** How one API lays a prompt out in a request body. */
export interface Dialect {
  readonly name: 'anthropic' | 'openai';
  recognises(body: JsonObject, model: string | undefined): boolean;
  sections(body: JsonObject): Record<Segment, Section>;
  piecesOf(message: JsonObject): Piece[];
  /** The fields besides the model that key the cache, as dotted paths. */
  settings(body: JsonObject): readonly string[];
}

export function sectionOf(body: JsonObject, field: string): Section {
  const value = body[field];
  if (Array.isArray(value)) return { field, items: value, firstIndex: 0 };
  return { field, items: value ? [value] : [], firstIndex: undefined };
}

export function contentPieces({ content }: JsonObject): Piece[] {
  if (Array.isArray(content)) return content.map((raw, index) => ({ at: `.content[${index}]`, raw }));
  return content ? [{ at: '.content', raw: content }] : [];
}

/** Leaving a setting out means the same as these values. */
const DEFAULTS = new Set(['{"type":"auto"}', '{"type":"disabled"}', '"auto"', '"standard"']);

export function settingsOf(body: JsonObject, dialect: Dialect): JsonObject {
  const settings: JsonObject = {};
  for (const path of dialect.settings(body)) {
    const value = dig(body, ...path.split('.')) ?? undefined;
    if (value !== undefined && !DEFAULTS.has(JSON.stringify(value))) settings[path] = value;
  }
  return settings;
}

export function isClaude(model: string | undefined): boolean {
  return /claude|anthropic/i.test(model ?? '');
}

/** Enough of the messages to tell a dialect by, whatever the conversation's length. */
export function endsOf(body: JsonObject): JsonObject[] {
  const messages = asArray(body.messages);
  return [...messages.slice(0, 3), ...messages.slice(-3)].filter(isObject);
}
