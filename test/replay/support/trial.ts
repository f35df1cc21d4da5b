import { isPromised } from '../../../src/account/item';
import { healthOf } from '../../../src/assessment/health';
import { linesOfReading } from '../../../src/present/words/list';
import { readingOf } from '../../support/sessions';
import { run } from './application';
import { following } from './developer';

/** Runs the applications, and has their log judged. Each step knows which of them it is about. */
export function judged(apps) {
  const { records, sent, cost } = run(apps);
  const reading = readingOf(records);
  let promised = reading.totals.cost;
  const steps = linesOfReading(reading)
    .filter(({ item }) => isPromised(item))
    .map(({ item, summary, advice }) => ({
      changes: item.step.changes,
      summary,
      advice,
      promised: (promised -= item.saving),
      about: new Set(item.shares.map(({ line }) => sent[line - 1].app.name)),
    }));
  return { cost, steps, health: healthOf(reading).kind, reading, records };
}

/** Takes the steps of the plan one by one, and runs the applications after each. */
export function trialOf(apps) {
  const before = judged(apps);
  let [changed, cost] = [apps, before.cost];
  const steps = before.steps.map((step) => {
    changed = changed.map((app) => (step.about.has(app.name) ? following(step, app) : app));
    const costBefore = cost;
    cost = run(changed).cost;
    return { ...step, costBefore, cost, error: (cost - step.promised) / before.cost };
  });
  return { before, steps, changed, after: steps.length > 0 ? judged(changed) : before };
}
