import { dollars, listCost, sumKnown } from '../pricing/cost';
import { sizeUpTo } from '../prompt/block-list';
import { HOUR } from '../prompt/cache-rules';
import { type Analysis, type Broken, isBroken, type Request } from './model';

/** Sets each compaction's tokens freed against its rewrite, and the requests that followed against those it needs. */
export function weighCompactions(requests: readonly Request[]): void {
  const followers = new Uint32Array(requests.length + 1);
  for (const request of requests.toReversed()) {
    const requestsFollowed = followers[request.number] ?? 0;
    const { previous, failed, rates } = request;
    if (previous && !failed) followers[previous.number] = (followers[previous.number] ?? 0) + requestsFollowed + 1;
    if (!isBroken(request) || (request.break.cause !== 'compaction' && request.break.cause !== 'history-dropped'))
      continue;

    const freedTokens = freedBy(request);
    if (freedTokens === undefined) continue;
    const { wasted } = request.break;
    const savedEachTime = rates && dollars(freedTokens, rates.cacheRead);
    // The compacted request is itself the first to read less.
    const requestsNeeded =
      savedEachTime && wasted !== undefined ? Math.max(0, Math.ceil(wasted / savedEachTime) - 1) : undefined;
    request.break.payback = { freedTokens, requestsNeeded, requestsFollowed };
  }
}

function freedBy({ outline, previous, break: broke }: Broken): number | undefined {
  if (!outline || !previous.outline || outline.cut || previous.outline.cut || broke.divergences.length === 0)
    return undefined;
  const kept = sizeUpTo(outline.messages, outline.stem ?? outline.messages.length);
  const before = sizeUpTo(previous.outline.messages, previous.outline.messages.length);
  return Math.max(0, Math.round((before - kept) * previous.tokensPerByte));
}

/** Whether a one-hour entry would have been alive for this break. */
function isWithinTheHour({ break: broke }: Request): boolean {
  return broke?.circumstance?.kind === 'expired' && broke.circumstance.idle <= HOUR;
}

/** The log's cost had every entry lasted an hour: dearer writes, and reads where five minutes ran out. */
export function weighOneHourEntries(requests: readonly Request[]): Analysis['oneHour'] {
  const isPriced = ({ usage, rates }: Request): boolean => usage !== undefined && rates !== undefined;
  if (!requests.some((one) => one.break?.cause === 'expired' && isPriced(one) && !one.outline?.rules.automatic))
    return undefined;
  const priced = requests.filter(isPriced);
  const now = sumKnown(priced, ({ usage, rates }) => usage && rates && listCost(usage, rates));
  const then = sumKnown(priced, (request) => {
    const { usage, rates } = request;
    if (!usage || !rates || request.outline?.rules.automatic) return usage && rates && listCost(usage, rates);
    const regained = isWithinTheHour(request) ? (request.break?.recoverableTokens ?? 0) : 0;
    const cacheWrite = Math.max(0, usage.cacheWrite - regained);
    const input = usage.input - Math.max(0, regained - usage.cacheWrite);
    return listCost(
      { ...usage, input, cacheWrite, cacheWrite1h: cacheWrite, cacheRead: usage.cacheRead + regained },
      rates,
    );
  });
  return now === undefined || then === undefined ? undefined : { now, then };
}
