import type { OutlinedRequest } from '../providers/outlined-request';
import type { PriceList } from '../providers/rates';
import type { Differ } from './divergences/differ';
import type { WholeLogFacts } from './whole-log-facts';
import { UndoLog } from './undo-log';
import { Judge } from './judging/judge';
import { Linker } from './linking/predecessors';
import { failuresAmong } from './linking/retries';
import type { Request } from './model';
import { scalesOf } from './token-scale';

/**
 * Links and judges requests as a log grows. Usage that is logged late, and lines out of order, change the newest
 * requests, so those are undone and judged again on each update. The older ones are settled: they are judged only once.
 */
export class IncrementalJudge {
  private settled: Request[] = [];
  private readonly linkingUndo = new UndoLog();
  private readonly judgingUndo = new UndoLog();
  private readonly linker = new Linker(this.linkingUndo);
  private readonly judge: Judge;

  constructor(
    readonly prices: PriceList,
    readonly facts: WholeLogFacts,
    differ: Differ,
    private readonly unsettled: number,
  ) {
    this.judge = new Judge(prices, facts, differ, this.judgingUndo);
  }

  /** Takes all requests, in order of start. Undefined if a settled one has changed: then start with a new instance. */
  update(outlined: readonly OutlinedRequest[]): Request[] | undefined {
    const { settled } = this;
    const failures = failuresAmong(outlined);
    const isUnchanged = ({ exchange, revision, failed }: Request, index: number): boolean =>
      exchange === outlined[index]?.exchange && revision === exchange.revision && failed === failures[index];
    if (!settled.every(isUnchanged)) return undefined;

    const toJudge = outlined.slice(settled.length);
    const newlySettled = Math.max(0, toJudge.length - this.unsettled);
    // Each is numbered only as it is linked, since a list of all numbered requests would add to the peak memory.
    const linked = this.linkingUndo.run(toJudge, newlySettled, ({ exchange, rules, outline }, offset) => {
      const index = settled.length + offset;
      const { revision, span } = exchange;
      const failed = failures[index] === true;
      return this.linker.link({ exchange, rules, outline, number: index + 1, line: span.line, revision, failed });
    });

    const scales = scalesOf([...settled, ...linked], this.facts);
    if (settled.some((request, index) => request.tokensPerByte !== scales[index])) return undefined;
    const requests = [...settled];
    this.judgingUndo.run(linked, newlySettled, (request) => {
      const previous = request.previousNumber === undefined ? undefined : requests[request.previousNumber - 1];
      requests.push(this.judge.judge(request, previous, scales[request.number - 1] as number));
    });

    this.settled = requests.slice(0, settled.length + newlySettled);
    return requests;
  }
}
