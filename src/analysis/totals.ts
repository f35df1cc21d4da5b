import { sumKnown } from '../providers/cost';
import { type Broken, isBroken, type Request, type Totals } from './model';

/** In one pass: with a long log, fetching the requests from memory costs more than adding them up. */
export function totalsOf(requests: readonly Request[]): Totals {
  const broken: Broken[] = [];
  const counts = { estimated: 0, unknown: 0, unpriced: 0, withoutOutput: 0, loggedWithoutOutput: 0 };
  // A sum stays unknown until a request has a figure for it. With no requests, it is 0.
  let cost = requests.length === 0 ? 0 : undefined;
  let [input, cacheWrite, cacheRead] = [cost, cost, cost];
  for (const request of requests) {
    const { usage, failed } = request;
    if (isBroken(request)) broken.push(request);
    if (request.cost !== undefined) cost = (cost ?? 0) + request.cost;
    if (!usage && !failed) counts.unknown++;
    if (!usage) continue;

    input = (input ?? 0) + usage.input;
    cacheWrite = (cacheWrite ?? 0) + usage.cacheWrite;
    cacheRead = (cacheRead ?? 0) + usage.cacheRead;
    if (usage.source === 'estimated') counts.estimated++;
    if (request.cost === undefined || hasUnpricedPass(request)) counts.unpriced++;
    if (usage.output === undefined && usage.billed === undefined && !failed) {
      counts.withoutOutput++;
      if (request.measured) counts.loggedWithoutOutput++;
    }
  }
  return {
    requests: requests.length,
    breaks: broken.length,
    cost,
    wasted: sumKnown(broken, (request) => request.break.wasted),
    lostTokens: sumKnown(broken, (request) => request.break.lostTokens),
    input,
    cacheWrite,
    cacheRead,
    ...counts,
  };
}

export function hasUnpricedPass({ usage, extraPasses }: Request): boolean {
  return usage?.billed === undefined && extraPasses.some((extra) => !extra.rates);
}

/** The share of the prompt tokens that was read from the cache, from 0 to 1. */
export function shareRead({ input = 0, cacheWrite = 0, cacheRead = 0 }: Totals): number | undefined {
  const prompt = input + cacheWrite + cacheRead;
  return prompt > 0 ? cacheRead / prompt : undefined;
}
