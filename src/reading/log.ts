import { listingOf } from '../account/list';
import { Analyser } from '../analysis/analyse';
import { Differ } from '../analysis/divergences/differ';
import { EarlyDiffer } from '../analysis/divergences/early-differ';
import { sourceAt } from '../formats';
import { CallReader, MAX_LISTED_PROBLEMS, type NewCall } from '../formats/call-reader';
import type { Exchange } from '../formats/exchange';
import { checkMemory, MAX_REQUESTS } from '../log/capacity';
import { FileFault, LineFault } from '../log/faults';
import type { RecordSource } from '../log/record-source';
import type { Prompt } from '../prompt/prompt';
import { type OutlinedRequest, RequestOutliner } from '../providers/outlined-request';
import type { PriceList } from '../providers/rates';
import type { Plan } from '../replay/plan';
import type { Json, JsonObject } from '../util/json';
import type { OnProgress, Stage } from './progress';
import { planningOf, type Reading } from './reading';

/**
 * The analysis can redo this many of the newest requests, as when their usage is logged late. For an older one it
 * starts over.
 */
const UNSETTLED_REQUESTS = 2000;

/** This part of the most that can be read tells how many of a log's records are requests. */
const TELLING_PART = 0.01;

/** A call with its text, read from disk again. */
export interface LoggedCall {
  exchange: Exchange;
  body: JsonObject | undefined;
  response: () => Json | undefined;
}

/** One log on disk, and all that has been read from it. */
export class Log {
  readonly source: RecordSource;
  onProgress: OnProgress | undefined;
  private progress: Parameters<OnProgress> = ['reading'];
  readonly differ = new Differ((logged) => this.promptOf(logged));
  private readonly earlyDiffer = new EarlyDiffer(this.differ);
  private readonly analyser: Analyser;
  private readonly reader: CallReader;
  private readonly logged: OutlinedRequest[] = [];
  private readonly models = new Set<string>();
  private readonly outliner = new RequestOutliner({
    bodyOf: (exchange) => this.readAgain(() => this.reader.bodyOf(exchange)) ?? this.changed(),
    responseOf: (exchange) => this.readAgain(() => this.reader.responseOf(exchange)),
    changed: () => this.changed(),
  });
  /**
   * Set when a prompt that was read again no longer matches: the file was edited in the middle, which polling does not
   * notice.
   */
  private isStale = false;
  private hasCountedRecords = false;

  constructor(path: string, unsettled = UNSETTLED_REQUESTS) {
    this.analyser = new Analyser(this.differ, unsettled);
    this.source = sourceAt(path);
    this.reader = new CallReader(this.source);
  }

  /**
   * Reads what is new, in the log and beside it, in small steps. Returns whether anything changed.
   * Throws FileFault('changed') if the file is no longer the one that was read.
   */
  *catchUp(): Generator<void, boolean> {
    const hasGrown = this.source.refresh();
    if (this.isStale || (this.source.wrongKind && this.logged.length > 0)) throw new FileFault('changed');
    for (const calls of hasGrown ? this.reader.newCalls() : []) {
      this.take(calls);
      this.checkLength();
      checkMemory();
      this.tell('reading', this.source.progress);
      yield;
    }
    return (yield* this.reader.join()) || hasGrown;
  }

  readToEnd(): this {
    for (const steps = this.catchUp(); !steps.next().done;);
    return this;
  }

  /** With its plan. With `stillWritten`, an unfinished last line is not listed as a problem. */
  reading(prices: PriceList, stillWritten: boolean): Reading {
    this.tell('analysing');
    const reading = this.readingWithoutPlan(prices, stillWritten);
    for (const steps = planningOf(reading); ;) {
      const step = steps.next();
      if (step.done) return this.withPlan(reading, step.value);
      this.tell('analysing');
    }
  }

  withPlan(reading: Reading, plan: Plan | undefined): Reading {
    return { ...reading, ...listingOf(reading, plan, this.differ, reading.description) };
  }

  /** Its list is empty until `withPlan` has made it. */
  readingWithoutPlan(prices: PriceList, stillWritten: boolean): Reading {
    const { source, reader } = this;
    const { unfinished } = source;
    const last = stillWritten || !unfinished ? [] : [{ ...unfinished, line: source.lineInOriginal(unfinished.line) }];
    const problems = reader.problems();
    return {
      ...this.analyser.analyse(this.logged, prices),
      plan: undefined,
      items: [],
      unusedSetting: undefined,
      account: undefined,
      promptOf: (request) => this.promptOf(request),
      formats: [...reader.formatNames],
      models: [...this.models],
      problems: [...problems.listed, ...last].slice(0, MAX_LISTED_PROBLEMS),
      problemCount: problems.count + last.length,
      repeatedCalls: reader.repeatedCalls,
      wrongKind: source.wrongKind,
      numbering: reader.numbering,
      isHalfWritten: stillWritten && unfinished !== undefined,
      subAgentPaths: reader.subAgentPaths,
      subAgents: [],
      description: reader.description,
    };
  }

  /** Throws FileFault('changed') if the log no longer holds it. */
  promptOf(request: OutlinedRequest): Prompt {
    // The analysis never pauses, so this is its only sign of life.
    this.onProgress?.(...this.progress);
    checkMemory();
    return this.outliner.promptOf(request);
  }

  /**
   * Every call in the order of the log. That includes calls that ask for no reply and only store the start of a prompt.
   */
  *calls(): Generator<LoggedCall> {
    let done = 0;
    for (const exchange of this.reader.exchanges()) {
      this.tell('analysing', Math.min(1, done++ / this.logged.length));
      const body = this.readAgain(() => this.reader.bodyOf(exchange));
      yield { exchange, body, response: () => this.readAgain(() => this.reader.responseOf(exchange)) };
    }
  }

  /** A log that is too long is refused after a small part of it, if the rest goes on as it began. */
  private checkLength(): void {
    const requests = this.logged.length;
    if (requests > MAX_REQUESTS) throw new FileFault('too-many-requests');
    if (this.hasCountedRecords || requests < MAX_REQUESTS * TELLING_PART) return;
    // Counting takes a pass over the file, so it is done only if the bytes that are left give reason.
    if (requests / this.source.progress < MAX_REQUESTS / 2) return;
    this.hasCountedRecords = true;
    if (this.source.isOver(MAX_REQUESTS / requests)) throw new FileFault('too-many-requests');
  }

  private tell(stage: Stage, part?: number): void {
    this.progress = [stage, part];
    this.onProgress?.(stage, part);
  }

  private readAgain<T>(read: () => T): T {
    try {
      return read();
    } catch (error) {
      if (error instanceof FileFault && error.reason === 'out-of-memory') throw error;
      if (error instanceof LineFault || error instanceof FileFault) return this.changed();
      throw error;
    }
  }

  private changed(): never {
    this.isStale = true;
    throw new FileFault('changed');
  }

  /** Each stage goes through all the calls before the next begins, which keeps its code in the processor's cache. */
  private take(calls: readonly NewCall[]): void {
    const outlined = calls.map(({ exchange, body, outcome }) => this.outliner.add(exchange, body, outcome));
    outlined.forEach((request, index) => {
      const { onlyStores, model } = request.exchange;
      if (onlyStores) return;
      if (model !== undefined) this.models.add(model);
      const replaces = calls[index]?.replaces;
      if (replaces)
        this.logged.splice(
          this.logged.findLastIndex(({ exchange }) => exchange === replaces),
          1,
        );
      this.logged.push(request);
      const body = calls[index]?.body;
      if (body) this.earlyDiffer.add(request, () => this.outliner.promptIn(body, request));
    });
  }
}

/** Reads a file that is known to be JSON Lines. For a user's file there is `withLog`. */
export function readLog(path: string): Log {
  return new Log(path, 0).readToEnd();
}
