import type { Listing } from '../account/list';
import type { PromptSource } from '../analysis/model';
import { totalsOf } from '../analysis/totals';
import type { Description } from '../formats/description';
import { checkMemory } from '../log/capacity';
import { FileFault, type FileFaultReason, namesTheFile, type Problem } from '../log/faults';
import type { UnreadableKind } from '../log/file-kind';
import type { Numbering } from '../log/record-source';
import type { Plan } from '../replay/plan';
import { planFor } from '../replay/planner';
import { groupBy } from '../util/maps';

/**
 * All that is known of a log at one moment: its analysis, and facts about the file, such as lines that could not be
 * read.
 */
export interface Reading extends Listing {
  /** It reads from disk, so it works only while the log is open. */
  promptOf: PromptSource;
  formats: string[];
  models: string[];
  /** The first of the bad lines. In an array or pretty-printed JSON, the lines on which the bad records start. */
  problems: Problem[];
  problemCount: number;
  /** Calls that the log has more than once, and that count once. */
  repeatedCalls: number;
  /** Set if the file cannot be a log at all, such as an empty file or an archive. */
  wrongKind: UnreadableKind | undefined;
  /** What a request's `line` counts. */
  numbering: Numbering;
  /** The last line is still being written. */
  isHalfWritten: boolean;
  /** The paths of its sub-agents' logs. */
  subAgentPaths: string[];
  /** Empty until their logs have been read. They are not part of `totals`. */
  subAgents: readonly SubAgent[];
  /** Undefined for a log that is not one agent's session. */
  description: Description | undefined;
}

export interface SubAgent {
  path: string;
  /** Undefined if the file cannot be read. */
  reading: Reading | undefined;
}

export const EMPTY_READING: Reading = {
  requests: [],
  broken: [],
  findings: [],
  totals: totalsOf([]),
  followers: [],
  survivedPauses: new Map(),
  plan: undefined,
  items: [],
  unusedSetting: undefined,
  account: undefined,
  promptOf() {
    throw new FileFault('changed');
  },
  formats: [],
  models: [],
  problems: [],
  problemCount: 0,
  repeatedCalls: 0,
  wrongKind: undefined,
  numbering: 'lines',
  isHalfWritten: false,
  subAgentPaths: [],
  subAgents: [],
  description: undefined,
};

/** Why a log has no requests. */
export type Emptiness =
  | { kind: 'file'; fault: FileFaultReason }
  | { kind: 'half-written' | 'no-model-calls' }
  /** `problem` is the one that says most about the file. */
  | { kind: 'bad-lines'; problem: Problem };

/** Undefined if it has some. */
export function emptinessOf({ requests, wrongKind, problems, isHalfWritten }: Reading): Emptiness | undefined {
  if (requests.length > 0) return undefined;
  if (wrongKind) return { kind: 'file', fault: wrongKind };
  const [commonest] = [...groupBy(problems, ({ reason }) => reason).values()].sort((a, b) => b.length - a.length);
  const problem = problems.find(({ reason }) => namesTheFile(reason)) ?? commonest?.[0];
  if (problem) return { kind: 'bad-lines', problem };
  return { kind: isHalfWritten ? 'half-written' : 'no-model-calls' };
}

export function* planningOf(reading: Reading): Generator<void, Plan> {
  const steps = planFor(reading, reading.promptOf, reading.description !== undefined);
  for (let step = steps.next(); ; step = steps.next()) {
    checkMemory();
    if (step.done) return step.value;
    yield;
  }
}
