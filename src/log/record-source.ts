import type { LineFaultReason, LostFile, Problem } from './faults';
import type { UnreadableKind } from './file-kind';
import type { JsonObject } from '../util/json';

/** Where a record is in its source, so that it can be read again. `line` counts from 1, and no two records share it. */
export interface Span {
  readonly line: number;
  readonly start: number;
  readonly length: number;
  /** Its index within the record at `start`, if that wraps others. */
  readonly part?: number;
}

export interface SourceRecord {
  span: Span;
  /** Its object, or why it has none. */
  record: JsonObject | LineFaultReason;
  /** The time that a logger wrote beside it. */
  loggedAt?: number;
  /** The line of an earlier record with the very same bytes. */
  repeatOf?: number;
}

/** What a log's line numbers count. */
export type Numbering =
  /** The lines of the file. */
  | 'lines'
  /** The lines of text that no editor can open: it was compressed, or came through a pipe. */
  | 'unpacked-lines'
  /** The records of an array, or of pretty-printed JSON. */
  | 'records'
  | 'unpacked-records';

/** All that a format may ask of the place that its records come from. */
export interface Records {
  readonly path: string;
  /** A record that was read before. Throws FileFault('changed') if it is gone. */
  recordAt(span: Span): JsonObject;
  /** The path of something that belongs to the log, which `locate` derives from the log's own. A pipe has none. */
  beside(locate: (logPath: string) => string): string | undefined;
}

/** The records of one log, wherever they are kept. The log may still be growing. */
export interface RecordSource extends Records {
  /** Does what takes long before a reading, such as unpacking. A pipe is taken only for the `only-reading`. */
  prepare(occasion: 'next-reading' | 'only-reading'): Promise<void>;
  /** Whether there may be new records. Throws FileFault('changed') if the earlier ones are no longer there. */
  refresh(): boolean;
  /** The records since the last call, a few at a time. Undefined stands for a line with none, such as a blank one. */
  newRecords(): Iterable<readonly (SourceRecord | undefined)[]>;
  /** How much of it has been read, from 0 to 1. */
  readonly progress: number;
  /** Whether it has over so many times the records that have been read. It counts them, and parses none. */
  isOver(times: number): boolean;
  /** When it was last written, in epoch milliseconds. */
  readonly modified: number | undefined;
  /** Set if it cannot be a log at all, such as an empty file or an archive. */
  readonly wrongKind: UnreadableKind | undefined;
  /** A last line that does not parse. It is half-written or cut off; only time can tell which. */
  readonly unfinished: Problem | undefined;
  readonly numbering: Numbering;
  /** Where a record starts in the text that the user has. */
  lineInOriginal(line: number): number;
  /** Where it is made of several files, the one that a record came from. */
  originOf?(line: number): LostFile | undefined;
  /** The logs of its sub-agents, where the source knows them and its records do not. */
  readonly related?: readonly string[];
  close(): void;
}
