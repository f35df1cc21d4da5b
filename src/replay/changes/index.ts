import { LRUCache } from 'lru-cache';
import type { Draft } from '../draft';
import type { Action, Change, Traffic } from './change';
import { edits } from './edits';
import { lengthen } from './lengthen';
import { lifetime } from './lifetime';
import { markHistory } from './mark-history';
import { markShared } from './mark-shared';
import { move } from './move';
import { order } from './order';
import { cacheKey, host, textField } from './routes';
import { settings } from './settings';
import { stagger } from './stagger';
import { system } from './system';
import { tools } from './tools';
import { keepTranscript, splitTranscript } from './transcript';
import { trims } from './trims';

/** In the order in which they are applied and explained: what is sent, in which order, how it is marked, when and where. */
const ALL = {
  tools,
  system,
  settings,
  edits,
  trims,
  keepTranscript,
  textField,
  order,
  move,
  lengthen,
  markHistory,
  splitTranscript,
  markShared,
  lifetime,
  stagger,
  cacheKey,
  host,
};

export type ChangeName = keyof typeof ALL;

export const CHANGES: Record<ChangeName, Change> = ALL;

export const CHANGE_NAMES = Object.keys(CHANGES) as ChangeName[];

/** Some changes, each with its value. What is absent stays as it was logged. */
export type Changes = { [Name in ChangeName]?: (typeof ALL)[Name] extends Change<infer Value> ? Value : never };

export const namesIn = (changes: Changes): ChangeName[] => CHANGE_NAMES.filter((name) => changes[name] !== undefined);

export const actionsOf = (changes: Changes): Action[] => [
  ...new Set(namesIn(changes).map((name) => CHANGES[name].action)),
];

/** Equal for equal changes. */
export function signatureOf(changes: Changes): string {
  return namesIn(changes)
    .map((name) => `${name}=${changes[name]}`)
    .join();
}

export function only(changes: Changes, names: readonly ChangeName[]): Changes {
  return Object.fromEntries(names.map((name) => [name, changes[name]]));
}

/** Applies changes to one application. A search tries many that start alike, so it remembers the latest results. */
export class Changer {
  private readonly results = new LRUCache<string, readonly Draft[]>({ max: CHANGE_NAMES.length });

  constructor(readonly traffic: Traffic) {}

  draftsWith(changes: Changes): readonly Draft[] {
    const names = namesIn(changes);
    const [last, signature] = [names.pop(), signatureOf(changes)];
    if (!last) return this.traffic.drafts;
    const drafts =
      this.results.get(signature) ??
      CHANGES[last].apply(this.draftsWith(only(changes, names)), changes[last] as string, this.traffic);
    this.results.set(signature, drafts);
    return drafts;
  }

  /** The drafts just before one of these changes is applied, and just after. */
  around(name: ChangeName, changes: Changes): [before: readonly Draft[], after: readonly Draft[]] {
    const earlier = only(changes, CHANGE_NAMES.slice(0, CHANGE_NAMES.indexOf(name)));
    return [this.draftsWith(earlier), this.draftsWith({ ...earlier, [name]: changes[name] })];
  }
}
