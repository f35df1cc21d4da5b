import { t } from '@vscode/l10n';
import { isPromised, type Item } from '../account/item';
import type { Request } from '../analysis/model';
import type { Reading } from '../reading/reading';
import { type Changer, type Changes, namesIn } from '../replay/changes';
import { isWhole } from '../replay/draft';
import type { ApplicationPlan, Step } from '../replay/plan';
import { BodyWriter } from '../replay/rewrite';
import { changerFor, changesBefore, requestsAt } from '../replay/rewriting';
import { isSameJson } from '../util/json';
import { type BodyDocument, bodyDocument } from './body-document';

/** One request before and after a fix, as it would be sent. */
export interface Preview {
  request: Request;
  before: BodyDocument;
  after: BodyDocument;
  /** Steps before this one have changed `before` already. */
  followsOtherFixes: boolean;
  /** In milliseconds: how much later it is sent. */
  delay: number;
}

/** It is not so if the fix changes only when or where the request is sent. */
export const changesBody = ({ before, after }: Pick<Preview, 'before' | 'after'>): boolean =>
  before.some((text, index) => text !== after[index]);

/** Whether the step changes what a request holds, and not only when or where it is sent. */
export function hasPreview({ step }: Item): boolean {
  return step !== undefined && namesIn(step.changes).some((name) => name !== 'stagger' && name !== 'host');
}

/** The application that an item's step changes. */
export function applicationOf({ step }: Item, { plan }: Reading): ApplicationPlan | undefined {
  return step && plan?.applications.find(({ logLines }) => logLines.includes(step.exampleLine));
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
const MAX_PREDECESSORS = 40;

const indexOf = (line: number, { traffic }: Changer): number =>
  traffic.drafts.findIndex(({ request }) => request.line === line);

/** A large log is replayed in a sample, which need not have the request of a tab that was opened earlier. */
function changerWith(line: number, application: ApplicationPlan, reading: Reading): Changer {
  const known = changers.get(application);
  if (known && indexOf(line, known) >= 0) return known;
  const lines = [...application.replayedLogLines];
  let request = lines.includes(line) ? undefined : requestsAt([line], reading)[0];
  for (let count = 0; request && count <= MAX_PREDECESSORS; count++, request = request.previous)
    lines.push(request.line);
  const changer = changerFor(application, lines, reading, reading.promptOf);
  changers.set(application, changer);
  return changer;
}

/** Undefined if the log lacks the prompt of the request at this line. */
function previewBetween(
  [earlier, all]: [Changes, Changes],
  line: number,
  application: ApplicationPlan,
  reading: Reading,
): Preview | undefined {
  const changer = changerWith(line, application, reading);
  const index = indexOf(line, changer);
  const [before, after] = [earlier, all].map((changes) => changer.draftsWith(changes)[index]);
  if (!before || !after || !isWhole(before.request)) return undefined;

  const { request } = before;
  const writer = new BodyWriter(reading.promptOf);
  const [old, fresh] = [writer.bodyOf(before), writer.bodyOf(after)];
  const documents = (showsEdges: boolean): Pick<Preview, 'before' | 'after'> => ({
    before: bodyDocument(old, request, showsEdges),
    after: bodyDocument(fresh, request, showsEdges),
  });
  const plain = documents(false);
  return {
    request,
    // The line breaks at the ends of texts are shown only where they are all that changes.
    ...(changesBody(plain) ? plain : documents(true)),
    followsOtherFixes: namesIn(earlier).length > 0 && !isSameJson(old, reading.promptOf(request).body),
    delay: (after.time ?? 0) - (before.time ?? 0),
  };
}

const stepsOf = ({ steps, latentSteps }: ApplicationPlan): Step[] => [...steps, ...latentSteps];

function previewOfStep(step: Step, line: number, application: ApplicationPlan, reading: Reading): Preview | undefined {
  const earlier = changesBefore(application, step);
  return previewBetween([earlier, { ...earlier, ...step.changes }], line, application, reading);
}

/** An item's step, after the steps before it. */
export function previewOf(item: Item, reading: Reading): Preview | undefined {
  const application = applicationOf(item, reading);
  const step = application && stepsOf(application)[item.step?.place ?? -1];
  return application && step && previewOfStep(step, item.step?.exampleLine ?? 0, application, reading);
}

/** All steps of an application at once, on that one of their examples which most of them change. */
export function previewOfAll(application: ApplicationPlan, reading: Reading): Preview | undefined {
  const steps = stepsOf(application);
  const changedAt = (line: number): number =>
    steps
      .map((step) => previewOfStep(step, line, application, reading))
      .filter((preview) => preview && (changesBody(preview) || preview.delay > 0)).length;
  const examples = [...new Set(steps.map(({ exampleLine }) => exampleLine))];
  const [best] = examples.map((line) => ({ line, count: changedAt(line) })).sort((a, b) => b.count - a.count);
  return best && previewBetween([{}, changesBefore(application)], best.line, application, reading);
}
