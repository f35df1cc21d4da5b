import { t } from '@vscode/l10n';
import { structuredPatch } from 'diff';
import { isPromised, type Item } from '../account/item';
import type { Request } from '../analysis/model';
import type { Reading } from '../reading/reading';
import { type Changer, type Changes, namesIn } from '../replay/changes';
import { isWhole } from '../replay/draft';
import type { ApplicationPlan, Step } from '../replay/plan';
import { BodyWriter } from '../replay/rewrite';
import { changerFor, changesBefore } from '../replay/rewriting';
import type { JsonObject } from '../util/json';
import { shorten } from '../util/text';
import { bodyDocument } from './prompt-document';
import { printable } from './visible-text';

/** One request before and after a fix, as it would be sent. */
export interface Preview {
  request: Request;
  before: JsonObject;
  after: JsonObject;
  /** Steps before this one have changed `before` already. */
  followsOtherFixes: boolean;
  /** In milliseconds: how much later it is sent. */
  delay: number;
}

/** Whether the step changes what a request holds, and not only when or where it is sent. */
export function hasPreview({ step }: Item): boolean {
  return step !== undefined && namesIn(step.changes).some((name) => name !== 'stagger' && name !== 'host');
}

/** The application that an item's step changes. */
export function applicationOf({ step }: Item, { plan }: Reading): ApplicationPlan | undefined {
  return step && plan?.applications.find(({ lines }) => lines.includes(step.exampleLine));
}

/** Why the list has no step with this number. Undefined if it has, or none is asked for. */
export function whyNoStep({ items }: Reading, number: number | undefined): string | undefined {
  const item = items[(number ?? 0) - 1];
  if (number === undefined || (item?.step && isPromised(item))) return undefined;
  const steps = items.filter((one) => one.step && isPromised(one)).length;
  if (steps === 0) return t('This log has no fix that changes a request.');
  return t('There is no fix {0}. The last one is {1}.', number, steps);
}

/** The changes of the list's steps up to this number, or of all its steps, for each application that has any. */
export function changesUpTo(reading: Reading, lastStep: number | undefined): Map<ApplicationPlan, Changes> {
  const all = new Map<ApplicationPlan, Changes>();
  for (const item of reading.items.slice(0, lastStep)) {
    const application = applicationOf(item, reading);
    if (application) all.set(application, { ...all.get(application), ...item.step?.changes });
  }
  return all;
}

/** Reading an application's text again takes a moment, and both sides of a preview need it. */
const changers = new WeakMap<ApplicationPlan, Changer>();

/** With `isWholePlan`, the step's example with all steps of its application. Undefined if the log lacks its prompt. */
export function previewOf(item: Item, reading: Reading, isWholePlan = false): Preview | undefined {
  const [shown, application] = [item.step, applicationOf(item, reading)];
  if (!shown || !application) return undefined;
  const changer = changers.get(application) ?? changerFor(application, 'replayed', reading, reading.promptOf);
  changers.set(application, changer);

  const step = [...application.steps, ...application.latentSteps][shown.place] as Step;
  const earlier = isWholePlan ? {} : changesBefore(application, step);
  const all = isWholePlan ? changesBefore(application) : { ...earlier, ...step.changes };
  const index = changer.traffic.drafts.findIndex(({ request }) => request.line === shown.exampleLine);
  const [before, after] = [earlier, all].map((changes) => changer.draftsWith(changes)[index]);
  if (!before || !after || !isWhole(before.request)) return undefined;

  const writer = new BodyWriter(reading.promptOf);
  return {
    request: before.request,
    before: writer.bodyOf(before),
    after: writer.bodyOf(after),
    followsOtherFixes: before !== changer.traffic.drafts[index],
    delay: (after.time ?? 0) - (before.time ?? 0),
  };
}

const CONTEXT_LINES = 3;
const MAX_LINE_LENGTH = 200;

/** The lines of a unified diff, without its header. Long lines are cut, and credentials are masked. */
export function diffLinesOf({ before, after }: Preview): string[] {
  const { hunks } = structuredPatch('', '', bodyDocument(before), bodyDocument(after), '', '', {
    context: CONTEXT_LINES,
  });
  return hunks.flatMap(({ lines }) => ['@@', ...lines.map((line) => printable(shorten(line, MAX_LINE_LENGTH)))]);
}
