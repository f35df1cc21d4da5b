import { isDeepStrictEqual } from 'node:util';
import type { OutlinedRequest } from '../providers/outlined-request';
import type { PriceList } from '../providers/rates';
import type { Comparer } from './divergences/comparer';
import { findingsIn } from './findings';
import { type Hindsight, survivedPausesIn, usageByModelIn } from './hindsight';
import { Ledger } from './ledger';
import { type Analysis, isBroken, type Request } from './model';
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
    const { hindsight } = this.ledger as Ledger;
    return {
      requests,
      broken,
      findings: findingsIn(requests, broken, hindsight, this.comparer),
      totals: totalsOf(requests),
      followers: followersOf(requests),
      oneHour: weighOneHourEntries(requests),
    };
  }

  /** A late hit shows only once the log has been judged. The log is then judged again with that in mind. */
  private judged(logged: readonly OutlinedRequest[], prices: PriceList): Request[] {
    const usageByModel = usageByModelIn(logged);
    const known = this.ledger?.hindsight.survivedPauses ?? new Map<string, number>();
    const requests = this.judgedWith({ usageByModel, survivedPauses: known }, logged, prices);
    const survivedPauses = survivedPausesIn(requests);
    return isDeepStrictEqual(survivedPauses, known)
      ? requests
      : this.judgedWith({ usageByModel, survivedPauses }, logged, prices);
  }

  private judgedWith(hindsight: Hindsight, logged: readonly OutlinedRequest[], prices: PriceList): Request[] {
    const { ledger } = this;
    const resumed =
      ledger?.prices === prices && isDeepStrictEqual(ledger.hindsight, hindsight) && ledger.update(logged);
    if (resumed) return resumed;
    this.ledger = new Ledger(prices, hindsight, this.comparer, this.unsettled);
    return this.ledger.update(logged) as Request[];
  }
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
