import type { Item } from '../account/item';
import type { Emptiness } from '../reading/reading';
import type { Carried } from './breakdown';
import type { Tally } from './tally';

/** A request in a log. */
export interface RequestLocation {
  path: string;
  line: number;
}

export interface Skipped {
  path: string;
  /** `code` is the kind of the error, whose message could quote the log. */
  why: Emptiness | { kind: 'crashed'; code: string };
}

/** The requests of one day, project or model. Those that have none are in a group with no name. */
export interface Subtotal {
  name: string | undefined;
  tally: Tally;
  /** One of its logs cannot be judged, so finding no loss does not prove that there was none. */
  isInDoubt: boolean;
}

/** A log, with the logs of its sub-agents. */
export interface SessionTally {
  path: string;
  title: string | undefined;
  agent: string;
  project: string | undefined;
  /** The time of its latest request in the period. */
  time: number | undefined;
  /** It includes the sub-agents. */
  tally: Tally;
  subAgents: { paths: string[]; tally: Tally };
  isInDoubt: boolean;
  costliest: RequestLocation | undefined;
}

/** The same item in several logs, added up. */
export type MergedItem = Item & {
  sessions: number;
  /** Its costliest request. */
  place: RequestLocation;
  /** How many of its breaks came in the middle of a turn, when the agent was waiting and not the user. */
  withinTurn: number;
};

/** Many logs added up, each request once. */
export interface Overview {
  /** The start of the period, in epoch milliseconds. */
  since: number | undefined;
  totals: Tally;
  subAgents: Tally;
  /** In order of time. */
  days: Subtotal[];
  /** This list and the next two are sorted by loss, greatest first. */
  projects: Subtotal[];
  models: Subtotal[];
  sessions: SessionTally[];
  items: MergedItem[];
  skipped: Skipped[];
  carried: Carried<RequestLocation>;
  /** The logs with lines that could not be read, and the sum of those. */
  damaged: { path: string; badLines: number }[];
  badLines: number;
  /** The time of the latest request before the period. */
  latestBefore: number | undefined;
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
