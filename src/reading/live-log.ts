import { setImmediate } from 'node:timers/promises';
import { FAULTS_OF_SIZE, fileFaultOf, type FileFaultReason } from '../log/faults';
import { fileVersionOf, hasOnlyGrown } from '../log/file-version';
import type { PriceList } from '../providers/rates';
import type { Plan } from '../replay/plan';
import { Log } from './log';
import { planningOf, type Reading } from './reading';
import { SubAgents } from './sub-agents';

/** Reading pauses this often, so that the view's questions get answered. */
const SLICE_MS = 30;
/** After working on the plan for this long, it looks at the files beside the log again. */
const PLANNING_MS = 500;
/** In requests. */
const SMALL_LOG = 500;
const FIRST_PREVIEW_MS = 100;
/**
 * While a long log is read, previews show the part so far. After each, the next waits this many times as long as it
 * took.
 */
const PREVIEW_SPACING = 8;
const MIN_PREVIEW_GAP_MS = 500;
/** A last line that has not grown for this long is cut off, not half-written. */
const SETTLED_MS = 60_000;

/** Finding one of these takes a whole reading, and the same bytes would only give it again. */
const FAULTS_OF_CONTENT: readonly FileFaultReason[] = [
  'damaged-gzip',
  'damaged-zstd',
  'unpacks-too-large',
  'too-many-other-lines',
  ...FAULTS_OF_SIZE,
];

export interface LiveLogEvents {
  /** `isWhole` is false for a preview of a log that is still being read. */
  read(log: Log, reading: Reading, isWhole: boolean): void;
  /** From 0 to 1, which means done. */
  progressed(part: number): void;
  failed(reason: FileFaultReason): void;
}

/** Follows a log as it grows, and starts again when it is truncated or replaced. */
export class LiveLog {
  private log: Log;
  private fault: FileFaultReason | undefined;
  /** The version of the file whose content was refused. */
  private refusedVersion: string | undefined;
  /** What the last whole reading depended on, apart from the file. */
  private shown: { prices: PriceList; isHalfWritten: boolean; subAgentPaths: string[] } | undefined;
  private readonly subAgents = new SubAgents();
  /** The latest whole reading, before it has a plan. */
  private latest: Reading | undefined;
  /** The last plan that was finished, the one that is being worked out, and the readings that they are of. */
  private planned: { plan: Plan; of: Reading } | undefined;
  private planning: { steps: Generator<void, Plan>; of: Reading } | undefined;

  constructor(
    private readonly path: string,
    public prices: PriceList,
    private readonly events: LiveLogEvents,
  ) {
    this.log = new Log(path);
  }

  /** Takes in whatever has happened since the last call. */
  async poll(): Promise<void> {
    const version = fileVersionOf(this.path);
    if (this.isStillRefused(version)) return;
    try {
      const changed = await this.catchUp();
      this.fault = this.refusedVersion = undefined;
      const isOutdated = this.shown?.prices !== this.prices || this.shown.isHalfWritten !== this.isHalfWritten();
      if (this.shown?.prices !== this.prices) this.planned = this.planning = undefined;
      if (changed || isOutdated) this.readWhole();
      // A small log's plan is done at once, and is shown with its rows. The rows never wait for any other.
      const isPlanned = (this.latest?.requests.length ?? 0) <= SMALL_LOG && this.planOn();
      if (changed || isOutdated || isPlanned) this.publish();
      for (const end = performance.now() + PLANNING_MS; this.planned?.of !== this.latest;) {
        await setImmediate();
        if (this.planOn()) this.publish();
        if (performance.now() > end || fileVersionOf(this.path) !== version) break;
      }
      // Sub-agents are read after the log has been shown, so that they do not delay it.
      if (await this.subAgents.catchUp(this.shown?.subAgentPaths ?? [], this.prices)) this.publish();
    } catch (error) {
      const fault = fileFaultOf(error);
      if (!fault) throw error;
      this.log.source.close();
      this.log = new Log(this.path);
      this.shown = this.latest = this.planned = this.planning = undefined;
      if (fault !== 'changed' && fault !== this.fault) this.events.failed(fault);
      this.fault = fault;
      this.refusedVersion = FAULTS_OF_CONTENT.includes(fault) ? version : undefined;
    }
  }

  private isStillRefused(version: string): boolean {
    const { fault, refusedVersion } = this;
    if (!fault || refusedVersion === undefined) return false;
    return FAULTS_OF_SIZE.includes(fault) ? hasOnlyGrown(refusedVersion, version) : version === refusedVersion;
  }

  private async catchUp(): Promise<boolean> {
    const { source } = this.log;
    await source.prepare('next-reading');
    const steps = this.log.catchUp();
    let pauseAt = performance.now() + SLICE_MS;
    let previewAt = performance.now() + FIRST_PREVIEW_MS;
    let isLong = false;
    try {
      for (let step = steps.next(); ; step = steps.next()) {
        if (step.done) return step.value;
        const now = performance.now();
        if (now < pauseAt) continue;
        if (now >= previewAt) {
          isLong = true;
          // The preview takes the place of an earlier fault, which has to be told again if it comes again.
          this.fault = undefined;
          const soFar = this.log.readingWithoutPlan(this.prices, this.isHalfWritten());
          this.events.read(this.log, this.log.withPlan(soFar, undefined), false);
          previewAt = now + Math.max(MIN_PREVIEW_GAP_MS, (performance.now() - now) * PREVIEW_SPACING);
        }
        if (isLong) this.events.progressed(Math.min(0.99, source.progress));
        await setImmediate();
        pauseAt = performance.now() + SLICE_MS;
      }
    } finally {
      if (isLong) this.events.progressed(1);
    }
  }

  private isHalfWritten(): boolean {
    const { unfinished, modified } = this.log.source;
    return unfinished !== undefined && Date.now() - (modified ?? 0) < SETTLED_MS;
  }

  private readWhole(): void {
    const isHalfWritten = this.isHalfWritten();
    this.latest = this.log.readingWithoutPlan(this.prices, isHalfWritten);
    this.shown = { prices: this.prices, isHalfWritten, subAgentPaths: this.latest.subAgentPaths };
  }

  /**
   * Works on the plan for one slice of time, and returns whether it was finished. A plan that is under way is finished
   * even if the log has grown since, or a busy log would never get one.
   */
  private planOn(): boolean {
    const { latest } = this;
    if (!latest || this.planned?.of === latest) return false;
    const { steps, of } = (this.planning ??= { steps: planningOf(latest), of: latest });
    for (const end = performance.now() + SLICE_MS; performance.now() < end;) {
      const step = steps.next();
      if (!step.done) continue;
      [this.planned, this.planning] = [{ plan: step.value, of }, undefined];
      return true;
    }
    return false;
  }

  private publish(): void {
    if (this.latest)
      this.events.read(this.log, this.subAgents.addTo(this.log.withPlan(this.latest, this.planned?.plan)), true);
  }
}
