import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { NOT_SEARCHED } from '../log/cassette-folder';
import { FileFault, fileFaultOf, type FileFaultReason } from '../log/faults';
import { envelopeOf, HEAD_BYTES, kindOf } from '../log/file-kind';
import { bytesOf } from '../log/records-in-range';
import { placeOf, sessionPath } from '../log/store-path';
import { isStore, sessionsIn } from '../log/store-source';
import { groupBy } from '../util/maps';
import { ENVELOPES, PRODUCERS, STORES } from '.';
import { hasLogEnding } from './folders';
import type { Surroundings } from './producer';

export interface FoundLog {
  path: string;
  /** For a sub-agent, the log of the session that started it, if that was found too. */
  parent?: string;
  size: number;
  modified: number;
  /** It is one session of a store, so that `size` is only its share, and `modified` alone tells whether it changed. */
  isStored?: boolean;
  /** A `.json` or YAML file that was not named, and may well be no log. */
  isGuess?: boolean;
}

export type UsualLog = FoundLog & { producer: string };

export interface Found {
  /** Newest first. */
  logs: FoundLog[];
  unreadable: { path: string; fault: FileFaultReason }[];
}

const DOCUMENT_NAME = /\.(json|har|ya?ml)(\.gz|\.zst)?$/i;

/** The logs where their producers put them, newest first. */
export function findLogs(where: Surroundings): UsualLog[] {
  const found = PRODUCERS.flatMap((producer) =>
    producer
      .usualLogs(where)
      .flatMap(withStats)
      .map((log) => ({ ...log, producer: producer.name })),
  );
  return withParentsNewestFirst([...new Map(found.map((log) => [log.path, log])).values()]);
}

/** A file that its agent last wrote before `since` has nothing from then on, but may still name a sub-agent's session. */
export function logsInUsualPlaces(where: Surroundings, since = -Infinity): Found {
  const all = findLogs(where);
  const parents = new Set(all.filter(({ modified }) => modified >= since).map(({ parent }) => parent));
  return { logs: all.filter(({ path, modified }) => modified >= since || parents.has(path)), unreadable: [] };
}

/** These files with their sub-agents' logs, and the logs in these folders at any depth. */
export function logsAt(paths: readonly string[]): Found {
  const { logs, unreadable }: Found = { logs: [], unreadable: [] };
  const visited = new Set<string>();
  const visit = (path: string, isGiven: boolean): void => {
    const isLog = isGiven || isLogName(basename(path));
    try {
      const { file, session } = placeOf(path);
      const stats = statSync(file);
      if (!isLog && !stats.isDirectory()) return;
      // Links can lead to a file twice, or round in a circle.
      const real = realpathSync.native(file) + (session ?? '');
      if (visited.has(real)) return;
      visited.add(real);
      if (stats.isDirectory()) return entriesOf(path).forEach((entry) => visit(entry, false));
      if (!stats.isFile()) throw new FileFault('not-a-file');
      const isGuess = !isGiven && DOCUMENT_NAME.test(path);
      if (isGuess && !startsLikeLog(path)) return;
      const all = logsInFile(file, stats);
      const chosen = session ? all.filter((log) => log.path === path || log.parent === path) : all;
      if (session && chosen.length === 0) return void logs.push({ path, size: 0, modified: stats.mtimeMs });
      for (const log of chosen) logs.push({ ...log, isGuess });
      for (const producer of isGiven ? PRODUCERS : [])
        producer.subAgentLogsOf?.(path).forEach((log) => visit(log, false));
    } catch (error) {
      const fault = fileFaultOf(error);
      if (isLog || fault === 'forbidden') unreadable.push({ path, fault: fault ?? 'missing' });
    }
  };
  for (const path of paths) visit(resolve(path), true);
  return { logs: withParentsNewestFirst(logs), unreadable };
}

/** The files that add to the logs in a folder. */
export function companionsIn(folder: string): string[] {
  return PRODUCERS.flatMap((producer) => producer.companionsIn?.(folder) ?? []);
}

/** The folder in which the agent ran, for a log that a recorder keeps there. */
export function projectAround(path: string): string | undefined {
  const steps = path.split(sep);
  const at = steps.findLastIndex((step) => PRODUCERS.some(({ folderInProject }) => folderInProject === step));
  return at > 0 ? steps.slice(0, at).join(sep) : undefined;
}

function isLogName(name: string): boolean {
  if (PRODUCERS.some(({ otherFiles }) => otherFiles?.test(name))) return false;
  return hasLogEnding(name) || DOCUMENT_NAME.test(name) || PRODUCERS.some(({ oddLogNames }) => oddLogNames?.test(name));
}

/** A folder has many `.json` files, and of those only an array of objects or a producer's document is worth reading. */
function startsLikeLog(path: string): boolean {
  const head = bytesOf(path, 0, HEAD_BYTES);
  if (kindOf(head) === 'gzip' || kindOf(head).startsWith('utf-16')) return true;
  if (envelopeOf(head, ENVELOPES)) return true;
  const text = head.toString().trimStart();
  return /^\[\s*\{/.test(text) || PRODUCERS.some(({ documentStart }) => documentStart?.test(text));
}

/** The file, or each session of a store. A store that cannot be listed stays one log, whose reading gives the cause. */
function logsInFile(path: string, { size, mtimeMs }: Stats): FoundLog[] {
  if (hasLogEnding(path) || !isStore(path)) return [{ path, size, modified: mtimeMs }];
  try {
    return sessionsIn(path, STORES).map(({ id, parent, modified }, _, all) => ({
      path: sessionPath(path, id),
      parent: parent && sessionPath(path, parent),
      size: Math.ceil(size / all.length),
      modified,
      isStored: true,
    }));
  } catch (error) {
    if (!fileFaultOf(error)) throw error;
    const journal = statSync(`${path}-wal`, { throwIfNoEntry: false });
    return [{ path, size, modified: Math.max(mtimeMs, journal?.size ? journal.mtimeMs : 0) }];
  }
}

function entriesOf(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => (entry.isFile() ? isLogName(entry.name) : !NOT_SEARCHED.includes(entry.name)))
    .map(({ name }) => join(folder, name))
    .sort();
}

function withParentsNewestFirst<Log extends FoundLog>(logs: readonly Log[]): Log[] {
  const parents = new Map<string, string>();
  for (const { family } of PRODUCERS) {
    const byName = groupBy(logs, ({ path }) => family?.nameOf(path));
    for (const { path } of logs) {
      const [parent] = byName.get(family?.parentNameOf(path) ?? '') ?? [];
      if (parent) parents.set(path, parent.path);
    }
  }
  return logs
    .map((log) => ({ ...log, parent: parents.get(log.path) ?? log.parent }))
    .sort((a, b) => b.modified - a.modified);
}

function withStats(path: string): FoundLog[] {
  try {
    const stats = statSync(path);
    return stats.isFile() ? logsInFile(path, stats) : [];
  } catch {
    return [];
  }
}
