import { dirname, join } from 'node:path';
import type { Records } from '../../log/record-source';
import { recordsInRange } from '../../log/records-in-range';
import { asCount } from '../../util/fields';
import { asString, dig, type Json } from '../../util/json';
import { logsUnder } from '../folders';

/** Enough to reach back to the parent's last request, past the results of its tool calls. */
const TAIL_BYTES = 1024 * 1024;
/** A file that Codex has compressed since can be read only from its start. */
const MAX_UNPACKED_BYTES = 16 * TAIL_BYTES;
const CODEX_HOME = /^(.*)[/\\](?:archived_sessions|sessions[/\\]\d{4}[/\\]\d\d[/\\]\d\d)$/;

/**
 * A fork may copy none of its parent's rows, and name the parent and the place in its file instead. These are the last
 * rows before that place. There are none if the parent's file is gone.
 */
export function rowsBeforeFork(historyBase: Json | undefined, fork: Records): ReturnType<typeof recordsInRange> | [] {
  const parentId = asString(dig(historyBase, 'thread_id'));
  const end = asCount(dig(historyBase, 'end_byte_offset'));
  const folder = fork.beside(dirname);
  const parent = parentId && end && folder && rolloutOf(parentId, folder);
  if (!parent) return [];
  if (parent.endsWith('.zst')) return end <= MAX_UNPACKED_BYTES ? recordsInRange(parent, 0, end) : [];
  const length = Math.min(end, TAIL_BYTES);
  return recordsInRange(parent, end - length, length);
}

/** The id is only compared with the names of files, so it cannot lead outside Codex's folders. */
function rolloutOf(sessionId: string, forkFolder: string): string | undefined {
  const findIn = (folder: string, depth: number): string | undefined =>
    logsUnder(folder, depth).find((path) => path.replace(/\.zst$/, '').endsWith(`-${sessionId}.jsonl`));
  const home = CODEX_HOME.exec(forkFolder)?.[1];
  return (
    findIn(forkFolder, 0) ?? (home && (findIn(join(home, 'sessions'), 3) ?? findIn(join(home, 'archived_sessions'), 3)))
  );
}
