import type { Setting } from '../apis/api';

/** Events after which Claude Code often sends another prefix, although its rows do not show the change itself. */
export const CLUES = ['resumed', 'first-tool-search', 'mcp-instructions'] as const;
export type Clue = (typeof CLUES)[number];

export const ADDITION_KINDS = ['reply', 'result', 'user'] as const;

/** Text that has entered the context: the model's reply, a tool's results, or the user's words and attachments. */
export interface Addition {
  kind: (typeof ADDITION_KINDS)[number];
  /** The tool that a result is from, if the log has its call. */
  tool?: string;
  /** In bytes. */
  size: number;
}

/** What a log with no bodies tells of a request's place in its conversation. */
export interface History {
  /** The line of the request that this one goes on from. */
  previousLine: number | undefined;
  /** What the user has said since then. */
  ask: string | undefined;
  /** Since then, a summary has replaced the conversation. */
  compacted: boolean;
  /** Since then, old tool results have been cleared. */
  resultsCleared?: boolean;
  /** Since then, an earlier message has been changed or taken out. */
  edited?: boolean;
  /** Those that have happened since then. */
  clues?: Partial<Record<Clue, boolean>>;
  /** How many blocks have been added since then, if the log shows each one. */
  addedBlocks?: number;
  /** What the rows show to have been added since then. */
  added?: Addition[];
  /** In milliseconds. The agent's own backend promises no lifetime, and often loses an entry after this long. */
  likelyLifetime?: number;
  /** The log has lost a row since then, which may have been a request or a compaction. */
  hasGap?: boolean;
  /** The settings that the log notes, such as the effort. */
  settings?: Partial<Record<Setting, string>>;
}
