import { checkMemory } from './capacity';
import { FileFault, type LostFile, type Problem } from './faults';
import { type Envelope, HEAD_BYTES, type UnreadableKind, unreadableKindOf } from './file-kind';
import { isObject, type JsonObject } from '../util/json';
import { LineFile } from './line-file';
import { type ParsedLine, parseLine } from './line-parser';
import type { LogBytes } from './log-bytes';
import type { Numbering, RecordSource, SourceRecord, Span } from './record-source';
import { RepeatedLines } from './repeated-lines';
import { CLOSE_OBJECT, OPEN_OBJECT } from './scan';
import { threadParser } from './sharing-parser';

/** What the formats know that helps to parse their lines. */
export interface ParsingHints {
  /** The fields that may hold a body as a string of JSON, which is then parsed too. */
  bodyFields: readonly string[];
  envelopes?: readonly Envelope[];
  /** Whether the lines after this record are likely to repeat parts of earlier ones. It changes only the speed. */
  expectsRepeatsAfter(record: JsonObject): boolean;
}

/** Only new text takes memory. */
const BATCH = { lines: 64, newBytes: 512 * 1024 };

/** A line is held as text, as parsed values and as the text that is hashed, with up to two bytes a character. */
const HEAP_BYTES_PER_BYTE = 6;

const NO_HINTS: ParsingHints = { bodyFields: [], expectsRepeatsAfter: () => true };

const hasEndsOfRecord = (line: Buffer): boolean => line[0] === OPEN_OBJECT && line.includes(CLOSE_OBJECT, -2);

/** A file of JSON records, read from where the last reading stopped. */
export class RecordFile implements RecordSource {
  wrongKind: UnreadableKind | undefined;
  readonly bytes: LogBytes;
  private readonly file: LineFile;
  private readonly parser = threadParser();
  private readonly repeats = new RepeatedLines(({ start, length }) => this.bytes.read(start, length));
  private expectsRepeats = true;
  /** The last line that was taken as whole before its line break came. */
  private acceptedLine = 0;
  private unparsedEnd: Problem | undefined;

  constructor(
    readonly path: string,
    private readonly hints = NO_HINTS,
  ) {
    this.file = new LineFile(path, hints.envelopes);
    this.bytes = this.file.bytes;
  }

  prepare(occasion: 'next-reading' | 'only-reading'): Promise<void> {
    return occasion === 'only-reading' ? this.bytes.convertOnce() : this.bytes.convert();
  }

  refresh(): boolean {
    if (!this.file.refresh()) return false;
    this.wrongKind = unreadableKindOf(this.bytes.read(0, HEAD_BYTES));
    return true;
  }

  /** Parsing a long line empties the processor's cache, so later stages run faster on many records in a row. */
  *newRecords(): Generator<(SourceRecord | undefined)[]> {
    const batch: (SourceRecord | undefined)[] = [];
    let start = this.parser.newBytes;
    for (const record of this.recordsWith(undefined)) {
      if (batch.push(record) < BATCH.lines && this.parser.newBytes - start < BATCH.newBytes) continue;
      yield batch.splice(0);
      start = this.parser.newBytes;
    }
    yield batch;
  }

  /** With `mustContain`, other lines are passed over unparsed, unless their ends show that they are damaged. */
  *recordsWith(mustContain: string | undefined): Generator<SourceRecord | undefined> {
    this.unparsedEnd = undefined;
    for (const { bytes, terminated, line, start, length } of this.wrongKind ? [] : this.file.lines()) {
      const span = { line, start, length };
      const passedOver = mustContain !== undefined && bytes && hasEndsOfRecord(bytes) && !bytes.includes(mustContain);
      const { record, loggedAt } = (passedOver ? undefined : this.parse(bytes)) ?? {};
      if (record && line === this.acceptedLine) throw new FileFault('changed');
      if (!terminated && typeof record === 'string') {
        this.unparsedEnd = { line, reason: record };
        return;
      }
      if (!terminated && record) {
        this.file.accept(span);
        this.acceptedLine = line;
      }
      if (isObject(record)) this.expectsRepeats = this.hints.expectsRepeatsAfter(record);
      const repeatOf = bytes && isObject(record) ? this.repeats.add(bytes, span) : undefined;
      yield record && { span, record, loggedAt, repeatOf };
    }
  }

  recordAt({ start, length }: Span): JsonObject {
    const bytes = this.bytes.read(start, length);
    const record = bytes.length === length ? this.parse(bytes)?.record : undefined;
    if (!isObject(record)) throw new FileFault('changed');
    return record;
  }

  beside(locate: (logPath: string) => string): string | undefined {
    return this.bytes.beside(locate);
  }

  lineInOriginal(line: number): number {
    return this.bytes.lineInOriginal(line);
  }

  originOf(line: number): LostFile | undefined {
    return this.bytes.originOf(line);
  }

  get unfinished(): Problem | undefined {
    return this.unparsedEnd ?? (this.bytes.isCut ? { line: this.file.line, reason: 'ends-early' } : undefined);
  }

  get progress(): number {
    return this.file.offset / (this.file.stats?.size ?? 1);
  }

  isOver(times: number): boolean {
    return this.file.hasMoreLinesThan(Math.round((this.file.line - 1) * times));
  }

  get modified(): number | undefined {
    return this.bytes.modified;
  }

  get numbering(): Numbering {
    return this.bytes.numbering;
  }

  close(): void {
    this.bytes.close();
    this.parser.forgetHuge();
  }

  private parse(line: Buffer | undefined): ParsedLine | undefined {
    if (!line) return { record: 'too-long' };
    if (line.length > BATCH.newBytes) checkMemory(line.length * HEAP_BYTES_PER_BYTE);
    const { parser, hints } = this;
    return parseLine(line, (json) =>
      this.expectsRepeats ? parser.parse(json, hints.bodyFields) : parser.parseUnshared(json),
    );
  }
}
