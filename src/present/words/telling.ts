import type { Item, Setup } from '../../account/item';
import type { Cause, Habit } from '../../analysis/causes/cause-table';
import type { Fix } from '../../replay/plan';

/** A step, with all that its words depend on. Without `quotes` they hold no text from the log. */
export interface Telling extends Fix {
  setup: Setup;
  causes: readonly (Cause | Habit)[];
  quotes: boolean;
}

export function tellingOf({ setup, evidence }: Item, step: Fix, quotes: boolean): Telling {
  return { ...step, setup, quotes, causes: evidence.map(({ cause }) => cause) };
}
