import { isDeeperThan, isObject, type Json, type JsonObject, tryParse, withFields } from '../util/json';
import { tryParseInOrder } from '../util/key-order';
import { addFollower, ElementMemory, type KnownElements } from './element-memory';
import { LineFault, MAX_DEPTH } from './faults';
import {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  endOfElement,
  endOfString,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  skipSpace,
} from './scan';
import { Unescaper } from './unescaper';

const LONG_STRING_BYTES = 2048;
/** So many elements that repeat together are remembered as one, and then cost one comparison. */
const JOINED_ELEMENTS = 32;
/** The last element of a longer array seldom comes back as it is: a conversation's marker moves on. */
const SHORT_ARRAY = 4;
/** Arrays past this count in one line share one list of first elements, which keeps that table small. */
const MAX_ARRAY_INDEX = 16;
/** The fields after a body are parsed in one go only up to this size. Longer ones may repeat, as echoed tools do. */
const MAX_AFTER_BODY = { bytes: 16 * 1024, shareOfLine: 0.2 };

/**
 * Gives what JSON.parse gives, with integer-like keys in their written order. It hands back the same object for an array element whose bytes it
 * has seen before. Callers must not change what they get.
 *
 * The outermost arrays and the long strings are lifted out of the line, and each leaves `[n]` in its
 * place. What remains, and every new element, goes through JSON.parse, which alone decides validity.
 */
export class SharingParser {
  /** The bytes of its lines so far, less those that it expected. */
  newBytes = 0;
  private readonly memory = new ElementMemory();
  private readonly unescaper = new Unescaper();

  /** The same result, and sooner where the line is known to repeat nothing. */
  parseUnshared(line: Buffer): Json {
    const value = tryParse(line.toString());
    // `parse` tells what is wrong with a line.
    if (value === undefined || isDeeperThan(value, MAX_DEPTH)) return this.parse(line);
    this.newBytes += line.length;
    return value;
  }

  /**
   * Some producers log a body as a string of JSON. Such a string is parsed too, where it is reached from the
   * top of the line through `bodyFields` alone.
   */
  parse(line: Buffer, bodyFields: readonly string[] = []): Json {
    this.memory.trim();
    this.newBytes += line.length;
    const lifted: Json[] = [];
    let remainder = '';
    let copied = 0;
    let depth = 0;
    // The depth down to which every open object is the value of a body field, or the line's own object.
    let bodyDepth = 0;
    let keyStart = 0;
    let keyEnd = 0;
    const isInBodyField = (): boolean =>
      depth === bodyDepth && bodyFields.includes(line.toString('latin1', keyStart + 1, keyEnd - 1));
    const lift = (start: number, end: number, value: Json): void => {
      remainder += `${line.toString('utf8', copied, start)}[${lifted.push(value) - 1}]`;
      copied = end;
    };

    for (let at = 0; at < line.length;) {
      const start = at;
      const byte = line[at++];
      if (byte === QUOTE) {
        const known = this.memory.matchAt(this.memory.longStrings, line, start, depth);
        at = known ? start + known.length : endOfString(line, start);
        this.newBytes -= known?.length ?? 0;
        if (line[skipSpace(line, at)] === COLON) {
          keyStart = start;
          keyEnd = at;
          continue;
        }
        const body = line[start + 1] === OPEN_OBJECT && isInBodyField() && this.parseQuoted(line, start, at);
        if (body) lift(start, at, body);
        else if (at - start >= LONG_STRING_BYTES)
          lift(start, at, known?.values[0] ?? this.recallLongString(line.subarray(start, at), depth));
      } else if (byte === OPEN_ARRAY) {
        if (depth >= MAX_DEPTH) throw new LineFault('too-deep');
        const values: Json[] = [];
        at = this.readElements(line, at, depth + 1, Math.min(lifted.length, MAX_ARRAY_INDEX), values);
        lift(start, at, values);
      } else if (byte === OPEN_OBJECT) {
        if (depth === 0 || isInBodyField()) bodyDepth++;
        if (++depth > MAX_DEPTH) throw new LineFault('too-deep');
      } else if (byte === CLOSE_OBJECT) {
        const lastFields = depth === 2 && bodyDepth === 2 ? fieldsAfterBody(line, at, bodyFields) : undefined;
        if (lastFields) {
          const firstFields = putBack(parseText(`${remainder}${line.toString('utf8', copied, at)}}`), lifted);
          return withFields(firstFields as JsonObject, lastFields);
        }
        bodyDepth = Math.min(bodyDepth, --depth);
      }
    }
    if (depth > 0) throw new LineFault('cut-off');
    return putBack(parseText(remainder + line.toString('utf8', copied)), lifted);
  }

  /** Lets go of what only a log with huge lines has a use for. */
  forgetHuge(): void {
    this.memory.forgetHuge();
  }

  /** The object in the string from `start` to `end`, or undefined if that holds no valid JSON. */
  private parseQuoted(line: Buffer, start: number, end: number): Json | undefined {
    const text = this.unescaper.unescape(line.subarray(start + 1, end - 1));
    try {
      this.newBytes -= end - start;
      return text && this.parse(text);
    } catch (error) {
      if (error instanceof LineFault) return undefined;
      throw error;
    }
  }

  /** Fills `values` from just after the opening bracket, and returns the position after the closing one. */
  private readElements(line: Buffer, at: number, depth: number, arrayIndex: number, values: Json[]): number {
    at = skipSpace(line, at);
    if (line[at] === CLOSE_ARRAY) return at + 1;

    let expected = this.memory.firstElementsOf(arrayIndex);
    // The run of expected single elements that ends here: where it began, and the list that expected its start.
    let run = { start: at, index: 0, candidates: expected };

    for (;;) {
      let known: KnownElements | undefined = this.memory.matchAt(expected, line, at, depth);
      let extendsRun = known?.values.length === 1;
      if (known) {
        at += known.length;
        this.newBytes -= known.length;
        for (const value of known.values) values.push(value);
      } else {
        const bytes = line.subarray(at, endOfElement(line, at, depth));
        const isNewest = values.length > SHORT_ARRAY && line[at + bytes.length] === CLOSE_ARRAY;
        // What stood here before never came again, as with a system prompt that has a clock in it.
        const isEverChanging = values.length > 0 && expected[0]?.hasRepeated === false;
        const found = isSelfDelimiting(line[at])
          ? this.recallElement(bytes, depth, !isNewest && !isEverChanging)
          : parseOne(bytes);
        at += bytes.length;
        if (!Array.isArray(found)) addFollower(expected, (known = found));
        values.push((Array.isArray(found) ? found : found.values)[0] as Json);
      }

      if (known && extendsRun && values.length - run.index === JOINED_ELEMENTS) {
        const joined = this.memory.recall(line.subarray(run.start, at), depth, true, () => values.slice(run.index));
        if (!Array.isArray(joined)) {
          addFollower(run.candidates, joined);
          joined.followers = known.followers;
        }
        extendsRun = false;
      }
      expected = known?.followers ?? [];

      at = skipSpace(line, at);
      if (line[at] === CLOSE_ARRAY) return at + 1;
      if (line[at] !== COMMA) throw new LineFault(at < line.length ? 'garbled' : 'cut-off');
      at = skipSpace(line, at + 1);
      if (!extendsRun) run = { start: at, index: values.length, candidates: expected };
    }
  }

  private recallLongString(bytes: Buffer, depth: number): Json {
    const found = this.recallElement(bytes, depth, false);
    if (Array.isArray(found)) return found[0] as Json;
    addFollower(this.memory.longStrings, found);
    return found.values[0] as Json;
  }

  private recallElement(bytes: Buffer, depth: number, likelyToRepeat: boolean): KnownElements | Json[] {
    return this.memory.recall(bytes, depth, likelyToRepeat, () => parseOne(bytes));
  }
}

let parserOfThread: SharingParser | undefined;

/** All the logs that a thread reads share one parser, since each parser sets tens of megabytes aside. */
export function threadParser(): SharingParser {
  return (parserOfThread ??= new SharingParser());
}

/**
 * The fields of a line from `at` on, if they are short, valid and hold no other body. They are mostly the response,
 * which seldom repeats, so they are not searched for known elements.
 */
function fieldsAfterBody(line: Buffer, at: number, bodyFields: readonly string[]): JsonObject | undefined {
  const comma = skipSpace(line, at);
  const key = skipSpace(line, comma + 1);
  const isShort = line.length - at <= Math.min(MAX_AFTER_BODY.bytes, line.length * MAX_AFTER_BODY.shareOfLine);
  if (line[comma] !== COMMA || line[key] !== QUOTE || !isShort) return undefined;
  const fields = tryParse(`{${line.toString('utf8', key)}`);
  const isUsable = isObject(fields) && !bodyFields.some((field) => field in fields) && !isDeeperThan(fields, MAX_DEPTH);
  return isUsable ? fields : undefined;
}

/** A remembered `12` would match the start of `123`, so numbers and literals are never remembered. */
function isSelfDelimiting(firstByte: number | undefined): boolean {
  return firstByte === OPEN_OBJECT || firstByte === QUOTE || firstByte === OPEN_ARRAY;
}

function parseOne(bytes: Buffer): Json[] {
  return [parseText(bytes.toString())];
}

function parseText(text: string): Json {
  let value = tryParseInOrder(text);
  if (value === undefined) value = tryParseInOrder(withoutNonFiniteNumbers(text));
  if (value === undefined) throw new LineFault('garbled');
  return value;
}

/** Python writes `NaN` and `Infinity`, which JSON lacks. They become null, as JavaScript writes them. */
function withoutNonFiniteNumbers(text: string): string {
  if (!/NaN|Infinity/.test(text)) return text;
  let inString = false;
  return text.replace(/\\.|"|NaN|-?Infinity/g, (found) => {
    if (found === '"') inString = !inString;
    return inString || found === '"' || found.startsWith('\\') ? found : 'null';
  });
}

/** Every array in the remainder is a stand-in, since all real ones were lifted out. */
function putBack(value: Json, lifted: Json[]): Json {
  if (Array.isArray(value)) return lifted[value[0] as number] as Json;
  if (isObject(value)) {
    for (const key in value) {
      const child = value[key];
      if (typeof child === 'object' && child !== null) value[key] = putBack(child, lifted);
    }
  }
  return value;
}
