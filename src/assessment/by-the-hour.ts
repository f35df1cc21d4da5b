import type { Request } from '../analysis/model';
import { dollars, sumKnown } from '../providers/cost';
import type { Reading } from '../reading/reading';

/**
 * What one-hour entries would save on each request, which is negative where it only pays the dearer write. The replay
 * has the log's total. What that wins back is shared out among the requests whose entries expired.
 */
export function savingsByTheHour({ requests, broken, plan }: Reading): Map<Request, number> {
  const savings = new Map<Request, number>();
  let surcharges = 0;
  for (const request of requests) {
    const { usage, rates, rules } = request;
    if (!usage || !rates || rules.longerLifetime?.ttl !== '1h') continue;
    const surcharge = dollars(usage.cacheWrite - (usage.cacheWrite1h ?? 0), rates.cacheWrite1h - rates.cacheWrite5m);
    savings.set(request, -surcharge);
    surcharges += surcharge;
  }
  const expired = broken.filter((request) => request.break.cause === 'expired' && savings.has(request));
  const wasted = sumKnown(expired, (request) => request.break.wasted);
  if (!wasted || plan?.savingByTheHour === undefined) return savings;
  for (const request of expired) {
    const regained = ((plan.savingByTheHour + surcharges) * (request.break.wasted ?? 0)) / wasted;
    savings.set(request, (savings.get(request) ?? 0) + regained);
  }
  return savings;
}
