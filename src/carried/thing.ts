import type { Addition } from '../formats/history';

/** Something that a context carries, and that every later request reads again. */
export type Thing =
  /** `start` is all that comes before the first reply. `summary` is what a compaction leaves beside that. */
  | { kind: 'start' | 'summary' | 'user' | 'reply' | 'unplaced'; name?: undefined }
  /** The results of one tool, or of all tools of one MCP server. */
  | { kind: 'tool' | 'server'; name: string };

export const START: Thing = { kind: 'start' };
export const SUMMARY: Thing = { kind: 'summary' };
export const REPLY: Thing = { kind: 'reply' };
export const UNPLACED: Thing = { kind: 'unplaced' };

/** Claude Code and Codex write `mcp__server__tool`, and Gemini CLI `mcp_server_tool`. */
const MCP_TOOL = /^mcp__(.+?)__.|^mcp_([^_]+)_./;

export function thingOfTool(name: string): Thing & { name: string } {
  const [, long, short] = MCP_TOOL.exec(name) ?? [];
  const server = long ?? short;
  return server === undefined ? { kind: 'tool', name } : { kind: 'server', name: server };
}

export function thingOf({ kind, tool }: Pick<Addition, 'kind' | 'tool'>): Thing {
  if (kind !== 'result') return { kind };
  return tool === undefined ? UNPLACED : thingOfTool(tool);
}

export const keyOfThing = ({ kind, name = '' }: Thing): string => `${kind} ${name}`;

/** A number for each group of things that can be dropped from a context apart from the others. */
export type ByGroup = [replies: number, results: number, others: number];

export function groupOf({ kind }: Thing): 0 | 1 | 2 {
  return kind === 'reply' ? 0 : kind === 'tool' || kind === 'server' ? 1 : 2;
}

/** So much of a thing. */
export interface Part {
  thing: Thing;
  size: number;
}
