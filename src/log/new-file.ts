import { accessSync, closeSync, constants, lstatSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** An error in writing a new file, as opposed to one in reading the log. */
export class WriteFault extends Error {
  constructor(readonly code: string) {
    super(code);
  }
}

function writing<T>(write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw new WriteFault((error as NodeJS.ErrnoException).code ?? String(error));
  }
}

/** To be asked before the work starts. Throws WriteFault if the folder takes no new file. */
export function isTaken(out: string): boolean {
  if (writing(() => lstatSync(out, { throwIfNoEntry: false }))) return true;
  writing(() => accessSync(dirname(out), constants.W_OK));
  return false;
}

/** Writes a file that does not exist yet, and gives its size. If that fails or is stopped, no file is left. */
export async function writeNewFile(out: string, chunks: Iterable<Buffer>, mode?: number): Promise<number> {
  let size = 0;
  let file: number | undefined;
  const discard = (): void => {
    if (file === undefined) return;
    closeSync(file);
    file = undefined;
    rmSync(out, { force: true });
  };
  const stop = (signal: NodeJS.Signals): void => {
    discard();
    process.kill(process.pid, signal);
  };

  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  try {
    const created = (file = writing(() => openSync(out, 'wx', mode)));
    for (const chunk of chunks) {
      writing(() => writeFileSync(created, chunk));
      size += chunk.length;
      // A signal is handled only between two turns of the event loop.
      await setImmediate();
    }
    closeSync(created);
    file = undefined;
    return size;
  } finally {
    discard();
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}
