import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { t } from '@vscode/l10n';
import { type BirpcReturn, createBirpc } from 'birpc';
import * as vscode from 'vscode';
import type { Status } from '../present/view/protocol';
import type { SessionEvents, SessionQueries } from '../present/editor/session';
import { whyWorkerStopped } from '../present/words/faults';
import { configuredPrices } from './settings';
import type { WorkerData } from './worker';

/** The thread that reads one log. Tabs and commands share it through `hold`, and it stops at the last `release`. */
export class LogWorker {
  private static readonly running = new Map<string, LogWorker>();

  status: Status = { kind: 'opening' };
  readonly statusChanged = new vscode.EventEmitter<Status>();
  readonly progressed = new vscode.EventEmitter<number>();
  private thread: Thread;
  private holders = 0;

  private constructor(readonly path: string) {
    this.thread = this.start();
  }

  static hold(path: string): LogWorker {
    const worker = LogWorker.running.get(path) ?? new LogWorker(path);
    LogWorker.running.set(path, worker);
    worker.holders++;
    return worker;
  }

  static applyPrices(): void {
    const prices = configuredPrices();
    for (const worker of LogWorker.running.values()) if (!worker.ask.$closed) void worker.ask.setPrices.asEvent(prices);
  }

  /** The queries that the thread answers. */
  get ask(): Thread['ask'] {
    return this.thread.ask;
  }

  /** Resolves when the log has been read to its end, or reading has failed. */
  whenRead(): Promise<void> {
    return this.thread.read;
  }

  release(): void {
    if (--this.holders > 0) return;
    LogWorker.running.delete(this.path);
    this.thread.stop();
  }

  restart(): void {
    this.thread.stop();
    this.setStatus({ kind: 'opening' });
    this.thread = this.start();
  }

  private start(): Thread {
    const workerData: WorkerData = {
      path: this.path,
      prices: configuredPrices(),
      translations: vscode.l10n.bundle ?? {},
    };
    const worker = new Worker(join(__dirname, 'worker.js'), { workerData });
    let markRead = (): void => undefined;
    const read = new Promise<void>((resolve) => (markRead = resolve));
    const events: SessionEvents = {
      statusChanged: (status) => {
        this.setStatus(status);
        if (status.kind !== 'shown' || status.isWhole) markRead();
      },
      progressed: (part) => this.progressed.fire(part),
    };
    const ask = createBirpc<SessionQueries, SessionEvents>(events, {
      post: (data) => worker.postMessage(data),
      on: (listener) => worker.on('message', listener),
      off: (listener) => worker.off('message', listener),
      timeout: -1,
    });
    const stop = (): void => {
      ask.$close(new vscode.CancellationError());
      markRead();
      void worker.terminate();
    };

    const stopped = (kind: string | number): string =>
      t('The worker that reads this log has stopped ({0}). The log itself is untouched.', kind);
    let why: string | undefined;
    worker.on('error', (error) => (why = whyWorkerStopped(error, stopped)));
    worker.on('exit', (code) => {
      if (ask.$closed) return;
      stop();
      events.progressed(1);
      this.setStatus({ kind: 'fault', message: why ?? stopped(code), canReload: true });
    });
    return { ask, read, stop };
  }

  private setStatus(status: Status): void {
    this.status = status;
    this.statusChanged.fire(status);
  }
}

interface Thread {
  ask: BirpcReturn<SessionQueries, SessionEvents>;
  read: Promise<void>;
  stop(): void;
}
