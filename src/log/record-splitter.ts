import { BACKSLASH, CLOSE_ARRAY, CLOSE_OBJECT, COMMA, isSpace, NEWLINE, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from './scan';

const SPACE = 0x20;

/**
 * Puts each record of a JSON array, or of pretty-printed JSON, on a line of its own.
 *
 * It only finds where records end, and passes their bytes on. Parsing is left to the reader of lines,
 * so a record gives the same result in every layout, and a damaged one costs only itself.
 */
export class RecordSplitter {
  /** For each line put out, the line of the input on which it starts. */
  readonly startLines: number[] = [];
  private isInArray = false;
  /** Objects of the envelope that have opened and not closed, and whether it is in a string. */
  private readonly envelope = { depth: 0, inString: false, isEscaped: false };
  /** `stray` is text between records. It gets a line too, and so becomes a listed problem. */
  private place: 'envelope' | 'between' | 'record' | 'stray';
  /** The last characters of the envelope, without white space. */
  private envelopeEnd = '';
  private depth = 0;
  private inString = false;
  private isEscaped = false;
  private line = 1;
  private indent = 0;
  private atLineStart = true;
  /** The indent of the line on which the record starts, or -1 if its fields are not indented further. */
  private recordIndent = 0;

  /** With a `field`, the records are in the arrays of that name, and the envelope around those is left out. */
  constructor(private readonly field?: string) {
    this.place = field === undefined ? 'between' : 'envelope';
  }

  /** Whether the input so far stops within the array of records, or within its envelope. */
  get isUnclosed(): boolean {
    return this.isInArray || this.envelope.depth > 0;
  }

  split(chunk: Buffer): Buffer {
    const output = Buffer.allocUnsafe(2 * chunk.length);
    let length = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] as number;
      if (byte === NEWLINE) {
        // No string holds a line break. It is kept as a control character, which makes that record invalid.
        if (this.place === 'record') output[length++] = this.inString ? 0 : SPACE;
        if (this.place === 'stray') output[length++] = this.endLine();
        this.startInputLine();
      } else if (this.place === 'envelope') this.passEnvelope(byte);
      else if (this.inString) {
        output[length++] = byte;
        this.inString = this.isEscaped || byte !== QUOTE;
        this.isEscaped = !this.isEscaped && byte === BACKSLASH;
      } else if (this.atLineStart && isSpace(byte)) this.indent++;
      else {
        if (this.startsNextRecord(byte)) output[length++] = this.endLine();
        if (this.take(byte)) output[length++] = byte;
        if (this.place === 'record' && this.depth === 0) output[length++] = this.endLine();
      }
    }
    return output.subarray(0, length);
  }

  /** Within a string the quotes would be escaped, so only a field's name can match. */
  private passEnvelope(byte: number): void {
    if (isSpace(byte)) {
      if (this.atLineStart) this.indent++;
      return;
    }
    this.atLineStart = false;
    this.followEnvelope(byte);
    const opening = `"${this.field}":[`;
    this.envelopeEnd = (this.envelopeEnd + String.fromCharCode(byte)).slice(-opening.length);
    if (this.envelopeEnd === opening) [this.place, this.isInArray] = ['between', true];
  }

  private followEnvelope(byte: number): void {
    const { envelope } = this;
    if (byte === QUOTE && !envelope.isEscaped) envelope.inString = !envelope.inString;
    envelope.isEscaped = !envelope.isEscaped && byte === BACKSLASH;
    if (!envelope.inString) envelope.depth += Number(byte === OPEN_OBJECT) - Number(byte === CLOSE_OBJECT);
  }

  private startInputLine(): void {
    this.line++;
    this.indent = 0;
    this.atLineStart = true;
    this.inString = this.isEscaped = false;
  }

  private endLine(): number {
    this.place = 'between';
    return NEWLINE;
  }

  /** A record that was cut off never closes, but the indent shows where the next one starts. */
  private startsNextRecord(byte: number): boolean {
    if (byte !== OPEN_OBJECT || this.place === 'between') return false;
    return this.place === 'stray' || (this.atLineStart && this.indent <= this.recordIndent);
  }

  /** Follows a byte outside a string, and returns whether it belongs in the output. */
  private take(byte: number): boolean {
    const isFirstOnLine = this.atLineStart;
    this.atLineStart = false;
    if (this.place === 'between') {
      if (byte === OPEN_ARRAY || byte === CLOSE_ARRAY) this.isInArray = byte === OPEN_ARRAY;
      if (byte === CLOSE_ARRAY && this.field !== undefined) this.place = 'envelope';
      if (isSpace(byte) || byte === COMMA || byte === OPEN_ARRAY || byte === CLOSE_ARRAY) return false;
      this.place = byte === OPEN_OBJECT ? 'record' : 'stray';
      this.depth = 0;
      this.recordIndent = this.indent;
      this.startLines.push(this.line);
    }
    if (byte === QUOTE) {
      this.inString = true;
      if (isFirstOnLine && this.indent <= this.recordIndent) this.recordIndent = -1;
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) this.depth++;
    else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) this.depth--;
    return true;
  }
}
