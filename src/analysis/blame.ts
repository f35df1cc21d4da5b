import type { Break, Cause, Habit } from './model';

/** What is to blame for a loss. `setup` means something that the user can fix outside the prompts, such as routing. */
export type Blame = 'prompts' | 'setup' | 'provider' | 'not-visible';

const BLAMES: Partial<Record<Cause | Habit, Blame>> = {
  expired: 'setup',
  'route-changed': 'setup',
  'fork-missed': 'setup',
  unexplained: 'provider',
  'not-visible': 'not-visible',
};

export function blameFor(cause: Cause | Habit): Blame {
  return BLAMES[cause] ?? 'prompts';
}

/** A loss below this many tokens is too small to act on. */
export const MINOR_TOKENS = 1000;

export function isMinorBreak({ lostTokens }: Break): boolean {
  return lostTokens !== undefined && lostTokens < MINOR_TOKENS;
}
