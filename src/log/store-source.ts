import { crc32 } from 'node:zlib';
import type { JsonObject } from '../util/json';
import { Database } from './database';
import { FileFault, isLocked, MAX_LINE_BYTES } from './faults';
import { kindOf } from './file-kind';
import { fileVersionOf } from './file-version';
import { parseLine } from './line-parser';
import type { RecordSource, SourceRecord } from './record-source';
import { bytesOf } from './records-in-range';
import { threadParser } from './sharing-parser';
import { placeOf, sessionPath } from './store-path';

export interface StoredSession {
  id: string;
  /** For a sub-agent, the id of the session that started it. */
  parent?: string;
  /** In epoch milliseconds. It moves whenever the session's records change. */
  modified: number;
}

/** How a producer keeps many sessions in one SQLite file. The file holds credentials too, so only these queries run. */
export interface Store {
  recognises(database: Database): boolean;
  /** The tables whose rows become the records, by their `session_id`. A file need not have all of them. */
  readonly rowTables: readonly string[];
  /** Oldest first, without reading their records. With `only`, just that one and its sub-agents, found by index. */
  sessionsIn(database: Database, only?: string): StoredSession[];
  /** A session's records, each as a line of JSON. */
  linesOf(database: Database, session: string): Iterable<string>;
}

export function isStore(file: string): boolean {
  return kindOf(bytesOf(file, 0, 16)) === 'store';
}

/** Throws FileFault if the file cannot be read as one of these stores. */
export function sessionsIn(file: string, stores: readonly Store[], only?: string): StoredSession[] {
  const database = new Database(file);
  try {
    return storeOf(database, stores).sessionsIn(database, only);
  } finally {
    database.close();
  }
}

function storeOf(database: Database, stores: readonly Store[]): Store {
  const store = stores.find((one) => one.recognises(database));
  if (!store) throw new FileFault('unknown-store');
  return store;
}

/** The records of one session of a store, or of all if the path names none. */
export class StoreSource implements RecordSource {
  readonly numbering = 'unpacked-records';
  readonly wrongKind = undefined;
  readonly unfinished = undefined;
  modified: number | undefined;
  related: string[] = [];
  private readonly place: ReturnType<typeof placeOf>;
  private chosen: StoredSession[] = [];
  private sessionsBegun = 0;
  private versions = { file: '', sessions: '' };
  /** Of the lines that were given out. Rows can change in place, and the reading must then start again. */
  private readonly checksums: number[] = [];

  constructor(
    readonly path: string,
    private readonly stores: readonly Store[],
  ) {
    this.place = placeOf(path);
  }

  refresh(): boolean {
    const { file, session } = this.place;
    const before = this.versions;
    const fileVersion = fileVersionOf(file);
    if (fileVersion === '') throw new FileFault('missing');
    if (fileVersion === before.file) return false;
    try {
      const all = sessionsIn(file, this.stores, session);
      this.chosen = all.filter(({ id }) => session === undefined || id === session);
      this.related = all.flatMap(({ id, parent }) => (parent && parent === session ? sessionPath(file, id) : []));
    } catch (error) {
      // What has been read still holds, and the next call tries again.
      if (before.file && isLocked(error)) return false;
      throw error;
    }
    if (this.chosen.length === 0) throw new FileFault(session === undefined ? 'empty' : 'missing');
    this.modified = this.chosen.at(-1)?.modified;
    this.versions = { file: fileVersion, sessions: JSON.stringify([this.chosen, this.related]) };
    return this.versions.sessions !== before.sessions;
  }

  *newRecords(): Generator<(SourceRecord | undefined)[]> {
    for (const record of this.recordsWith('')) yield [record];
  }

  /** Whole lines that lack `mustContain` are passed over unparsed. */
  *recordsWith(mustContain: string): Generator<SourceRecord | undefined> {
    const { checksums, chosen } = this;
    const database = new Database(this.place.file);
    let line = 0;
    try {
      for (const [index, { id }] of chosen.entries()) {
        this.sessionsBegun = index + 1;
        for (const text of storeOf(database, this.stores).linesOf(database, id)) {
          const [known, checksum] = [checksums[line++], crc32(text)];
          if (known === checksum) continue;
          if (known !== undefined) throw new FileFault('changed');
          checksums.push(checksum);
          if (text.endsWith('}') && !text.includes(mustContain)) continue;
          const parsed =
            text.length > MAX_LINE_BYTES
              ? { record: 'too-long' as const }
              : parseLine(Buffer.from(text), (json) => threadParser().parseUnshared(json));
          yield parsed && { ...parsed, span: { line, start: 0, length: 0 } };
        }
      }
    } finally {
      database.close();
    }
    if (line < checksums.length) throw new FileFault('changed');
  }

  get progress(): number {
    return Math.max(0, this.sessionsBegun - 1) / (this.chosen.length || 1);
  }

  /** The session that is being read counts as read, so that a long one at the start cannot mislead. */
  isOver(times: number): boolean {
    const begun = new Set(this.chosen.slice(0, this.sessionsBegun).map(({ id }) => id));
    if (this.chosen.length <= begun.size) return false;
    const database = new Database(this.place.file);
    const rows = { begun: 0, all: 0 };
    try {
      for (const table of storeOf(database, this.stores).rowTables.filter((name) => database.has(name))) {
        for (const row of database.all(`SELECT session_id, count(*) AS count FROM ${table} GROUP BY session_id`)) {
          rows.all += Number(row.count);
          if (begun.has(String(row.session_id))) rows.begun += Number(row.count);
        }
      }
    } finally {
      database.close();
    }
    return rows.begun > 0 && rows.all > rows.begun * times;
  }

  /** No store holds prompts, so nothing asks for a record twice. */
  recordAt(): JsonObject {
    throw new FileFault('changed');
  }

  prepare = (): Promise<void> => Promise.resolve();
  beside = (): undefined => undefined;
  lineInOriginal = (line: number): number => line;
  close = (): void => undefined;
}
