import { readSync, type Stats } from 'node:fs';
import { FileFault, isLocked, MAX_LINE_BYTES } from './faults';
import type { Envelope } from './file-kind';
import { isSameVersion, LogBytes } from './log-bytes';
import type { Span } from './record-source';
import { NEWLINE } from './scan';

export interface Line extends Span {
  /** Valid until the next line is taken. Undefined for a line over the limit. */
  readonly bytes: Buffer | undefined;
  /** False for a last line with no line break, which its writer may not have finished. */
  readonly terminated: boolean;
}

/** Small enough to still be in the processor's cache when its lines are compared. */
export const CHUNK_BYTES = 1024 * 1024;
const SAMPLE_BYTES = 4096;

/** A file of lines that may still be growing. */
export class LineFile {
  readonly bytes: LogBytes;
  /** Bytes that have been given out for good. */
  offset = 0;
  stats: Stats | undefined;
  /** The number of the line at `offset`. */
  line = 1;
  /** The bytes at both ends when it was last refreshed. If they are still there, it is the same file. */
  private samples: { start: number; bytes: Buffer }[] = [];

  constructor(
    readonly path: string,
    envelopes?: readonly Envelope[],
  ) {
    this.bytes = new LogBytes(path, envelopes);
  }

  /** Whether there may be more to read. Throws if what was read before is no longer there. */
  refresh(): boolean {
    try {
      const now = this.bytes.stat();
      if (this.stats && isSameVersion(this.stats, now)) return false;
      if (this.stats && !this.hasOnlyGrown(this.stats, now)) throw new FileFault('changed');
      this.samples = [0, Math.max(0, now.size - SAMPLE_BYTES)].map((start) => ({
        start,
        bytes: this.bytes.read(start, Math.min(SAMPLE_BYTES, now.size)),
      }));
      this.stats = now;
      return true;
    } catch (error) {
      // What has been read still holds, and the next call tries again.
      if (this.stats && isLocked(error)) return false;
      throw error;
    }
  }

  private hasOnlyGrown(before: Stats, now: Stats): boolean {
    const isRewritten = now.size === before.size && now.mtimeMs !== before.mtimeMs;
    if (now.ino !== before.ino || now.size < before.size || isRewritten) return false;
    return this.samples.every(({ start, bytes }) => this.bytes.read(start, bytes.length).equals(bytes));
  }

  /** The lines from `offset` to the size seen by `refresh`. An unterminated one comes again unless accepted. */
  *lines(): Generator<Line> {
    const size = this.stats?.size ?? 0;
    let buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - this.offset + 1));
    let held = 0;
    let position = this.offset;
    const { descriptor, release } = this.bytes.open();
    try {
      while (position < size) {
        if (held > MAX_LINE_BYTES) held = 0;
        else if (held === buffer.length) buffer = Buffer.concat([buffer], Math.min(held * 4, MAX_LINE_BYTES + 1));
        const count = readSync(descriptor, buffer, held, Math.min(buffer.length - held, size - position), position);
        if (count === 0) throw new FileFault('changed');
        const chunk = buffer.subarray(0, held + count);
        const chunkStart = position - held;
        position += count;

        let from = 0;
        for (let end = chunk.indexOf(NEWLINE, held); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
          const line = this.lineEndingAt(chunkStart + end, chunk.subarray(from, end), true);
          from = end + 1;
          this.offset = chunkStart + from;
          this.line++;
          yield line;
        }
        held = chunk.length - from;
        if (from > 0) buffer.copyWithin(0, from, chunk.length);
      }
      if (this.offset < size) yield this.lineEndingAt(size, buffer.subarray(0, held), false);
    } finally {
      release();
    }
  }

  /** Whether the file has more lines than this, those that were given out among them. */
  hasMoreLinesThan(limit: number): boolean {
    let lines = this.line - 1;
    for (let start = this.offset; lines <= limit; start += CHUNK_BYTES) {
      const chunk = this.bytes.read(start, CHUNK_BYTES);
      if (chunk.length === 0) return false;
      for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) lines++;
    }
    return true;
  }

  /** Takes an unterminated line as whole. Its line break, if one comes, ends an empty rest. */
  accept(line: Span): void {
    this.offset = line.start + line.length;
  }

  private lineEndingAt(end: number, bytes: Buffer, terminated: boolean): Line {
    const length = end - this.offset;
    return {
      line: this.line,
      start: this.offset,
      length,
      bytes: length > MAX_LINE_BYTES ? undefined : bytes,
      terminated,
    };
  }
}
