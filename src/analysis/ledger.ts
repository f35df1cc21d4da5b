import type { PriceList } from '../pricing/rates';
import type { Comparer } from './compare/comparer';
import { Journal } from './journal';
import { Judge } from './judge';
import type { Logged, Request } from './model';
import { Linker } from './predecessors';
import { failuresAmong } from './retries';
import { measuredScaleOf, scalesOf } from './token-scale';

/**
 * Links and judges requests as a log grows. Late usage and lines out of order touch the newest requests,
 * so those are done again each time. The older ones are settled.
 */
export class Ledger {
  private settled: Request[] = [];
  private readonly linking = new Journal();
  private readonly judging = new Journal();
  private readonly linker = new Linker(this.linking);
  private readonly judge: Judge;

  constructor(
    readonly prices: PriceList,
    comparer: Comparer,
    private readonly unsettled: number,
  ) {
    this.judge = new Judge(prices, comparer, this.judging);
  }

  /** Takes all requests, in order of start. Undefined if a settled one has changed, which ends this ledger's use. */
  update(logged: readonly Logged[]): Request[] | undefined {
    const { settled } = this;
    const failures = failuresAmong(logged);
    const stillHolds = ({ exchange, revision, failed }: Request, index: number): boolean =>
      exchange === logged[index]?.exchange && revision === exchange.revision && failed === failures[index];
    if (!settled.every(stillHolds)) return undefined;

    const fresh = logged.slice(settled.length).map((one, offset) => {
      const index = settled.length + offset;
      return toRequest(one, index + 1, failures[index] === true);
    });
    const settling = Math.max(0, fresh.length - this.unsettled);
    this.linking.run(fresh, settling, (request) => this.linker.link(request));

    const requests = settled.concat(fresh);
    const scales = scalesOf(requests);
    if (settled.some((request, index) => request.tokensPerByte !== scales[index])) return undefined;
    for (const request of fresh) request.tokensPerByte = scales[request.number - 1] as number;
    this.judging.run(fresh, settling, (request) => this.judge.judge(request));

    this.settled = requests.slice(0, settled.length + settling);
    return requests;
  }
}

function toRequest({ exchange, outline }: Logged, number: number, failed: boolean): Request {
  const request: Omit<Request, 'opener' | 'turnOpener'> & Partial<Request> = {
    exchange,
    outline,
    number,
    revision: exchange.revision,
    line: exchange.span.line,
    previous: undefined,
    opener: undefined,
    turnOpener: undefined,
    failed,
    measuredScale: measuredScaleOf({ exchange, outline }),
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
