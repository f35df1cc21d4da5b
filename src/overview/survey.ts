import { setImmediate } from 'node:timers/promises';
import type { Overview, Progress, Skipped } from '../assessment/overview';
import type { DigestCache } from './cache';
import type { Digested } from '../assessment/digest';
import type { Found, FoundLog } from '../formats/find-logs';
import { merge, type ReadLog } from '../assessment/merge';
import { MAX_REQUESTS_IN_OVERVIEW } from '../log/capacity';
import { namesTheFile } from '../log/faults';

/** Reads one log at a time. */
export interface Digester {
  digest(path: string, signal: AbortSignal): Promise<Digested>;
  stop(): Promise<void>;
}

export interface Tools {
  digesters: Digester[];
  cache: DigestCache;
}

const NO_ROOM: Digested = { kind: 'skipped', why: { kind: 'file', fault: 'overview-full' }, isLasting: false };

/** One look at many logs. Its overview can be asked for at any time, and covers what has been read by then. */
export class Survey {
  private readonly read: ReadLog[] = [];
  private readonly skipped: (Skipped & { modified?: number })[];
  private readonly bytes: number;
  private requests = 0;
  private done = { logs: 0, bytes: 0 };

  constructor(private readonly found: Found) {
    this.skipped = found.unreadable.map(({ path, fault }) => ({ path, why: { kind: 'file', fault } }));
    this.bytes = found.logs.reduce((sum, { size }) => sum + size, 0);
  }

  get progress(): Progress {
    const { done, bytes, found } = this;
    return { logsRead: done.logs, logs: found.logs.length, part: bytes > 0 ? done.bytes / bytes : 1 };
  }

  /** Resolves when all logs have been read, or at once when `signal` aborts. */
  async run({ digesters, cache }: Tools, signal: AbortSignal, progressed: () => void): Promise<void> {
    const waiting = this.found.logs.toReversed();
    const work = async (digester: Digester): Promise<void> => {
      for (let log = waiting.pop(); log && !signal.aborted; log = waiting.pop()) {
        if (this.requests >= MAX_REQUESTS_IN_OVERVIEW) {
          this.take(log, NO_ROOM);
          continue;
        }
        const entry = cache.entryFor(log.path, log.isStored ? String(log.modified) : undefined);
        // A long run of cached logs must not keep a cancellation waiting.
        const digested = await (entry.known ? setImmediate(entry.known) : digester.digest(log.path, signal));
        if (signal.aborted) return;
        if (!entry.known && digested.isLasting) entry.store(digested);
        this.take(log, digested);
        progressed();
      }
    };
    await Promise.all(digesters.map((digester) => work(digester).finally(() => digester.stop())));
    if (!signal.aborted) cache.deleteUnused();
  }

  overview(since: number | undefined): Overview {
    // A file that was last written before the period has nothing in it to miss.
    const skipped = this.skipped
      .filter(({ modified = Infinity }) => modified >= (since ?? -Infinity))
      .map(({ path, why }) => ({ path, why }))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
    return { ...merge(this.read, since), skipped, progress: this.progress };
  }

  private take({ path, parent, size, modified, isGuess }: FoundLog, digested: Digested): void {
    if (digested.kind === 'read') this.requests += digested.requests.length;
    if (digested.kind === 'read') this.read.push({ path, parent, digest: digested });
    else if (!isGuess || !isNoLog(digested.why)) this.skipped.push({ path, why: digested.why, modified });
    this.done = { logs: this.done.logs + 1, bytes: this.done.bytes + size };
  }
}

function isNoLog(why: Skipped['why']): boolean {
  if (why.kind === 'file') return why.fault === 'too-many-other-lines' || why.fault === 'empty';
  if (why.kind !== 'bad-lines') return why.kind !== 'crashed';
  const { reason } = why.problem;
  return (
    reason === 'spans-without-calls' ||
    reason === 'cassette-without-calls' ||
    !(namesTheFile(reason) || reason === 'damaged-body')
  );
}
