import { costliestBreakIn } from '../../analysis/ranking';
import { healthOf } from '../../assessment/health';
import { perRequestOf } from '../../assessment/per-request';
import type { PerRequest } from '../../assessment/projection';
import type { Relatives } from '../../reading/relatives';
import { shorten } from '../../util/text';
import { hasPreview } from '../fix-preview';
import { sourceWordsOfItem } from '../source-words';
import { printable } from '../visible-text';
import { applicationNames } from '../words/applications';
import { accountParts, type Breakdown } from '../words/breakdown';
import { CAUSES } from '../words/causes';
import * as counted from '../words/counts';
import { problemSentence } from '../words/faults';
import { type Headline, headlinesOf } from '../words/headlines';
import { type HealthLine, healthSentence } from '../words/health';
import { type ListLine, minorSentence, sectionsOf } from '../words/list';
import { noticesOf } from '../words/notices';
import type { Catalogue } from './catalogue';
import { applicationIdOf, rowId } from './row-id';
import { type Identity, identityOf, subAgentNamesOf } from './identity';

const MAX_FINDINGS = 50;
const MAX_CHOICES = 300;

export interface Choice {
  value: string;
  label: string;
}

export interface FindingItem extends Omit<ListLine, 'item' | 'number'> {
  id: string;
  /** The row of its costliest request. */
  row: string;
  /** The heading of its part of the list. */
  section: string;
  /** As the filter knows it. Empty for an item of a ready-made agent. */
  applicationId: string;
  isFix: boolean;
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
  /** What a month is projected from. */
  perRequest: PerRequest | undefined;
  /** The sentence that is shown in place of the minor findings, and unfolds them. */
  minorFindings: string | undefined;
  findings: FindingItem[];
  unlistedFindings: number;
  problems: { title: string; listed: { line: number; message: string }[]; unlisted: number; canOpen: boolean };
  subAgents: string[];
  choices: Record<'application' | 'model' | 'conversation' | 'cause', Choice[]>;
  /** The account's parts. What its reads paid for is asked for only when it is shown. */
  parts: Breakdown<never>['parts'];
  /** The breakdown takes room from the rows, so it opens by itself only for an agent's session with nothing to fix. */
  opensBreakdown: boolean;
  costliestBreak: string | undefined;
}

export function summaryOf(catalogue: Catalogue, relatives: Relatives = {}): Summary {
  const { reading } = catalogue;
  const { broken, models } = reading;
  const costliestBreak = costliestBreakIn(broken);
  const causes = new Set(broken.map((request) => request.break.cause));
  const applications = reading.description ? [] : (reading.plan?.applications ?? []);
  const names = applicationNames(applications);
  const health = healthOf(reading);
  return {
    identity: identityOf(reading, relatives),
    requests: reading.requests.length,
    headlines: headlinesOf(reading),
    notices: noticesOf(reading),
    health: { kind: health.kind, text: healthSentence(reading, health) },
    perRequest: perRequestOf(reading),
    findings: sectionsOf(catalogue.lines.slice(0, MAX_FINDINGS)).flatMap(({ title, lines }) =>
      lines.map(({ item, ...words }) => ({
        ...words,
        id: item.id,
        section: title,
        applicationId: applications.filter(({ name }) => name === item.application).map(applicationIdOf)[0] ?? '',
        isFix: item.status === 'fix',
        isMinor: item.isMinor,
        row: rowId(item.example.line),
        hasSourceWords: sourceWordsOfItem(item, reading).length > 0,
        hasDiff: item.story.divergence?.positions !== undefined,
        hasPreview: hasPreview(item),
      })),
    ),
    minorFindings: minorSentence(reading.items),
    unlistedFindings: reading.items.slice(MAX_FINDINGS).filter(({ isMinor }) => !isMinor).length,
    problems: {
      title: counted.badLines(reading.problemCount),
      listed: reading.problems.map((problem) => ({ line: problem.line, message: problemSentence(problem) })),
      // An editor would show a compressed file's bytes, and not its lines.
      canOpen: !reading.numbering.startsWith('unpacked'),
      unlisted: reading.problemCount - reading.problems.length,
    },
    subAgents: subAgentNamesOf(reading),
    parts: accountParts(reading.account, reading.totals.estimated > 0),
    opensBreakdown: reading.description !== undefined && health.kind === 'healthy',
    choices: {
      application: applications
        .slice(0, MAX_CHOICES)
        .map((one, index) => ({ value: applicationIdOf(one), label: names[index] ?? '' })),
      model: models.slice(0, MAX_CHOICES).map((model) => ({ value: model, label: printable(model) })),
      conversation: catalogue.conversations
        .slice(0, MAX_CHOICES)
        .map(({ id, title, text }) => ({ value: id, label: shorten(`${title}  ${text}`.trim(), 60) })),
      cause: [...causes].map((cause) => ({ value: cause, label: CAUSES[cause].label() })),
    },
    costliestBreak: costliestBreak && rowId(costliestBreak.line),
  };
}
