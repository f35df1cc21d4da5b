import type { OutlinedRequest } from '../providers/outlined-request';
import type { PriceList } from '../providers/rates';
import type { Comparer } from './divergences/comparer';
import { findingsOfBreakpoints } from './findings/breakpoints';
import { findingsOfBreaks } from './findings/breaks';
import { findingsOfUnreadWrites } from './findings/never-read';
import { Ledger } from './ledger';
import { type Analysis, type Finding, isBroken, type Request } from './model';
import { totalsOf } from './totals';
import { followersOf, weighOneHourEntries } from './trade-offs';

/** Analyses a log again and again as it grows. It works on hashes, and the comparer remembers what needed text. */
export class Analyser {
  private ledger: Ledger | undefined;

  /** `unsettled` is the number of newest requests that may change at little cost. It changes no result. */
  constructor(
    private readonly comparer: Comparer,
    private readonly unsettled: number,
  ) {}

  /** The analysis of all that has been read so far. It replaces the one before, whose requests it takes over. */
  analyse(logged: readonly OutlinedRequest[], prices: PriceList): Analysis {
    const requests = this.judged(inOrderOfStart(logged), prices);
    const broken = requests.filter(isBroken);
    const findings = [
      ...findingsOfBreaks(requests, broken),
      ...findingsOfBreakpoints(requests),
      ...findingsOfUnreadWrites(requests, this.comparer),
    ];
    return {
      requests,
      broken,
      findings: findings.sort(costliestFirst),
      totals: totalsOf(requests),
      followers: followersOf(requests),
      oneHour: weighOneHourEntries(requests),
    };
  }

  private judged(logged: readonly OutlinedRequest[], prices: PriceList): Request[] {
    const resumed = this.ledger?.prices === prices ? this.ledger.update(logged) : undefined;
    if (resumed) return resumed;
    this.ledger = new Ledger(prices, this.comparer, this.unsettled);
    return this.ledger.update(logged) as Request[];
  }
}

function costliestFirst(a: Finding, b: Finding): number {
  return (b.wasted ?? 0) - (a.wasted ?? 0) || (b.lostTokens ?? 0) - (a.lostTokens ?? 0);
}

/** A request with no time stays behind the line before it. */
function inOrderOfStart(logged: readonly OutlinedRequest[]): OutlinedRequest[] {
  let time = -Infinity;
  const times = logged.map(({ exchange }) => (time = exchange.time ?? time));
  return logged
    .map((_, index) => index)
    .sort((a, b) => (times[a] as number) - (times[b] as number) || 0)
    .map((index) => logged[index] as OutlinedRequest);
}
