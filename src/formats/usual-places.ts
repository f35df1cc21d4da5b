import { statSync } from 'node:fs';
import { join } from 'node:path';
import { logsIn, pathsIn } from './folders';

export interface FoundLog {
  path: string;
  producer: string;
  size: number;
  modified: number;
}

export interface Surroundings {
  home: string;
  env: Record<string, string | undefined>;
  workspaces: string[];
}

const PLACES: Record<string, (where: Surroundings) => string[]> = {
  OpenClaw: ({ home, env }) => [
    join(env.OPENCLAW_STATE_DIR ?? join(home, '.openclaw'), 'logs', 'anthropic-payload.jsonl'),
    ...(env.OPENCLAW_ANTHROPIC_PAYLOAD_LOG_FILE ? [env.OPENCLAW_ANTHROPIC_PAYLOAD_LOG_FILE] : []),
  ],
  'Claude Code': ({ home, env }) =>
    pathsIn(join(env.CLAUDE_CONFIG_DIR ?? join(home, '.claude'), 'projects')).flatMap(logsIn),
  'claude-trace': ({ home, workspaces }) =>
    [...workspaces, home].flatMap((root) => logsIn(join(root, '.claude-trace'))),
  'claude-tap': ({ home, workspaces }) =>
    [...workspaces, home].flatMap((root) => pathsIn(join(root, '.traces')).flatMap(logsIn)),
};

/** The logs where their producers put them, newest first. */
export function findLogs(where: Surroundings): FoundLog[] {
  return Object.entries(PLACES)
    .flatMap(([producer, pathsOf]) => [...new Set(pathsOf(where))].flatMap((path) => describe(path, producer)))
    .sort((a, b) => b.modified - a.modified);
}

function describe(path: string, producer: string): FoundLog[] {
  try {
    const stats = statSync(path);
    return stats.isFile() ? [{ path, producer, size: stats.size, modified: stats.mtimeMs }] : [];
  } catch {
    return [];
  }
}
