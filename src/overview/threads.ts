import { hash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { t } from '@vscode/l10n';
import type { Surroundings } from '../places/usual-places';
import type { CustomPrices } from '../providers/custom-prices';
import { cacheFolderIn, DigestCache } from './cache';
import type { Digested } from './digest';
import type { Digester, Tools } from './survey';

/** Each thread has a heap of its own, and more of them would take over 512 MB. */
const MAX_THREADS = 4;

/** All that a digest depends on, beside its log and the program. */
export interface ReadingSettings {
  prices: CustomPrices;
  translations: Record<string, string>;
}

/** Reads logs on the machine's cores, and keeps their digests in the user's cache. */
export function threadedTools(settings: ReadingSettings, where: Surroundings): Tools {
  const script = join(__dirname, 'overview-worker.js');
  // These hold the analysis and the list prices, so they differ with each release.
  const program = [script, join(__dirname, 'prices.js')].map((file) => hash('sha1', readFileSync(file))).join();
  return {
    digesters: Array.from(
      { length: Math.min(availableParallelism(), MAX_THREADS) },
      () => new Thread(script, settings),
    ),
    cache: new DigestCache(cacheFolderIn(where), program, JSON.stringify(settings)),
  };
}

/** It starts when it is first needed, so that a look at unchanged logs starts none. */
class Thread implements Digester {
  private worker: Worker | undefined;

  constructor(
    private readonly script: string,
    private readonly settings: ReadingSettings,
  ) {}

  async digest(path: string, signal: AbortSignal): Promise<Digested> {
    this.worker ??= new Worker(this.script, { workerData: this.settings });
    this.worker.postMessage(path);
    try {
      const [digested] = (await once(this.worker, 'message', { signal })) as [Digested];
      return digested;
    } catch (error) {
      await this.stop();
      // An error's message could quote the log, so only its kind is shown.
      const { code, name } = error as NodeJS.ErrnoException;
      const message = t('The worker that reads this log has stopped ({0}). The log itself is untouched.', code ?? name);
      return { kind: 'skipped', message, isLasting: false };
    }
  }

  async stop(): Promise<void> {
    await this.worker?.terminate();
    this.worker = undefined;
  }
}
