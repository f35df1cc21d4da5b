import type { Outcome } from '../apis/outcome';
import { FileFault, LineFault, type LineFaultReason, MAX_OTHER_LINES, type Problem } from '../log/faults';
import type { ParsedLine } from '../log/line-parser';
import type { Numbering, Records, RecordSource, SourceRecord, Span } from '../log/record-source';
import { isObject, type Json, type JsonObject } from '../util/json';
import { remembered } from '../util/maps';
import { formatOf } from '.';
import type { Description } from './description';
import type { Exchange, Format, Reader } from './exchange';
import { recordsWithin } from './wrappers';

/** Further bad lines are only counted. */
export const MAX_LISTED_PROBLEMS = 100;

export interface NewCall {
  exchange: Exchange;
  body: JsonObject | undefined;
  /**
   * As the call's own record gives it. Later records of the batch may amend the exchange before it is outlined, and the
   * result must not depend on where a batch ends.
   */
  outcome: Outcome;
  replaces: Exchange | undefined;
}

/** Turns the records of one log into calls, each by its own format, and notes what it could not use. */
export class CallReader {
  private readonly badLines: Problem[] = [];
  private badLineCount = 0;
  /** Calls that the log has more than once. Only the first counts. */
  repeatedCalls = 0;
  readonly formatNames = new Set<string>();
  /** By format and session. Logs that were joined hold several sessions, and none may see another's rows. */
  private readonly sessions = new Map<Format, Map<string | undefined, Reader>>();
  private readonly readers: Reader[] = [];
  private readonly currentReaders = new Map<Format, Reader>();
  private readonly readersByHeader = new Map<number, Reader>();
  private readonly calls = new Map<number, { exchange: Exchange; reader: Reader }>();
  /** In a log of several sessions: the first call with each id and time, and the line of that call for each copy. */
  private readonly originals = new Map<string, { line: number; reader: Reader }>();
  private readonly originalLines = new Map<number | undefined, number>();
  private readonly records: Records;
  private linesRead = 0;
  /** Each record within a wrapper takes a line number, so all after it move up by this many. */
  private addedLines = 0;
  private readonly movedLines = new Map<number, number>();

  constructor(private readonly source: RecordSource) {
    // One wrapper can hold thousands of calls, and would be parsed again for each of them.
    let last: { start: number; inner: ParsedLine[] | undefined } | undefined;
    this.records = {
      path: source.path,
      beside: (locate) => source.beside(locate),
      recordAt(span) {
        if (span.part === undefined) return source.recordAt(span);
        if (last?.start !== span.start) last = { start: span.start, inner: recordsWithin(source.recordAt(span)) };
        const record = last.inner?.[span.part]?.record;
        if (!isObject(record)) throw new FileFault('changed');
        return record;
      },
    };
  }

  /** The calls in the source's new records, a few at a time. */
  *newCalls(): Generator<NewCall[]> {
    for (const batch of this.source.newRecords()) {
      const calls: NewCall[] = [];
      for (const found of batch) {
        if (++this.linesRead > MAX_OTHER_LINES.atFirst + MAX_OTHER_LINES.perRequest * this.calls.size)
          throw new FileFault('too-many-other-lines');
        if (!found) continue;
        for (const one of this.unwrapped(found)) {
          const call = this.callIn(one, found.span.line);
          if (call) calls.push(call);
        }
      }
      yield calls;
    }
  }

  /** Catches up with the files beside the log, in small steps. Returns whether they changed. */
  *join(): Generator<void, boolean> {
    let changed = false;
    for (const reader of this.readers) if (reader.join && (yield* reader.join())) changed = true;
    return changed;
  }

  /** In the order of the log. */
  *exchanges(): Generator<Exchange> {
    for (const { exchange } of this.calls.values()) yield exchange;
  }

  bodyOf({ span }: Exchange): JsonObject | undefined {
    return this.calls.get(span.line)?.reader.bodyAt?.(span);
  }

  responseOf({ span }: Exchange): Json | undefined {
    return this.calls.get(span.line)?.reader.responseAt?.(span);
  }

  /** The first of the bad lines, by their numbers in the text that the user has, and the count of all. */
  problems(): { listed: Problem[]; count: number } {
    const reason = this.calls.size === 0 && this.badLineCount === 0 ? this.readers[0]?.whyEmpty?.() : undefined;
    const others = [
      ...(reason ? [{ line: 1, reason }] : []),
      ...this.readers.flatMap((reader) => [...(reader.losses?.() ?? [])]),
    ];
    const listed = [...others, ...this.badLines].sort((a, b) => a.line - b.line).slice(0, MAX_LISTED_PROBLEMS);
    return { listed, count: this.badLineCount + others.length };
  }

  get numbering(): Numbering {
    return this.addedLines > 0 ? 'unpacked-records' : this.source.numbering;
  }

  get subAgentPaths(): string[] {
    return [...this.readers.flatMap((reader) => reader.related?.() ?? []), ...(this.source.related ?? [])];
  }

  /** Of the first session in the log. Its title is no name for a log of several. */
  get description(): Description | undefined {
    const [first, second] = this.readers.flatMap((reader) => reader.describe?.() ?? []);
    return first && second ? { ...first, title: undefined } : first;
  }

  private unwrapped(found: SourceRecord): SourceRecord[] {
    const inner = isObject(found.record) ? recordsWithin(found.record) : undefined;
    if (!inner && this.addedLines === 0) return [found];
    const line = found.span.line + this.addedLines;
    const firstLine = found.repeatOf && (this.movedLines.get(found.repeatOf) ?? found.repeatOf);
    this.movedLines.set(found.span.line, line);
    if (!inner) return [{ ...found, repeatOf: firstLine, span: { ...found.span, line } }];
    this.addedLines += Math.max(0, inner.length - 1);
    return inner.map((one, part) => ({
      ...one,
      repeatOf: firstLine && firstLine + part,
      span: { ...found.span, line: line + part, part },
    }));
  }

  private callIn({ span, record, loggedAt, repeatOf }: SourceRecord, sourceLine: number): NewCall | undefined {
    if (typeof record === 'string') {
      for (const reader of this.currentReaders.values()) reader.missRow?.();
      return this.addProblem(sourceLine, record);
    }
    const format = formatOf(record);
    if (repeatOf !== undefined && this.passesOverRepeat(record, repeatOf)) {
      // New rows after the repeated ones belong to the session that those were of.
      const opened = this.readersByHeader.get(repeatOf);
      if (opened) this.currentReaders.set(format, opened);
      return undefined;
    }
    const reader = this.readerFor(format, record, span);
    try {
      const call = reader.read(record, span);
      if (!call) return undefined;
      call.exchange.time ??= loggedAt;
      if (format.sessionOpenedBy && this.passesOverCopy(call.exchange, reader)) return undefined;
      call.exchange.conversationName ??= this.source.originOf?.(sourceLine)?.name;
      if (call.replaces) this.calls.delete(call.replaces.span.line);
      this.calls.set(span.line, { exchange: call.exchange, reader });
      if (!call.exchange.onlyStores) this.formatNames.add(format.name);
      const { responseModel, responseId, failed, usage } = call.exchange;
      return {
        exchange: call.exchange,
        body: call.body,
        replaces: call.replaces,
        outcome: { responseModel, responseId, failed, usage },
      };
    } catch (error) {
      if (error instanceof LineFault) return this.addProblem(sourceLine, error.reason);
      throw error;
    }
  }

  private readerFor(format: Format, record: JsonObject, { line }: Span): Reader {
    const current = this.currentReaders.get(format);
    const session = format.sessionOpenedBy?.(record);
    if (current && (session === undefined || current.isReplayed?.(record))) return current;
    const sessions = remembered(this.sessions, format, () => new Map<string | undefined, Reader>());
    const reader = remembered(sessions, session, () => {
      const opened = format.open(this.records);
      this.readers.push(opened);
      return opened;
    });
    this.currentReaders.set(format, reader);
    this.readersByHeader.set(line, reader);
    return reader;
  }

  /** Equal bytes prove a repeat only if they hold a time or an id. Without those, the same thing may have happened twice. */
  private passesOverRepeat(record: JsonObject, firstLine: number): boolean {
    const first = this.calls.get(firstLine)?.exchange;
    if (!first) return 'timestamp' in record || 'ts' in record;
    const isRepeat = (first.time ?? first.id) !== undefined;
    if (isRepeat) this.repeatedCalls++;
    return isRepeat;
  }

  /** A fork may hold its parent's calls as if they were its own. Its first real call then goes on from the parent's. */
  private passesOverCopy({ id, time, span: { line }, history }: Exchange, reader: Reader): boolean {
    if (history) history.previousLine = this.originalLines.get(history.previousLine) ?? history.previousLine;
    if (id === undefined) return false;
    const original = remembered(this.originals, `${id} ${time}`, () => ({ line, reader }));
    if (original.reader === reader) return false;
    this.originalLines.set(line, original.line);
    this.repeatedCalls++;
    return true;
  }

  private addProblem(line: number, reason: LineFaultReason): undefined {
    if (this.badLineCount++ < MAX_LISTED_PROBLEMS)
      this.badLines.push({ line: this.source.lineInOriginal(line), reason, file: this.source.originOf?.(line) });
  }
}
