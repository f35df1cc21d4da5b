import type { PriceList } from '../pricing/rates';
import type { Comparer } from './compare/comparer';
import { findingsOfBreaks } from './findings/breaks';
import { findingsOfMarkers } from './findings/markers';
import { findingsOfUnreadWrites } from './findings/never-read';
import { Judge } from './judge';
import type { Analysis, Finding, Logged, Request } from './model';
import { linkRequests } from './predecessors';
import { scaleRequests } from './token-scale';
import { totalsOf } from './totals';
import { weighCompactions, weighOneHourEntries } from './trade-offs';

/**
 * The whole analysis, from what has been read so far. It starts afresh each time, so late usage and
 * late lines need no special care. It works on hashes, and the comparer remembers what needed text.
 */
export function analyse(logged: readonly Logged[], prices: PriceList, comparer: Comparer): Analysis {
  const requests = inOrderOfStart(logged).map(toRequest);
  linkRequests(requests);
  scaleRequests(requests);
  const judge = new Judge(prices, comparer);
  for (const request of requests) judge.judge(request);
  weighCompactions(requests);

  const findings = [
    ...findingsOfBreaks(requests),
    ...findingsOfMarkers(requests),
    ...findingsOfUnreadWrites(requests, comparer),
  ];
  return {
    requests,
    findings: findings.sort(costliestFirst),
    totals: totalsOf(requests),
    oneHour: weighOneHourEntries(requests),
  };
}

function costliestFirst(a: Finding, b: Finding): number {
  return (b.wasted ?? 0) - (a.wasted ?? 0) || (b.lostTokens ?? 0) - (a.lostTokens ?? 0);
}

/** A request with no time stays behind the line before it. */
function inOrderOfStart(logged: readonly Logged[]): Logged[] {
  let time = -Infinity;
  return logged
    .map((one) => ({ one, time: (time = one.exchange.time ?? time) }))
    .sort((a, b) => (a.time === b.time ? 0 : a.time - b.time))
    .map(({ one }) => one);
}

function toRequest({ exchange, outline }: Logged, index: number): Request {
  const request: Omit<Request, 'opener' | 'turnOpener'> & Partial<Request> = {
    exchange,
    outline,
    number: index + 1,
    line: exchange.span.line,
    previous: undefined,
    opener: undefined,
    turnOpener: undefined,
    failed: exchange.failed === true,
    tokensPerByte: 0,
    usage: undefined,
    cached: undefined,
    blocksRead: undefined,
    reused: false,
    rates: undefined,
    cost: undefined,
    verdict: 'unknown',
    break: undefined,
  };
  request.opener = request.turnOpener = request as Request;
  return request as Request;
}
