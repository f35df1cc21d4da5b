import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { subagentFolderOf, subagentLogsIn } from '../formats/claude-code/transcript';
import { FileFault, fileFaultOf } from '../log/faults';
import { parentIdOf } from '../places/describe-log';
import { findLogs, type FoundLog, type Surroundings } from '../places/usual-places';
import type { Skipped } from '../present/overview/model';
import { FILE_FAULTS } from '../present/words/faults';

export type LogFile = Omit<FoundLog, 'producer'>;

export interface Found {
  /** Newest first. */
  logs: LogFile[];
  skipped: Skipped[];
}

/** OpenClaw adds to the name of a session that was reset or deleted. */
const LOG_NAME = /\.(jsonl|ndjson)(\.gz|\.zst|\.(reset|deleted)\..+)?$/i;
/** Folders full of other things, and files that agents keep beside their logs. */
const PASSED_OVER = /^(node_modules|\.git|journal\.jsonl|cache-trace\.jsonl|.*\.trajectory\.jsonl)$/;

/** A file that its agent last wrote before `since` has nothing from then on, but may still name a sub-agent's session. */
export function logsInUsualPlaces(where: Surroundings, since = -Infinity): Found {
  const all = findLogs(where);
  const parents = new Set(all.filter(({ modified }) => modified >= since).map(({ parent }) => parent));
  return { logs: all.filter(({ path, modified }) => modified >= since || parents.has(path)), skipped: [] };
}

/** These files with their sub-agents' logs, and the logs in these folders at any depth. */
export function logsAt(paths: readonly string[]): Found {
  const { logs, skipped }: Found = { logs: [], skipped: [] };
  const visited = new Set<string>();
  const visit = (path: string, isGiven: boolean): void => {
    const isLog = isGiven || LOG_NAME.test(path);
    try {
      const stats = statSync(path);
      if (!isLog && !stats.isDirectory()) return;
      // Links can lead to a file twice, or round in a circle.
      const real = realpathSync.native(path);
      if (visited.has(real)) return;
      visited.add(real);
      if (stats.isDirectory()) return entriesOf(path).forEach((entry) => visit(entry, false));
      if (!stats.isFile()) throw new FileFault('not-a-file');
      logs.push({ path, size: stats.size, modified: stats.mtimeMs });
      if (isGiven) subagentLogsIn(subagentFolderOf(path)).forEach((entry) => visit(entry, false));
    } catch (error) {
      const fault = fileFaultOf(error);
      if (isLog || fault === 'forbidden') skipped.push({ path, message: FILE_FAULTS[fault ?? 'missing']() });
    }
  };
  for (const path of paths) visit(resolve(path), true);
  return { logs: withParents(logs).sort((a, b) => b.modified - a.modified), skipped };
}

function entriesOf(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !PASSED_OVER.test(entry.name) && (!entry.isFile() || LOG_NAME.test(entry.name)))
    .map(({ name }) => join(folder, name))
    .sort();
}

/** Away from its usual place, a sub-agent's log still names its parent in the way of its agent. */
function withParents(logs: readonly LogFile[]): LogFile[] {
  const byName = new Map<string | undefined, string>();
  for (const { path } of logs) {
    byName.set(subagentFolderOf(path), path);
    byName.set(/^rollout-.*([\da-f-]{36})\.jsonl/.exec(basename(path))?.[1], path);
    byName.set(/^session-.*-(\w{8})\.jsonl$/.exec(basename(path))?.[1], path);
  }
  const parentNameOf = (path: string): string | undefined => {
    if (basename(path).startsWith('rollout-')) return parentIdOf(path);
    if (basename(dirname(dirname(path))) === 'chats') return basename(dirname(path)).slice(0, 8);
    return /^.*[/\\]subagents(?=[/\\])/.exec(path)?.[0];
  };
  return logs.map((log) => ({ ...log, parent: byName.get(parentNameOf(log.path) ?? '') }));
}
