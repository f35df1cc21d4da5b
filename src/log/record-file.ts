import { FileFault, LineFault, type LineFaultReason, type Problem } from './faults';
import { isObject, type JsonObject } from './json';
import { LineFile, type Span } from './line-file';
import { lengthOfByteOrderMark, OPEN_OBJECT, skipSpace } from './scan';
import { threadParser } from './sharing-parser';

export interface ParsedLine {
  span: Span;
  /** The line's object, or why it has none. */
  record: JsonObject | LineFaultReason;
}

/** Only new text takes memory. */
const BATCH = { lines: 64, newBytes: 512 * 1024 };

/** A JSON Lines file, read from where the last reading stopped. */
export class RecordFile extends LineFile {
  /** A last line that does not parse. It is half-written or cut off; only time can tell which. */
  unfinished: Problem | undefined;
  /** Whether lines are likely to repeat parts of earlier ones. It changes only the speed. */
  expectsRepeats = true;
  private readonly parser = threadParser();
  /** The last line that was taken as whole before its line break came. */
  private acceptedLine = 0;

  constructor(
    path: string,
    /** The fields that may hold a body as a string of JSON, which is then parsed too. */
    private readonly bodyFields: readonly string[] = [],
  ) {
    super(path);
  }

  /** With `mustContain`, other lines are passed over unparsed, and show up as undefined. */
  *entries(mustContain?: string): Generator<ParsedLine | undefined> {
    this.unfinished = undefined;
    for (const { bytes, terminated, line, start, length } of this.lines()) {
      const span = { line, start, length };
      const passedOver = mustContain !== undefined && !bytes?.includes(mustContain);
      const record = passedOver ? undefined : this.parse(bytes);
      if (record && line === this.acceptedLine) throw new FileFault('changed');
      if (!terminated && typeof record === 'string') {
        this.unfinished = { line, reason: record };
        return;
      }
      if (!terminated && record) {
        this.accept(span);
        this.acceptedLine = line;
      }
      yield record && { span, record };
    }
  }

  /** Long lines flush the processor's cache, so later stages run faster on many records at a time. */
  *batches(): Generator<ParsedLine[]> {
    const batch: ParsedLine[] = [];
    let [lines, start] = [0, this.parser.newBytes];
    for (const entry of this.entries()) {
      if (entry) batch.push(entry);
      if (++lines < BATCH.lines && this.parser.newBytes - start < BATCH.newBytes) continue;
      [lines, start] = [0, this.parser.newBytes];
      yield batch.splice(0);
    }
    yield batch;
  }

  /** A record that was read before. */
  recordAt({ start, length }: Span): JsonObject {
    const bytes = this.source.read(start, length);
    const record = bytes.length === length ? this.parse(bytes) : undefined;
    if (!isObject(record)) throw new FileFault('changed');
    return record;
  }

  private parse(bytes: Buffer | undefined): ParsedLine['record'] | undefined {
    if (!bytes) return 'too-long';
    // Files joined with `cat` have a byte order mark in the middle, too.
    const start = skipSpace(bytes, lengthOfByteOrderMark(bytes));
    if (start === bytes.length) return undefined;
    if (bytes[start] !== OPEN_OBJECT) return 'not-a-record';
    try {
      const line = bytes.subarray(start);
      const { parser, expectsRepeats, bodyFields } = this;
      return (expectsRepeats ? parser.parse(line, bodyFields) : parser.parseUnshared(line)) as JsonObject;
    } catch (error) {
      if (error instanceof LineFault) return error.reason;
      throw error;
    }
  }
}
