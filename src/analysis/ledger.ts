import type { OutlinedRequest } from '../providers/outlined-request';
import type { PriceList } from '../providers/rates';
import type { Comparer } from './divergences/comparer';
import type { Hindsight } from './hindsight';
import { Journal } from './journal';
import { Judge } from './judging/judge';
import { Linker } from './linking/predecessors';
import { failuresAmong } from './linking/retries';
import type { NumberedRequest, Request } from './model';
import { scalesOf } from './token-scale';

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
    readonly hindsight: Hindsight,
    comparer: Comparer,
    private readonly unsettled: number,
  ) {
    this.judge = new Judge(prices, hindsight, comparer, this.judging);
  }

  /** Takes all requests, in order of start. Undefined if a settled one has changed, which ends this ledger's use. */
  update(logged: readonly OutlinedRequest[]): Request[] | undefined {
    const { settled } = this;
    const failures = failuresAmong(logged);
    const stillHolds = ({ exchange, revision, failed }: Request, index: number): boolean =>
      exchange === logged[index]?.exchange && revision === exchange.revision && failed === failures[index];
    if (!settled.every(stillHolds)) return undefined;

    const numbered = logged.slice(settled.length).map(({ exchange, rules, outline }, offset): NumberedRequest => {
      const index = settled.length + offset;
      const { revision, span } = exchange;
      return {
        exchange,
        rules,
        outline,
        number: index + 1,
        line: span.line,
        revision,
        failed: failures[index] === true,
      };
    });
    const settling = Math.max(0, numbered.length - this.unsettled);
    const linked = this.linking.run(numbered, settling, (request) => this.linker.link(request));

    const scales = scalesOf([...settled, ...linked]);
    if (settled.some((request, index) => request.tokensPerByte !== scales[index])) return undefined;
    const requests = [...settled];
    this.judging.run(linked, settling, (request) => {
      const previous = request.previousNumber === undefined ? undefined : requests[request.previousNumber - 1];
      requests.push(this.judge.judge(request, previous, scales[request.number - 1] as number));
    });

    this.settled = requests.slice(0, settled.length + settling);
    return requests;
  }
}
