import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { subagentFolderOf, subagentLogsIn } from '../formats/claude-code/transcript';
import { logsIn, logsUnder, pathsIn } from '../formats/folders';
import { transcriptsUnder } from '../formats/openclaw/transcripts';
import { parentIdOf } from './describe-log';
import { RECORDINGS_FOLDER } from './recordings-folder';

interface Located {
  path: string;
  /** For a sub-agent, the log of the session that started it, if that is still there. */
  parent?: string;
}

export interface FoundLog extends Located {
  producer: string;
  size: number;
  modified: number;
}

export interface Surroundings {
  home: string;
  env: Record<string, string | undefined>;
  workspaces: string[];
}

const PLACES: Record<string, (where: Surroundings) => Located[]> = {
  'Claude Code': (where) =>
    pathsIn(join(folderOf(where, 'CLAUDE_CONFIG_DIR', '.claude'), 'projects')).flatMap(claudeCode),
  Codex: (where) => codex(folderOf(where, 'CODEX_HOME', '.codex')),
  'Gemini CLI': (where) => pathsIn(join(folderOf(where, 'GEMINI_CLI_HOME', ''), '.gemini', 'tmp')).flatMap(geminiCli),
  pi: (where) => withoutParents(logsUnder(piSessions(where), 1)),
  OpenClaw: (where) => withoutParents(openClaw(where)),
  Prefixbreak: (where) => inWorkingFolders(where, RECORDINGS_FOLDER, 0),
  'claude-trace': (where) => inWorkingFolders(where, '.claude-trace', 0),
  'claude-tap': (where) => inWorkingFolders(where, '.traces', 1),
};

/** The logs where their producers put them, newest first. */
export function findLogs(where: Surroundings): FoundLog[] {
  const found = Object.entries(PLACES).flatMap(([producer, locate]) =>
    locate(where).flatMap((located) => withStats(located, producer)),
  );
  return [...new Map(found.map((log) => [log.path, log])).values()].sort((a, b) => b.modified - a.modified);
}

const withoutParents = (paths: string[]): Located[] => paths.map((path) => ({ path }));

/**
 * The path in an environment variable. A leading `~` is expanded, as only a shell would have done so. Empty counts as
 * unset.
 */
function pathIn({ env, home }: Surroundings, variable: string): string | undefined {
  return env[variable]?.replace(/^~(?=$|[/\\])/, () => home) || undefined;
}

function folderOf(where: Surroundings, variable: string, inHome: string): string {
  return pathIn(where, variable) ?? join(where.home, inHome);
}

function inWorkingFolders({ home, workspaces }: Surroundings, name: string, depth: number): Located[] {
  return withoutParents([...workspaces, home].flatMap((root) => logsUnder(join(root, name), depth)));
}

/** Sub-agents are found by their folders, because their session's transcript may have been deleted. */
function claudeCode(project: string): Located[] {
  const transcripts = logsIn(project);
  const parents = new Map(transcripts.map((path) => [subagentFolderOf(path), path]));
  const subagents = pathsIn(project)
    .filter((path) => !basename(path).includes('.'))
    .map((session) => join(session, 'subagents'))
    .flatMap((folder) => subagentLogsIn(folder).map((path) => ({ path, parent: parents.get(folder) })));
  return [...withoutParents(transcripts), ...subagents];
}

/**
 * Codex calls a session's file a rollout. A sub-agent's lies among the others, and holds its parent's id, which is also
 * in the parent's file name.
 */
function codex(root: string): Located[] {
  const rollouts = ['sessions', 'archived_sessions']
    .flatMap((folder) => logsUnder(join(root, folder), 3))
    .filter((path) => basename(path).startsWith('rollout-'));
  const byId = new Map(rollouts.map((path) => [/([\da-f-]{36})\.jsonl/.exec(basename(path))?.[1] ?? path, path]));
  return rollouts.map((path) => ({ path, parent: byId.get(parentIdOf(path) ?? '') }));
}

/**
 * A sub-agent's chat is in a folder named after its parent's id. The parent's file name ends in the first 8 characters
 * of that id.
 */
function geminiCli(project: string): Located[] {
  const folder = join(project, 'chats');
  const chats = logsIn(folder);
  return logsUnder(folder, 1).map((path) => {
    if (dirname(path) === folder) return { path };
    return { path, parent: chats.find((chat) => chat.endsWith(`-${basename(dirname(path)).slice(0, 8)}.jsonl`)) };
  });
}

function piSessions(where: Surroundings): string {
  const agent = folderOf(where, 'PI_CODING_AGENT_DIR', '.pi/agent');
  return pathIn(where, 'PI_CODING_AGENT_SESSION_DIR') ?? join(agent, 'sessions');
}

/** Each profile has a state folder of its own. */
function openClaw(where: Surroundings): string[] {
  const inHome = pathsIn(folderOf(where, 'OPENCLAW_HOME', '')).filter((path) =>
    /^\.openclaw(-|$)/.test(basename(path)),
  );
  const states = [pathIn(where, 'OPENCLAW_STATE_DIR') ?? [], inHome].flat();
  return [
    pathIn(where, 'OPENCLAW_ANTHROPIC_PAYLOAD_LOG_FILE') ?? [],
    states.map((state) => join(state, 'logs', 'anthropic-payload.jsonl')),
    states.flatMap((state) => transcriptsUnder(join(state, 'agents'))),
  ].flat();
}

function withStats(located: Located, producer: string): FoundLog[] {
  try {
    const stats = statSync(located.path);
    return stats.isFile() ? [{ ...located, producer, size: stats.size, modified: stats.mtimeMs }] : [];
  } catch {
    return [];
  }
}
