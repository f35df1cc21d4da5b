import { remembered } from '../../log/maps';
import type { UndoLog } from '../undo-log';

/** Finds requests by a few of their blocks. Many logs need no such search, so it indexes only when one comes. */
export class BlockIndex<Holder> {
  /** Undoing a step lowers `count`, and the next request then overwrites those that were taken back. */
  private readonly added = { requests: [] as Holder[], count: 0 };
  private readonly indexed: Holder[] = [];
  private readonly byKey = new Map<number, Holder[]>();

  constructor(
    private readonly undoLog: UndoLog,
    private readonly keysOf: (request: Holder) => number[],
  ) {}

  add(request: Holder): void {
    const { added } = this;
    added.requests[added.count] = request;
    this.undoLog.assign(added, 'count', added.count + 1);
  }

  /** The requests with this block, in the order in which they were added. */
  holdersOf(key: number): readonly Holder[] {
    this.catchUp();
    return this.byKey.get(key) ?? [];
  }

  private catchUp(): void {
    const { indexed, byKey } = this;
    const { requests, count } = this.added;
    while (indexed.length > count || indexed.at(-1) !== requests[indexed.length - 1]) {
      for (const key of this.keysOf(indexed.pop() as Holder)) byKey.get(key)?.pop();
    }
    for (const request of requests.slice(indexed.length, count)) {
      indexed.push(request);
      for (const key of this.keysOf(request)) remembered(byKey, key, () => []).push(request);
    }
  }
}
