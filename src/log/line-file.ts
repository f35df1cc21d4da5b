import { closeSync, openSync, readSync, type Stats, statSync } from 'node:fs';
import { FileFault, MAX_LINE_BYTES } from './faults';

/** Where a line is in its file. `line` counts from 1. */
export interface Span {
  readonly line: number;
  readonly start: number;
  readonly length: number;
}

export interface Line extends Span {
  /** Valid until the next line is taken. Undefined for a line over the limit. */
  readonly bytes: Buffer | undefined;
  /** False for a last line with no line break, which its writer may not have finished. */
  readonly terminated: boolean;
}

/** Small enough to still be in the processor's cache when its lines are compared. */
export const CHUNK_BYTES = 1024 * 1024;
const LANDMARK_BYTES = 4096;
const NEWLINE = 0x0a;

/** A file of lines that may still be growing. It is open only while it is being read. */
export class LineFile {
  /** Bytes that have been given out for good. */
  offset = 0;
  stats: Stats | undefined;
  private line = 1;
  private landmarks: { start: number; bytes: Buffer }[] = [];

  constructor(readonly path: string) {}

  /** Whether there may be more to read. Throws if what was read before is no longer there. */
  refresh(): boolean {
    const before = this.stats;
    const now = statSync(this.path);
    if (!now.isFile()) throw new FileFault(now.isDirectory() ? 'folder' : 'not-a-file');
    if (before && now.size === before.size && now.ctimeMs === before.ctimeMs && now.ino === before.ino) return false;

    const rewritten = before && now.size === before.size && now.mtimeMs !== before.mtimeMs;
    const moved = this.landmarks.some(({ start, bytes }) => !this.read(start, bytes.length).equals(bytes));
    if (before && (now.ino !== before.ino || now.size < before.size || rewritten || moved)) {
      throw new FileFault('changed');
    }
    this.stats = now;
    this.landmarks = [0, Math.max(0, now.size - LANDMARK_BYTES)].map((start) => ({
      start,
      bytes: this.read(start, Math.min(LANDMARK_BYTES, now.size)),
    }));
    return true;
  }

  /** The lines from `offset` to the size seen by `refresh`. An unterminated one comes again unless accepted. */
  *lines(): Generator<Line> {
    const size = this.stats?.size ?? 0;
    let buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - this.offset + 1));
    let held = 0;
    let position = this.offset;
    const file = openSync(this.path, 'r');
    try {
      while (position < size) {
        if (held > MAX_LINE_BYTES) held = 0;
        else if (held === buffer.length) buffer = Buffer.concat([buffer], Math.min(held * 4, MAX_LINE_BYTES + 1));
        const count = readSync(file, buffer, held, Math.min(buffer.length - held, size - position), position);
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
      closeSync(file);
    }
  }

  /** Takes an unterminated line as whole. Its line break, if one comes, ends an empty rest. */
  accept(line: Span): void {
    this.offset = line.start + line.length;
  }

  read(start: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    const file = openSync(this.path, 'r');
    try {
      return bytes.subarray(0, readSync(file, bytes, 0, length, start));
    } finally {
      closeSync(file);
    }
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
