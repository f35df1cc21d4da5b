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
    const messages = hashesOf(recipe).map((hash) => (hash && this.messages.get(hash, line)) || LEFT_OUT);
    let body: Json = { ...row.params, ...(shape ?? { tools: LEFT_OUT, system: LEFT_OUT }), messages };
    for (const { path, value } of row.cacheControl ?? []) body = withMarker(body, path, value);
    return { body: body as JsonObject, whole: shape !== undefined && !messages.includes(LEFT_OUT) };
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

function hashesOf(recipe: Recipe): (string | undefined)[] {
  const hashes = new Array<string | undefined>(recipe.keep + recipe.tail.length).fill(undefined);
  let missing = hashes.length;
  for (let step: Recipe | undefined = recipe; step && missing > 0; step = step.base) {
    for (let index = step.keep; index < missing; index++) hashes[index] = step.tail[index - step.keep];
    missing = Math.min(missing, step.keep);
  }
  return hashes;
}

/** Copies along the path, because messages and shapes are shared between requests. */
function withMarker(value: Json, [step, ...rest]: JsonPath, marker: Json): Json {
  if (Array.isArray(value)) return value.map((item, index) => (index === step ? withMarker(item, rest, marker) : item));
  if (!isObject(value)) return value;
  if (step === undefined) return { ...value, cache_control: marker };
  const child = value[step];
  return child === undefined ? value : { ...value, [step]: withMarker(child, rest, marker) };
}
