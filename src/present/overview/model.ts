import type { Cause, Finding, Habit } from '../../analysis/model';
import type { Loss, Tally } from './tally';

/** A request in a log. */
export interface RequestLocation {
  path: string;
  line: number;
}

export interface Skipped {
  path: string;
  message: string;
}

/** The requests of one day, project or model. Those that have none are in a group with no name. */
export interface Subtotal {
  name: string | undefined;
  tally: Tally;
  /** One of its logs cannot show that its cache works, so that no loss found is no proof of none. */
  isInDoubt: boolean;
}

/** A log, with the logs of its sub-agents. */
export interface SessionTally {
  path: string;
  title: string | undefined;
  agent: string;
  project: string | undefined;
  /** Of its latest request in the period. */
  time: number | undefined;
  /** With the sub-agents. */
  tally: Tally;
  subAgents: { paths: string[]; tally: Tally };
  isInDoubt: boolean;
  costliest: RequestLocation | undefined;
}

/** The findings of all logs that have one key. */
export interface MergedFinding {
  key: string;
  kind: Finding['kind'];
  cause: Cause | Habit;
  isMinor: boolean;
  loss: Loss;
  sessions: number;
  /** Its costliest request, with what that one's log says of it. */
  example: RequestLocation & { summary: string; advice: string; isFromKnownAgent: boolean };
  /** Of expiries: the shortest lifetime that ran out, and how many fell within a turn, where the agent was waiting. */
  pauses: { lifetime: number; withinTurn: number } | undefined;
}

/** Many logs added up, each request once. */
export interface Overview {
  /** The start of the period, in epoch milliseconds. */
  since: number | undefined;
  totals: Tally;
  subAgents: Tally;
  /** In order of time. */
  days: Subtotal[];
  /** These four start with the greatest loss. */
  projects: Subtotal[];
  models: Subtotal[];
  sessions: SessionTally[];
  findings: MergedFinding[];
  skipped: Skipped[];
  badLines: number;
  /** Copies of requests that are counted in another log. */
  repeated: number;
  /** Requests that are left out because, having no time, they cannot be placed in the period. */
  undated: number;
  progress: Progress;
}

export interface Progress {
  logsRead: number;
  logs: number;
  /** By bytes, from 0 to 1. */
  part: number;
}
