import { setImmediate } from 'node:timers/promises';
import { fileFaultOf, type FileFaultReason } from '../log/faults';
import type { Reading } from '../present/reading';
import type { PriceList } from '../providers/rates';
import { Log } from './log';
import { SubAgents } from './sub-agents';

/** Reading pauses this often, so that the view's questions get answered. */
const SLICE_MS = 30;
const FIRST_GLIMPSE_MS = 100;
/** Early looks at a long log may take one part in this many of the time. */
const GLIMPSE_SPACING = 8;
const MIN_GLIMPSE_GAP_MS = 500;
/** A last line that has not grown for this long is cut off, not half-written. */
const SETTLED_MS = 60_000;

export interface LiveLogEvents {
  /** `isWhole` is false for an early look at a log that is still being read. */
  read(log: Log, reading: Reading, isWhole: boolean): void;
  /** From 0 to 1, which means done. */
  progressed(part: number): void;
  failed(reason: FileFaultReason): void;
}

/** Follows a log as it grows, and starts again when it is truncated or replaced. */
export class LiveLog {
  private log: Log;
  private fault: FileFaultReason | undefined;
  private shown: { prices: PriceList; waiting: boolean; subAgentPaths: string[] } | undefined;
  private readonly subAgents = new SubAgents();

  constructor(
    private readonly path: string,
    public prices: PriceList,
    private readonly events: LiveLogEvents,
  ) {
    this.log = new Log(path);
  }

  /** Takes in whatever has happened since the last call. */
  async poll(): Promise<void> {
    try {
      const changed = await this.catchUp();
      this.fault = undefined;
      if (changed || this.shown?.prices !== this.prices || this.shown.waiting !== this.isWaiting()) this.publish(true);
      // They come second, so that the log itself is not kept waiting.
      if (await this.subAgents.catchUp(this.shown?.subAgentPaths ?? [], this.prices)) this.publish(true);
    } catch (error) {
      const fault = fileFaultOf(error);
      if (!fault) throw error;
      this.log.file.source.close();
      this.log = new Log(this.path);
      this.shown = undefined;
      if (fault !== 'changed' && fault !== this.fault) this.events.failed(fault);
      this.fault = fault;
    }
  }

  private async catchUp(): Promise<boolean> {
    const { file } = this.log;
    await file.source.convert();
    const steps = this.log.catchUp();
    let pauseAt = performance.now() + SLICE_MS;
    let glimpseAt = performance.now() + FIRST_GLIMPSE_MS;
    let isLong = false;
    try {
      for (let step = steps.next(); ; step = steps.next()) {
        if (step.done) return step.value;
        const now = performance.now();
        if (now < pauseAt) continue;
        if (now >= glimpseAt) {
          isLong = true;
          this.publish(false);
          glimpseAt = now + Math.max(MIN_GLIMPSE_GAP_MS, (performance.now() - now) * GLIMPSE_SPACING);
        }
        if (isLong) this.events.progressed(Math.min(0.99, file.offset / (file.stats?.size ?? 1)));
        await setImmediate();
        pauseAt = performance.now() + SLICE_MS;
      }
    } finally {
      if (isLong) this.events.progressed(1);
    }
  }

  private isWaiting(): boolean {
    const { unfinished, source } = this.log.file;
    return unfinished !== undefined && Date.now() - (source.modified ?? 0) < SETTLED_MS;
  }

  private publish(isWhole: boolean): void {
    const waiting = this.isWaiting();
    const reading = this.log.reading(this.prices, waiting);
    if (isWhole) this.shown = { prices: this.prices, waiting, subAgentPaths: reading.subAgentPaths };
    this.events.read(this.log, this.subAgents.addTo(reading), isWhole);
  }
}
