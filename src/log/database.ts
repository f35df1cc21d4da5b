import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { FileFault, fileFaultOf, type FileFaultReason } from './faults';

export type Row = Record<string, string | number | Uint8Array | null>;

/** The part of `node:sqlite` that is used. Node 20 has neither the module nor its types. */
interface Connection {
  prepare(sql: string): { all(...values: (string | number)[]): Row[] };
  close(): void;
}
type Sqlite = { DatabaseSync: new (path: string, options: { readOnly: true }) => Connection } | undefined;

/** By SQLite's result code. 1 is a query that names a table or a column which is not there. */
const FAULTS: Record<number, FileFaultReason> = {
  1: 'newer-store',
  5: 'locked',
  6: 'locked',
  8: 'forbidden',
  14: 'forbidden',
};

const LOCKLESS = process.platform === 'win32' ? 'win32-none' : 'unix-none';

/** An agent's SQLite file, open for reading. Each query ends before it returns, so none holds up the agent. */
export class Database {
  private readonly connection: Connection;
  private readonly tables: Set<unknown>;

  constructor(path: string) {
    let opened: Opened;
    try {
      opened = open(path);
    } catch (error) {
      if (fileFaultOf(error) !== 'forbidden') throw error;
      opened = openWithoutSideFiles(path);
    }
    ({ connection: this.connection, tables: this.tables } = opened);
  }

  has(table: string): boolean {
    return this.tables.has(table);
  }

  all(sql: string, ...values: (string | number)[]): Row[] {
    return orFault(() => this.connection.prepare(sql).all(...values));
  }

  /** The rows of one session in a table that numbers them in `seq`, a few to a query. */
  *inSequence(table: string, session: string): Generator<Row> {
    const sql = `SELECT * FROM ${table} WHERE session_id = ? AND seq > ? ORDER BY seq LIMIT 64`;
    for (
      let rows = this.all(sql, session, -1);
      rows.length > 0;
      rows = this.all(sql, session, Number(rows.at(-1)?.seq))
    )
      yield* rows;
  }

  close(): void {
    this.connection.close();
  }
}

interface Opened {
  connection: Connection;
  tables: Set<unknown>;
}

function open(location: string, pragma?: string): Opened {
  const sqlite = loadSqlite();
  if (!sqlite) throw new FileFault('needs-node-22');
  const connection = orFault(() => new sqlite.DatabaseSync(location, { readOnly: true }));
  const all = (sql: string): Row[] => orFault(() => connection.prepare(sql).all());
  try {
    if (pragma) all(`PRAGMA ${pragma}`);
    return {
      connection,
      tables: new Set(all("SELECT name FROM sqlite_master WHERE type = 'table'").map(({ name }) => name)),
    };
  } catch (error) {
    connection.close();
    throw error;
  }
}

/**
 * Even to read, SQLite makes a `-wal` and a `-shm` file, which a read-only folder forbids. An agent that had the store
 * open would have made both, so there is no writer to share locks with. A `-wal` that is left over still holds rows.
 */
function openWithoutSideFiles(path: string): Opened {
  const { href } = pathToFileURL(path);
  return existsSync(`${path}-wal`)
    ? open(`${href}?vfs=${LOCKLESS}`, 'locking_mode = EXCLUSIVE')
    : open(`${href}?immutable=1`);
}

/** Node 22 warns that the module is experimental, which is no news about the user's log. */
function loadSqlite(): Sqlite {
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = () => undefined;
  try {
    return 'getBuiltinModule' in process ? (process.getBuiltinModule('node:sqlite') as Sqlite) : undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}

function orFault<T>(use: () => T): T {
  try {
    return use();
  } catch (error) {
    const { errcode } = error as { errcode?: number };
    throw errcode === undefined ? error : new FileFault(FAULTS[errcode & 0xff] ?? 'damaged-store');
  }
}
