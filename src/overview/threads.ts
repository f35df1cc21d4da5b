import { hash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Digested } from '../assessment/digest';
import type { Surroundings } from '../formats/producer';
import { FAULTS_OF_SIZE, fileFaultOf } from '../log/faults';
import type { CustomPrices } from '../providers/custom-prices';
import { cacheFolderIn, DigestCache } from './cache';
import type { Digester, Tools } from './survey';

/** Each thread has a heap of its own, and more of them would take over 512 MB. */
const MAX_THREADS = 4;

/** Reads logs on the machine's cores, and keeps their digests in the user's cache. */
export function threadedTools(prices: CustomPrices, where: Surroundings): Tools {
  const script = join(__dirname, 'overview-worker.js');
  // These hold the analysis and the list prices, so they differ with each release.
  const program = [script, join(__dirname, 'prices.js')].map((file) => hash('sha1', readFileSync(file))).join();
  return {
    digesters: Array.from({ length: Math.min(availableParallelism(), MAX_THREADS) }, () => new Thread(script, prices)),
    cache: new DigestCache(cacheFolderIn(where), program, JSON.stringify(prices)),
  };
}

/** It starts when it is first needed, so that a look at unchanged logs starts none. */
class Thread implements Digester {
  private worker: Worker | undefined;

  constructor(
    private readonly script: string,
    private readonly prices: CustomPrices,
  ) {}

  async digest(path: string, signal: AbortSignal): Promise<Digested> {
    this.worker ??= new Worker(this.script, { workerData: this.prices });
    this.worker.postMessage(path);
    try {
      const [digested] = (await once(this.worker, 'message', { signal })) as [Digested];
      // What the thread had read still fills its heap, and would count against the next log.
      if (digested.kind === 'skipped' && digested.why.kind === 'file' && FAULTS_OF_SIZE.includes(digested.why.fault))
        await this.stop();
      return digested;
    } catch (error) {
      await this.stop();
      if (fileFaultOf(error) === 'out-of-memory')
        return { kind: 'skipped', why: { kind: 'file', fault: 'out-of-memory' }, isLasting: false };
      const { code, name } = error as NodeJS.ErrnoException;
      return { kind: 'skipped', why: { kind: 'crashed', code: code ?? name }, isLasting: false };
    }
  }

  async stop(): Promise<void> {
    await this.worker?.terminate();
    this.worker = undefined;
  }
}
