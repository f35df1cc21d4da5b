import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import type { Api } from '../apis/api';
import { readResponse } from '../apis/response';
import {
  FileFault,
  fileFaultOf,
  LineFault,
  type LostFile,
  MAX_LINE_BYTES,
  type Problem,
  problemWith,
} from '../log/faults';
import type { Records, Span } from '../log/record-source';
import { threadParser } from '../log/sharing-parser';
import { isObject, type Json, type JsonObject } from '../util/json';
import { amend, type Exchange, type ExchangeWithBody } from './exchange';

/** What was wanted from a file beside the log, or why it could not be had. With neither, the log names no file. */
export interface Fetched<T> {
  value?: T;
  lost?: LostFile;
}

/** Reads a file that a log names. One that lies outside the log's folder, also by way of a link, is not read. */
export function fromFileNamedIn<T>(log: Records, name: Json | undefined, read: (path: string) => T): Fetched<T> {
  if (typeof name !== 'string' || name === '') return {};
  try {
    // A log that was moved and left a link may have its files in either folder.
    let folders: string[] = [];
    const path = log.beside((logPath) => {
      folders = [...folders, realpathSync(dirname(logPath)) + sep];
      return resolve(dirname(logPath), name);
    });
    if (!path) throw new FileFault('beside-pipe');
    const real = realpathSync(path);
    if (!folders.some((folder) => real.startsWith(folder))) throw new FileFault('outside-folder');
    if (!statSync(real).isFile()) throw new FileFault('missing');
    return { value: read(real) };
  } catch (error) {
    // A name can also be one that no file may have.
    const fault = fileFaultOf(error) ?? ((error as NodeJS.ErrnoException).code ? 'missing' : undefined);
    if (!fault) throw error;
    return { lost: { name, fault } };
  }
}

/** Undefined for text that is no JSON, as when it is cut off or half-written. */
export function jsonIn(text: Buffer | string): Json | undefined {
  try {
    return threadParser().parse(typeof text === 'string' ? Buffer.from(text) : text);
  } catch (error) {
    if (error instanceof LineFault) return undefined;
    throw error;
  }
}

export function textOfFile(path: string): Buffer {
  if (statSync(path).size > MAX_LINE_BYTES) throw new FileFault('cut-or-garbled');
  return readFileSync(path);
}

export function objectInFile(path: string): JsonObject {
  const value = jsonIn(textOfFile(path));
  if (!isObject(value)) throw new FileFault('cut-or-garbled');
  return value;
}

/** Reads the two halves of a call, each time that they are needed. */
interface Halves {
  body(): Fetched<JsonObject>;
  response(): Fetched<Json>;
}

/** So many of the newest calls may be listed before their responses are written out. */
const MAX_UNANSWERED = 16;

/** For a log that only lists its calls, and keeps their text in files beside it. */
export abstract class CallsBeside {
  private readonly halves = new Map<number, Halves>();
  private unanswered: Exchange[] = [];
  /** By line. A call that lacks both halves is one problem. */
  private readonly lostBodies = new Map<number, Problem>();
  private readonly lostResponses = new Map<number, Problem>();

  constructor(private readonly api: Api) {}

  bodyAt({ line }: Span): JsonObject | undefined {
    return this.halves.get(line)?.body().value;
  }

  responseAt({ line }: Span): Json | undefined {
    return this.halves.get(line)?.response().value;
  }

  *join(): Generator<void, boolean> {
    const waiting = this.unanswered;
    this.unanswered = [];
    for (const exchange of waiting) {
      this.answer(exchange);
      yield;
    }
    return this.unanswered.length < waiting.length;
  }

  losses(): Iterable<Problem> {
    return new Map([...this.lostResponses, ...this.lostBodies]).values();
  }

  /** A call whose body is lost still has its usage. */
  protected add(listed: Omit<Exchange, 'api'>, halves: Halves, body = halves.body()): ExchangeWithBody {
    const exchange = { ...listed, api: this.api, responseId: listed.id };
    const { line } = listed.span;
    this.halves.set(line, halves);
    if (!body.value)
      this.lostBodies.set(line, body.lost ? problemWith(body.lost, line) : { line, reason: 'no-request' });
    if (!listed.failed) this.answer(exchange);
    return { exchange, body: body.value };
  }

  private answer(exchange: Exchange): void {
    const { line } = exchange.span;
    const { value, lost } = this.halves.get(line)?.response() ?? {};
    if (value) amend(exchange, readResponse(value, this.api));
    if (!lost) return void this.lostResponses.delete(line);
    this.lostResponses.set(line, problemWith(lost, line));
    this.unanswered = [...this.unanswered, exchange].slice(-MAX_UNANSWERED);
  }
}
