import type { Request } from './model';

/** Whether a request needs a breakpoint for anything to be cached, and is known to have none. */
export function lacksBreakpoints({ rules, outline, exchange }: Request): boolean {
  return rules.honoursBreakpoints && !rules.storesUnasked && outline?.entryEnds.length === 0 && !exchange.normalised;
}
