import { join } from 'node:path';
import type { Row } from '../../log/database';
import { FileFault, MAX_UNPACKED } from '../../log/faults';
import type { Store } from '../../log/store-source';
import { unzstd } from '../../log/zstd';
import { pathsIn } from '../folders';

/** Sessions that were reset or deleted, each as the whole text of its transcript. */
const ARCHIVES = 'session_transcript_archives';
/** Idle sessions, which OpenClaw has moved out of the table. */
const COLD_ARCHIVES = 'session_transcript_cold_archives';

const STORE_NAME = 'openclaw-agent.sqlite';

export function storesUnder(agentsFolder: string): string[] {
  return pathsIn(agentsFolder).flatMap((agent) =>
    pathsIn(join(agent, 'agent')).filter((path) => path.endsWith(STORE_NAME)),
  );
}

/** What cannot be unpacked becomes a cut line, and so a listed problem. */
function unpacked(blob: Row[string] | undefined): string {
  try {
    if (!(blob instanceof Uint8Array)) return '{';
    const { text, isCut } = unzstd(blob, MAX_UNPACKED.bytesAtAnyRatio);
    return isCut || text.length === 0 ? `${text.toString()}{` : text.toString();
  } catch (error) {
    if (error instanceof FileFault) return '{';
    throw error;
  }
}

/** Each row is one line of the transcript that OpenClaw used to keep in a file. */
export const openClawStore: Store = {
  recognises: (database) => database.has('transcript_events'),
  rowTables: ['transcript_events'],

  sessionsIn(database, only) {
    const [filter, values] = only === undefined ? ['', []] : ['WHERE session_id = ?', [only]];
    const lastEvent =
      'SELECT created_at FROM transcript_events WHERE session_id = w.session_id ORDER BY seq DESC LIMIT 1';
    const rows = [
      ...(database.has(ARCHIVES)
        ? database.all(`SELECT session_id, created_at AS modified FROM ${ARCHIVES} ${filter}`, ...values)
        : []),
      ...database.all(
        `SELECT session_id, max(updated_at, coalesce((${lastEvent}), 0)) AS modified FROM session_windows w ${filter} ORDER BY created_at`,
        ...values,
      ),
    ];
    const byId = new Map(rows.map((row) => [String(row.session_id), Number(row.modified)]));
    return [...byId].map(([id, modified]) => ({ id, modified }));
  },

  *linesOf(database, session) {
    const rowsIn = (table: string, columns: string): Row[] =>
      database.has(table) ? database.all(`SELECT ${columns} FROM ${table} WHERE session_id = ?`, session) : [];
    if (rowsIn(COLD_ARCHIVES, '1').length > 0) throw new FileFault('archived-session');
    let isLive = false;
    for (const { event_json: text, event_zstd: packed } of database.inSequence('transcript_events', session)) {
      if (text === undefined) throw new FileFault('newer-store');
      isLive = true;
      yield typeof text === 'string' ? text : unpacked(packed);
    }
    for (const { encoding, archive_blob: blob } of isLive ? [] : rowsIn(ARCHIVES, 'encoding, archive_blob'))
      yield* (encoding === 'zstd' ? unpacked(blob) : Buffer.from(blob as Uint8Array).toString()).split('\n');
  },
};
