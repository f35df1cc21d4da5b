import type { Item } from '../account/item';
import type { Reading } from '../reading/reading';
import { type ChangeName, type Changes, namesIn } from '../replay/changes';
import type { ApplicationPlan } from '../replay/plan';
import { MONTH, type PerRequest, projected, type Projection, type StepPerRequest } from './projection';

/** Undefined without a bill in dollars. */
export function perRequestOf({ requests, totals, plan, items }: Reading): PerRequest | undefined {
  const answered = requests.filter(({ failed }) => !failed);
  const priced = answered.filter(({ cost }) => cost !== undefined).length;
  if (totals.cost === undefined || priced === 0 || plan?.unit === 'tokens') return undefined;
  const times = answered.flatMap(({ exchange }) => exchange.time ?? []);
  return {
    requests: answered.length,
    span: (times.at(-1) ?? 0) - (times[0] ?? 0),
    cost: totals.cost / priced,
    steps: items.flatMap((item) => {
      if (item.saving === undefined) return [];
      const application = plan?.applications.find(({ name }) => name === item.application);
      return {
        id: item.id,
        saving: item.saving / priced,
        needless: application && needlessnessOf(item, application, answered.length),
      };
    }),
  };
}

/** `monthly` is the number of requests a month that the user gave. */
export function projectionOf(reading: Reading, monthly: number | undefined): Projection | undefined {
  const perRequest = perRequestOf(reading);
  return perRequest && projected(perRequest, monthly);
}

function needlessnessOf({ step, setup }: Item, application: ApplicationPlan, all: number): StepPerRequest['needless'] {
  const changes: Changes = step?.changes ?? {};
  const isForRareCalls = (name: ChangeName): boolean =>
    name === 'lifetime' ? changes.lifetime !== 'usual' : changes[name] === 'none' && application.isSparse;
  const names = namesIn(changes);
  if (!names.some(isForRareCalls)) return undefined;
  // From there on, the application's own calls come within one lifetime of each other.
  const from = (MONTH / setup.lifetime) * (all / application.logLines.length);
  return { from, isWhole: names.every(isForRareCalls) };
}
