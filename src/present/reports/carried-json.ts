import type { Carried } from '../../assessment/breakdown';

/** What the account's `read` paid for. Fields may be added here, but none removed or changed. */
export function carriedFields<Place>({ things, unusedTools, longContexts }: Carried<Place>): object {
  return {
    carried: things.map(({ thing: { kind, name }, cost, costliest }) => ({
      what: name ?? kind,
      kind,
      cost,
      costliest: costliest.place,
    })),
    unusedTools,
    longContext: longContexts.map(({ agent, cost, usualCompaction: usual }) => ({
      agent: agent ?? null,
      cost,
      usualCompaction: usual ? { before: usual.before, after: usual.after, requestsToPay: usual.requestsToPay } : null,
    })),
  };
}
