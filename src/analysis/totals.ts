import { sumKnown } from '../pricing/cost';
import { isBroken, type Request, type Totals } from './model';

export function totalsOf(requests: readonly Request[]): Totals {
  const broken = requests.filter(isBroken);
  const counts = { estimated: 0, unknown: 0, unpriced: 0 };
  for (const { usage, failed, cost } of requests) {
    if (usage?.source === 'estimated') counts.estimated++;
    if (!usage && !failed) counts.unknown++;
    if (usage && cost === undefined) counts.unpriced++;
  }
  return {
    requests: requests.length,
    breaks: broken.length,
    cost: sumKnown(requests, (request) => request.cost),
    wasted: sumKnown(broken, (request) => request.break.wasted),
    lostTokens: sumKnown(broken, (request) => request.break.lostTokens),
    input: sumKnown(requests, (request) => request.usage?.input),
    cacheWrite: sumKnown(requests, (request) => request.usage?.cacheWrite),
    cacheRead: sumKnown(requests, (request) => request.usage?.cacheRead),
    ...counts,
  };
}
