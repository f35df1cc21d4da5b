import { LRUCache } from 'lru-cache';
import * as z from 'zod/mini';
import { LineFault } from '../../log/faults';
import { isObject, type Json, type JsonObject, type JsonPath } from '../../log/json';
import type { Span } from '../../log/line-file';
import type { RecordFile } from '../../log/record-file';
import { lenient, text } from '../../log/fields';
import { LEFT_OUT } from '../../log/placeholders';
import { MessageStore } from './message-store';

/** Far above the API's own limit. It keeps a damaged count from claiming the memory. */
const MAX_MESSAGES = 1_000_000;

const RequestRow = z.object({
  id: z.string(),
  shapeHash: z.string(),
  params: z.custom<JsonObject>(isObject),
  base: text,
  keep: z.int().check(z.gte(0), z.lte(MAX_MESSAGES)),
  tail: z.array(z.string()),
  cacheControl: lenient(z.array(z.object({ path: z.array(z.union([z.string(), z.int()])), value: z.custom<Json>() }))),
});

/** A request's messages are the first `keep` of its base's, then `tail`. */
interface Recipe {
  base: Recipe | undefined;
  keep: number;
  tail: string[];
}

/** Rebuilds request bodies from the rows in which Claude Code records them piecewise. */
export class RequestBuilder {
  readonly messages: MessageStore;
  private readonly shapeRows = new Map<string, Span>();
  private readonly shapes = new LRUCache<string, JsonObject>({ max: 8 });
  private readonly recipes = new Map<string, Recipe>();
  /** The messages of the latest whole requests, so that the next one costs only its tail. */
  private readonly built = new LRUCache<Recipe, Json[]>({ max: 4 });

  constructor(private readonly file: RecordFile) {
    this.messages = new MessageStore(file);
  }

  addShape(shapeHash: string, row: Span): void {
    if (!this.shapeRows.has(shapeHash)) this.shapeRows.set(shapeHash, row);
  }

  /** Parts that the file lacks, as in a piece cut from its middle, are marked as left out. */
  build(record: JsonObject, { line }: Span): { body: JsonObject; whole: boolean } {
    const row = RequestRow.safeParse(record).data;
    if (!row) throw new LineFault('no-request');
    const recipe = this.recipes.get(row.id) ?? {
      base: this.recipes.get(row.base ?? ''),
      keep: row.keep,
      tail: row.tail,
    };
    this.recipes.set(row.id, recipe);

    const shape = this.shape(row.shapeHash, line);
    const { messages, complete } = this.messagesOf(recipe, line);
    if (complete) this.built.set(recipe, messages);
    let body: Json = { ...row.params, ...(shape ?? { tools: LEFT_OUT, system: LEFT_OUT }), messages };
    for (const { path, value } of row.cacheControl ?? []) body = withMarker(body, path, value);
    return { body: body as JsonObject, whole: shape !== undefined && complete };
  }

  /** Goes back through the bases, each of which supplies the messages from its own `keep` on. */
  private messagesOf(recipe: Recipe, line: number): { messages: Json[]; complete: boolean } {
    const lastFirst: Json[] = [];
    let start: Json[] = [];
    let missing = recipe.keep + recipe.tail.length;
    for (let step: Recipe | undefined = recipe; missing > 0; step = step?.base) {
      const known = step && this.built.get(step);
      if (known && known.length >= missing) {
        start = known.length === missing ? known : known.slice(0, missing);
        break;
      }
      for (const keep = step?.keep ?? 0; missing > keep; missing--) {
        const hash = step?.tail[missing - 1 - keep];
        lastFirst.push((hash && this.messages.get(hash, line)) || LEFT_OUT);
      }
    }
    return { complete: !lastFirst.includes(LEFT_OUT), messages: start.concat(lastFirst.reverse()) };
  }

  private shape(shapeHash: string, beforeLine: number): JsonObject | undefined {
    const row = this.shapeRows.get(shapeHash);
    if (!row || row.line > beforeLine) return undefined;
    const shape = this.shapes.get(shapeHash) ?? this.file.recordAt(row).shape;
    if (!isObject(shape)) return undefined;
    this.shapes.set(shapeHash, shape);
    return shape;
  }
}

/** Copies along the path, because messages and shapes are shared between requests. */
function withMarker(value: Json, [step, ...rest]: JsonPath, marker: Json): Json {
  if (Array.isArray(value)) {
    const item = typeof step === 'number' ? value[step] : undefined;
    return item === undefined ? value : value.with(step as number, withMarker(item, rest, marker));
  }
  if (!isObject(value)) return value;
  if (step === undefined) return { ...value, cache_control: marker };
  const child = value[step];
  return child === undefined ? value : { ...value, [step]: withMarker(child, rest, marker) };
}
