import { basename } from 'node:path';
import { healthOf } from '../../assessment/health';
import { isMinorTodo } from '../../assessment/outlook';
import type { Relatives } from '../../reading/relatives';
import { hasPreview } from '../../replay/preview';
import { shorten } from '../../util/text';
import { sourceWordsOfTodo } from '../source-words';
import { printable } from '../visible-text';
import { CAUSES } from '../words/causes';
import * as counted from '../words/counts';
import { problemSentence } from '../words/faults';
import { costliestOf, type FindingWords, minorFindingsSentence } from '../words/findings';
import { type Headline, headlinesOf } from '../words/headlines';
import { type HealthLine, healthSentence } from '../words/health';
import { noticesOf } from '../words/notices';
import { todoCount, todoWords } from '../words/plan';
import { type Catalogue, todoIdOf } from './catalogue';
import { type Identity, identityOf } from './identity';
import { rowId } from './row-id';

const MAX_FINDINGS = 50;
const MAX_CHOICES = 300;

export interface Choice {
  value: string;
  label: string;
}

export interface FindingItem extends FindingWords {
  id: string;
  times: string;
  /** The row of its costliest request. */
  row: string;
  /** It is a step of the plan. */
  isStep: boolean;
  hasDiff: boolean;
  hasPreview: boolean;
  hasSourceWords: boolean;
  isMinor: boolean;
}

/** All that the view shows above the tree. Its size does not grow with the log. */
export interface Summary {
  identity: Identity;
  requests: number;
  headlines: Headline[];
  notices: string[];
  health: HealthLine;
  /** The sentence that is shown in place of the minor findings, and unfolds them. */
  minorFindings: string | undefined;
  findings: FindingItem[];
  unlistedFindings: number;
  problems: { title: string; listed: { line: number; message: string }[]; unlisted: number; canOpen: boolean };
  subAgents: string[];
  choices: Record<'model' | 'conversation' | 'cause', Choice[]>;
  costliestBreak: string | undefined;
}

export function summaryOf(catalogue: Catalogue, relatives: Relatives = {}): Summary {
  const { reading } = catalogue;
  const { broken, models } = reading;
  const costliest = costliestOf(broken);
  const causes = new Set(broken.map((request) => request.break.cause));
  const health = healthOf(reading);
  return {
    identity: identityOf(reading, relatives),
    requests: reading.requests.length,
    headlines: headlinesOf(reading),
    notices: noticesOf(reading),
    health: { kind: health.kind, text: healthSentence(reading, health) },
    findings: catalogue.todos.slice(0, MAX_FINDINGS).map((todo) => {
      const { request: costliestRequest, divergence } = todo.finding.example;
      return {
        ...todoWords(todo, reading),
        isMinor: isMinorTodo(todo),
        isStep: todo.step !== undefined,
        id: todoIdOf(todo),
        times: todoCount(todo),
        row: rowId(costliestRequest.line),
        hasSourceWords: sourceWordsOfTodo(todo).length > 0,
        hasDiff: divergence?.positions !== undefined,
        hasPreview: todo.step !== undefined && hasPreview(todo.step),
      };
    }),
    minorFindings: minorFindingsSentence(reading),
    unlistedFindings: catalogue.todos.slice(MAX_FINDINGS).filter((todo) => !isMinorTodo(todo)).length,
    problems: {
      title: counted.badLines(reading.problemCount),
      listed: reading.problems.map((problem) => ({ line: problem.line, message: problemSentence(problem) })),
      // An editor would show a compressed file's bytes, and not its lines.
      canOpen: !reading.numbering.startsWith('unpacked'),
      unlisted: reading.problemCount - reading.problems.length,
    },
    subAgents: reading.subAgentPaths.map((path) => printable(basename(path))),
    choices: {
      model: models.slice(0, MAX_CHOICES).map((model) => ({ value: model, label: printable(model) })),
      conversation: catalogue.conversations
        .slice(0, MAX_CHOICES)
        .map(({ id, title, text }) => ({ value: id, label: shorten(`${title}  ${text}`.trim(), 60) })),
      cause: [...causes].map((cause) => ({ value: cause, label: CAUSES[cause].label() })),
    },
    costliestBreak: costliest && rowId(costliest.line),
  };
}
