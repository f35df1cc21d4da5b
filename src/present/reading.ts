import type { Analysis } from '../analysis/model';
import { totalsOf } from '../analysis/totals';
import type { Description } from '../formats/description';
import type { Problem } from '../log/faults';
import type { UnreadableKind } from '../log/file-kind';
import type { Numbering } from '../log/log-source';
import type { SubAgentTotals } from './overview/tally';

/** The analysis of a log, with what reading it turned up. */
export interface Reading extends Analysis {
  formats: string[];
  models: string[];
  /** The first of the bad lines. In an array or pretty-printed JSON, the lines on which the bad records start. */
  problems: Problem[];
  problemCount: number;
  wrongKind: UnreadableKind | undefined;
  /** What a request's `line` counts. */
  numbering: Numbering;
  /** The last line is still being written. */
  isHalfWritten: boolean;
  /** The paths of its sub-agents' logs. */
  subAgentPaths: string[];
  /** What those add, once they have been read. It is not part of `totals`. */
  subAgents?: SubAgentTotals;
  /** Undefined for a log that is not one agent's session. */
  description: Description | undefined;
}

export const EMPTY_READING: Reading = {
  requests: [],
  broken: [],
  findings: [],
  unreadByLoneRequests: 0,
  totals: totalsOf([]),
  followers: [],
  oneHour: undefined,
  formats: [],
  models: [],
  problems: [],
  problemCount: 0,
  wrongKind: undefined,
  numbering: 'lines',
  isHalfWritten: false,
  subAgentPaths: [],
  description: undefined,
};
