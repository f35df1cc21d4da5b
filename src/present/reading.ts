import type { Analysis } from '../analysis/model';
import { totalsOf } from '../analysis/totals';
import type { FileFaultReason, Problem } from '../log/faults';

/** The analysis of a log, with what reading it turned up. */
export interface Reading extends Analysis {
  formats: string[];
  models: string[];
  /** The first of the bad lines. */
  problems: Problem[];
  problemCount: number;
  wrongKind: FileFaultReason | undefined;
  /** The paths of its sub-agents' logs. */
  related: string[];
}

export const EMPTY_READING: Reading = {
  requests: [],
  broken: [],
  findings: [],
  totals: totalsOf([]),
  oneHour: undefined,
  formats: [],
  models: [],
  problems: [],
  problemCount: 0,
  wrongKind: undefined,
  related: [],
};
