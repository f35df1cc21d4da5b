import { Analyser } from '../analysis/analyse';
import { Comparer } from '../analysis/divergences/comparer';
import { EarlyComparer } from '../analysis/divergences/early-comparer';
import type { Outcome } from '../apis/outcome';
import { formatOf } from '../formats';
import { BODY_FIELDS } from '../formats/call';
import type { Exchange, Format, Reader } from '../formats/exchange';
import { FileFault, LineFault, type LineFaultReason, type Problem } from '../log/faults';
import { HEAD_BYTES, type UnreadableKind, unreadableKindOf } from '../log/file-kind';
import type { Json, JsonObject } from '../log/json';
import { remembered } from '../log/maps';
import { type ParsedLine, RecordFile } from '../log/record-file';
import type { Reading } from '../present/reading';
import type { Prompt } from '../prompt/prompt';
import { type OutlinedRequest, RequestOutliner } from '../providers/outlined-request';
import type { PriceList } from '../providers/rates';

/** Further bad lines are only counted. */
const MAX_LISTED_PROBLEMS = 100;
/**
 * The analysis can redo this many of the newest requests, as when their usage is logged late. For an older one it
 * starts over.
 */
const UNSETTLED_REQUESTS = 2000;

/** A call with its text, read from disk again. */
export interface LoggedCall {
  exchange: Exchange;
  body: JsonObject | undefined;
  response: () => Json | undefined;
}

interface NewCall {
  exchange: Exchange;
  body: JsonObject | undefined;
  /**
   * As the call's own line gives it. Later lines of the batch may amend the exchange before it is outlined, and the
   * result must not depend on where a batch ends.
   */
  outcome: Outcome;
}

/** One log on disk, and all that has been read from it. */
export class Log {
  readonly file: RecordFile;
  readonly comparer = new Comparer((logged) => this.promptOf(logged));
  private readonly earlyComparer = new EarlyComparer(this.comparer);
  private readonly analyser: Analyser;
  private readonly logged: OutlinedRequest[] = [];
  private readonly readers = new Map<Format, Reader>();
  private readonly readerOf = new Map<Exchange, Reader>();
  private readonly formatNames = new Set<string>();
  /** Each name maps to itself, so that all requests can share one copy of it. */
  private readonly models = new Map<string, string>();
  private readonly outliner = new RequestOutliner({
    bodyOf: (exchange) => this.readAgain(exchange, (reader) => reader.bodyAt?.(exchange.span)) ?? this.changed(),
    responseOf: (exchange) => this.readAgain(exchange, (reader) => reader.responseAt?.(exchange.span)),
    changed: () => this.changed(),
  });
  private readonly problems: Problem[] = [];
  private problemCount = 0;
  private wrongKind: UnreadableKind | undefined;
  /**
   * Set when a prompt that was read again no longer matches: the file was edited in the middle, which polling does not
   * notice.
   */
  private isStale = false;

  constructor(path: string, unsettled = UNSETTLED_REQUESTS) {
    this.analyser = new Analyser(this.comparer, unsettled);
    this.file = new RecordFile(path, BODY_FIELDS);
  }

  /**
   * Reads what is new, in the log and beside it, in small steps. Returns whether anything changed.
   * Throws FileFault('changed') if the file is no longer the one that was read.
   */
  *catchUp(): Generator<void, boolean> {
    let changed = this.file.refresh();
    if (changed) this.wrongKind = unreadableKindOf(this.file.source.read(0, HEAD_BYTES));
    if (this.isStale || (this.wrongKind && this.logged.length > 0)) throw new FileFault('changed');
    if (changed && !this.wrongKind) {
      for (const batch of this.file.batches()) {
        this.take(batch);
        yield;
      }
    }
    for (const reader of this.readers.values()) if (reader.join && (yield* reader.join())) changed = true;
    return changed;
  }

  readToEnd(): this {
    for (const steps = this.catchUp(); !steps.next().done;);
    return this;
  }

  /** With `stillWritten`, an unfinished last line is not listed as a problem. */
  reading(prices: PriceList, stillWritten: boolean): Reading {
    const analysis = this.analyser.analyse(this.logged, prices);
    const last = stillWritten || !this.file.unfinished ? [] : [this.file.unfinished];
    const { source } = this.file;
    const listed = [...this.problems, ...last].slice(0, MAX_LISTED_PROBLEMS);
    return {
      ...analysis,
      formats: [...this.formatNames],
      models: [...this.models.keys()],
      problems: listed.map((problem) => ({ ...problem, line: source.lineInOriginal(problem.line) })),
      problemCount: this.problemCount + last.length,
      wrongKind: this.wrongKind,
      numbering: source.numbering,
      isHalfWritten: stillWritten && this.file.unfinished !== undefined,
      subAgentPaths: [...this.readers.values()].flatMap((reader) => reader.related?.() ?? []),
      description: [...this.readers.values()].map((reader) => reader.describe?.()).find(Boolean),
    };
  }

  /** Throws FileFault('changed') if the log no longer holds it. */
  promptOf(request: OutlinedRequest): Prompt {
    return this.outliner.promptOf(request);
  }

  /**
   * Every call in the order of the log. That includes calls that ask for no reply and only store the start of a prompt.
   */
  *calls(): Generator<LoggedCall> {
    for (const exchange of this.readerOf.keys()) {
      const body = this.readAgain(exchange, (reader) => reader.bodyAt?.(exchange.span));
      yield {
        exchange,
        body,
        response: () => this.readAgain(exchange, (reader) => reader.responseAt?.(exchange.span)),
      };
    }
  }

  private readAgain<T>(exchange: Exchange, read: (reader: Reader) => T): T {
    try {
      return read(this.readerOf.get(exchange) as Reader);
    } catch (error) {
      if (error instanceof LineFault || error instanceof FileFault) return this.changed();
      throw error;
    }
  }

  private changed(): never {
    this.isStale = true;
    throw new FileFault('changed');
  }

  /** Each stage goes through all the lines before the next begins, which keeps its code in the processor's cache. */
  private take(lines: readonly ParsedLine[]): void {
    const calls = lines.flatMap((line) => this.callIn(line) ?? []);
    const outlined = calls.map(({ exchange, body, outcome }) => this.outliner.add(exchange, body, outcome));
    outlined.forEach((request, index) => {
      if (request.exchange.onlyStores) return;
      this.logged.push(request);
      const body = calls[index]?.body;
      if (body) this.earlyComparer.add(request, () => this.outliner.promptIn(body, request));
    });
  }

  private callIn({ span, record }: ParsedLine): NewCall | undefined {
    if (typeof record === 'string') {
      for (const reader of this.readers.values()) reader.missRow?.();
      this.addProblem(span.line, record);
      return undefined;
    }
    const format = formatOf(record);
    this.file.expectsRepeats = !format.writesMessagesOnce;
    const reader = remembered(this.readers, format, () => format.open(this.file));
    try {
      const sent = reader.read(record, span);
      if (!sent) return undefined;
      const { exchange, body } = sent;
      const { model, onlyStores, responseModel, responseId, failed } = exchange;
      this.readerOf.set(exchange, reader);
      if (!onlyStores) this.formatNames.add(format.name);
      if (!onlyStores && model !== undefined) exchange.model = remembered(this.models, model, () => model);
      return { exchange, body, outcome: { responseModel, responseId, failed } };
    } catch (error) {
      if (!(error instanceof LineFault)) throw error;
      this.addProblem(span.line, error.reason);
      return undefined;
    }
  }

  private addProblem(line: number, reason: LineFaultReason): void {
    if (this.problemCount++ < MAX_LISTED_PROBLEMS) this.problems.push({ line, reason });
  }
}

/** Reads a file that is known to be JSON Lines. For a user's file there is `withLog`. */
export function readLog(path: string): Log {
  return new Log(path, 0).readToEnd();
}
