import * as z from 'zod/mini';

/**
 * What the user has chosen to see in the overview. VS Code stores it with the tab, so every later release has to read
 * it: add fields only with a default.
 */
const Scope = z.object({
  /** The length of the period, which ends today. Undefined for all time. */
  days: z.catch(z.optional(z.number().check(z.positive())), undefined),
  /** Logs and folders. With none, the places where agents usually keep their logs. */
  paths: z.catch(z.array(z.string()), () => []),
});

export type Scope = z.output<typeof Scope>;

export function restoreScope(stored: unknown): Scope {
  return Scope.parse(stored ?? {});
}
