import { basename } from 'node:path';
import type { Finding } from '../../analysis/model';
import { shorten } from '../../log/text';
import { count, withPlus } from '../figures';
import { tame } from '../visible-text';
import { CAUSES } from '../words/causes';
import * as counted from '../words/counts';
import { LINE_FAULTS } from '../words/faults';
import { costliestOf, findingWords, type FindingWords } from '../words/findings';
import { cleanBillOf, type Headline, headlinesOf, noticesOf } from '../words/overview';
import { type Catalogue, findingIdOf } from './catalogue';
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
  hasDiff: boolean;
}

/** How the log stands, in one sentence. */
export interface LogVerdict {
  tone: 'healthy' | 'losing' | 'unproven';
  text: string;
}

/** All that the view shows above the tree. Its size does not grow with the log. */
export interface Summary {
  requests: number;
  headlines: Headline[];
  notices: string[];
  verdict: LogVerdict | undefined;
  findings: FindingItem[];
  unlistedFindings: number;
  problems: { title: string; listed: { line: number; message: string }[]; unlisted: number };
  related: string[];
  choices: Record<'model' | 'conversation' | 'cause', Choice[]>;
  costliestBreak: string | undefined;
}

/** Whether a finding's loss lacks that of some of its breaks. */
function leavesOutSome({ requests, turns, wasted }: Finding): boolean {
  const field = wasted === undefined ? 'lostTokens' : 'wasted';
  return turns !== undefined && requests.some((request) => request.break?.[field] === undefined);
}

export function summaryOf(catalogue: Catalogue): Summary {
  const { reading } = catalogue;
  const { broken, models } = reading;
  const costliest = costliestOf(broken);
  const causes = new Set(broken.map((request) => request.break.cause));
  const cleanBill = cleanBillOf(reading);
  return {
    requests: reading.requests.length,
    headlines: headlinesOf(reading),
    notices: noticesOf(reading),
    verdict: cleanBill && { tone: cleanBill.isHealthy ? 'healthy' : 'unproven', text: cleanBill.text },
    findings: reading.findings.slice(0, MAX_FINDINGS).map((finding) => {
      const worst = costliestOf(finding.requests) ?? finding.requests[0];
      const divergence = finding.turns ? worst.break?.divergences[0] : finding.divergence;
      const words = findingWords(finding, reading);
      return {
        ...words,
        loss: withPlus(words.loss, leavesOutSome(finding)),
        id: findingIdOf(finding),
        times: `${count(finding.requests.length)}×`,
        row: rowId(worst.line),
        hasDiff: divergence?.positions !== undefined,
      };
    }),
    unlistedFindings: Math.max(0, reading.findings.length - MAX_FINDINGS),
    problems: {
      title: counted.badLines(reading.problemCount),
      listed: reading.problems.map(({ line, reason }) => ({ line, message: LINE_FAULTS[reason]() })),
      unlisted: reading.problemCount - reading.problems.length,
    },
    related: reading.related.map((path) => tame(basename(path))),
    choices: {
      model: models.slice(0, MAX_CHOICES).map((model) => ({ value: model, label: tame(model) })),
      conversation: catalogue.conversations
        .slice(0, MAX_CHOICES)
        .map(({ id, title, text }) => ({ value: id, label: shorten(`${title}  ${text}`.trim(), 60) })),
      cause: [...causes].map((cause) => ({ value: cause, label: CAUSES[cause].label() })),
    },
    costliestBreak: costliest && rowId(costliest.line),
  };
}
