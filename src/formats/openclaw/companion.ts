import { basename } from 'node:path';
import { fileFaultOf, type FileFaultReason, type LostFile } from '../../log/faults';
import type { JsonObject } from '../../util/json';
import { RecordFile } from '../../log/record-file';
import { placeOf } from '../../log/store-path';
import { StoreSource } from '../../log/store-source';
import { openClawStore } from './store';

/** A file beside the log, which need not be there, and may be rewritten. */
export class Companion<Item> {
  rows: Item[] = [];
  private fault: FileFaultReason | undefined;
  private source: RecordFile | StoreSource | undefined;

  constructor(
    private readonly path: string | undefined,
    private readonly mustContain: string,
    private readonly toRow: (record: JsonObject) => Item | undefined,
  ) {}

  /** Set if the file is there, and some of it could not be read. */
  get lost(): LostFile | undefined {
    const { path = '', source, fault = source?.wrongKind ?? (source?.unfinished && 'cut-or-garbled') } = this;
    return fault && fault !== 'missing' && fault !== 'empty' ? { name: basename(path), fault } : undefined;
  }

  /** Returns whether `rows` or `lost` changed. */
  *catchUp(): Generator<void, boolean> {
    const before = this.lost?.fault;
    return (yield* this.readOn()) || this.lost?.fault !== before;
  }

  private *readOn(): Generator<void, boolean> {
    const { path } = this;
    if (path === undefined) return false;
    if (!this.source) this.fault = undefined;
    const source = (this.source ??= placeOf(path).session
      ? new StoreSource(path, [openClawStore])
      : new RecordFile(path));
    const count = this.rows.length;
    try {
      if (!source.refresh()) return false;
      for (const entry of source.recordsWith(this.mustContain)) {
        const row = typeof entry?.record === 'object' && !entry.repeatOf ? this.toRow(entry.record) : undefined;
        if (row) this.rows.push(row);
        if (typeof entry?.record === 'string') this.fault = 'cut-or-garbled';
        yield;
      }
    } catch (error) {
      const fault = fileFaultOf(error);
      if (!fault) throw error;
      this.source = undefined;
      this.rows = [];
      this.fault = fault;
      if (fault === 'changed') yield* this.readOn();
      return count > 0 || this.rows.length > 0;
    }
    return this.rows.length > count;
  }
}

/** Gives each request the row that it has between itself and its neighbour in time. Both lists are in time order. */
export function pairByTime<Item extends { time: number }>(
  requestTimes: readonly number[],
  rows: readonly Item[],
  side: 'last-before' | 'first-after',
): (Item | undefined)[] {
  let next = 0;
  return requestTimes.map((time, index) => {
    const from = next;
    if (side === 'last-before') {
      while ((rows[next]?.time ?? Infinity) <= time) next++;
      return next > from ? rows[next - 1] : undefined;
    }
    while ((rows[next]?.time ?? Infinity) < time) next++;
    return (rows[next]?.time ?? Infinity) <= (requestTimes[index + 1] ?? Number.MAX_VALUE) ? rows[next++] : undefined;
  });
}
