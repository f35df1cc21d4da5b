/** For fast-check: the same cases on every run. */
export const SEEDED = { seed: 20260601, numRuns: 200 };
