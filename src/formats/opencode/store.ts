import type { Database, Row } from '../../log/database';
import type { Store } from '../../log/store-source';
import { asString, isObject, type Json, tryParse } from '../../util/json';
import { messageRows, sessionRow } from './transcript';

const tablesIn = (database: Database, ...tables: string[]): string[] => tables.filter((table) => database.has(table));
/** An upgraded file keeps the tables of version 1, and both may have a session. The newer one is listed last. */
const sessionTablesIn = (database: Database): string[] => tablesIn(database, 'session', 'session_v2');

const dataIn = ({ data }: Row): Json | undefined => tryParse(String(data));

/** A line that cannot be read is passed on as one, so that it is listed as a problem. */
function linesOfMessage(row: Row, partsOf: () => Json[]): string[] {
  const data = dataIn(row);
  if (!isObject(data)) return ['{'];
  const message = typeof row.type === 'string' ? { ...data, type: row.type } : data;
  return messageRows(message, partsOf()).map((one) => JSON.stringify(one));
}

function* linesOfVersion1(database: Database, session: string): Generator<string> {
  for (const { id } of database.all('SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id', session)) {
    const partsOf = (): Json[] =>
      database
        .all('SELECT data FROM part WHERE message_id = ? ORDER BY id', String(id))
        .map((row) => dataIn(row) ?? null);
    for (const row of database.all('SELECT data FROM message WHERE id = ?', String(id)))
      yield* linesOfMessage(row, partsOf);
  }
}

export const openCodeStore: Store = {
  recognises: (database) =>
    sessionTablesIn(database).length > 0 &&
    (database.has('session_message') || (database.has('message') && database.has('part'))),

  rowTables: ['message', 'session_message'],

  sessionsIn(database, only) {
    const [filter, values] = only === undefined ? ['', []] : ['WHERE id = ? OR parent_id = ?', [only, only]];
    // A reply is filled in without touching its session's row.
    const lastMessages = tablesIn(database, ...this.rowTables).map(
      (table) =>
        `coalesce((SELECT time_updated FROM ${table} WHERE session_id = s.id ORDER BY time_created DESC LIMIT 1), 0)`,
    );
    const rows = sessionTablesIn(database).flatMap((table) =>
      database.all(
        `SELECT id, parent_id, max(time_updated, ${lastMessages.join()}) AS modified FROM ${table} s ${filter} ORDER BY time_created`,
        ...values,
      ),
    );
    return [...new Map(rows.map((row) => [row.id, row])).values()].map(({ id, parent_id, modified }) => ({
      id: String(id),
      parent: asString(parent_id as Json),
      modified: Number(modified),
    }));
  },

  *linesOf(database, session) {
    const headers = sessionTablesIn(database).flatMap((table) =>
      database.all(`SELECT id, title, directory FROM ${table} WHERE id = ?`, session),
    );
    yield JSON.stringify(sessionRow(headers.at(-1) as Json));
    // Version 1 notes a few events in `session_message` too, but no replies.
    const newReply = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'assistant' LIMIT 1";
    const isVersion2 =
      !database.has('message') || (database.has('session_message') && database.all(newReply, session)[0]);
    if (!isVersion2) yield* linesOfVersion1(database, session);
    else for (const row of database.inSequence('session_message', session)) yield* linesOfMessage(row, () => []);
  },
};
