import { isDeepStrictEqual } from 'node:util';
import type { OutlinedRequest } from '../providers/outlined-request';
import type { PriceList } from '../providers/rates';
import type { Differ } from './divergences/differ';
import { findingsIn } from './findings';
import { followersOf } from './followers';
import { IncrementalJudge } from './incremental-judge';
import { type Analysis, isBroken, type Request } from './model';
import { totalsOf } from './totals';
import { survivedPausesIn, usageByModelIn, type WholeLogFacts } from './whole-log-facts';

/** Analyses a log, and does so again each time it grows. Only the differ reads any prompt's text. */
export class Analyser {
  private judge: IncrementalJudge | undefined;

  /** `unsettled` is how many of the newest requests can change without a fresh start. It affects only the speed. */
  constructor(
    private readonly differ: Differ,
    private readonly unsettled: number,
  ) {}

  /** The analysis of all that has been read so far. It shares its settled requests with the analysis before it. */
  analyse(outlined: readonly OutlinedRequest[], prices: PriceList): Analysis {
    const requests = this.judged(inOrderOfStart(outlined), prices);
    const survivedPauses = this.judge?.facts.survivedPauses ?? new Map<string, number>();
    // The judge's indexes and its model of the cache are a fifth of the memory, and serve only to go on as the log grows.
    if (this.unsettled === 0) this.judge = undefined;
    const broken = requests.filter(isBroken);
    const totals = totalsOf(requests);
    return {
      requests,
      broken,
      findings: findingsIn(requests, broken, this.differ),
      totals,
      followers: followersOf(requests),
      survivedPauses,
    };
  }

  /**
   * Hits after long pauses are known only once the log is judged. They bear on other verdicts, so it may take two runs.
   */
  private judged(outlined: readonly OutlinedRequest[], prices: PriceList): Request[] {
    const usageByModel = usageByModelIn(outlined);
    const known = this.judge?.facts.survivedPauses ?? new Map<string, number>();
    const requests = this.judgedWith({ usageByModel, survivedPauses: known }, outlined, prices);
    const survivedPauses = survivedPausesIn(requests);
    return isDeepStrictEqual(survivedPauses, known)
      ? requests
      : this.judgedWith({ usageByModel, survivedPauses }, outlined, prices);
  }

  /**
   * Goes on from the last run if the prices, the facts and the settled requests are the same. Otherwise starts afresh.
   */
  private judgedWith(facts: WholeLogFacts, outlined: readonly OutlinedRequest[], prices: PriceList): Request[] {
    const { judge } = this;
    const resumed = judge?.prices === prices && isDeepStrictEqual(judge.facts, facts) && judge.update(outlined);
    if (resumed) return resumed;
    this.judge = new IncrementalJudge(prices, facts, this.differ, this.unsettled);
    return this.judge.update(outlined) as Request[];
  }
}

/** A request with no time is given that of the line before it. */
function inOrderOfStart(outlined: readonly OutlinedRequest[]): OutlinedRequest[] {
  let time = -Infinity;
  const times = outlined.map(({ exchange }) => (time = exchange.time ?? time));
  return outlined
    .map((_, index) => index)
    .sort((a, b) => (times[a] as number) - (times[b] as number) || 0)
    .map((index) => outlined[index] as OutlinedRequest);
}
