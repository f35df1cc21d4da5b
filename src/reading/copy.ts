import { type FileFaultReason, fileFaultOf } from '../log/faults';
import { isTaken, WriteFault } from '../log/new-file';
import type { Log } from './log';
import type { OnProgress } from './progress';
import { withLog } from './with-log';

/** Why no copy of a log was written. */
export type NoCopy =
  | { kind: 'exists' }
  | { kind: 'cannot-read'; fault: FileFaultReason }
  /** `code` is the system's, such as ENOSPC. */
  | { kind: 'cannot-write'; code: string }
  | { kind: 'no-requests'; reason: string };

/** Reads a log, from which `write` makes the new file `out`. */
export async function copyOfLog<T>(
  path: string,
  out: string,
  write: (log: Log) => Promise<T>,
  onProgress?: OnProgress,
): Promise<T | NoCopy> {
  try {
    return isTaken(out) ? { kind: 'exists' } : await withLog(path, write, onProgress);
  } catch (error) {
    if (error instanceof WriteFault) return { kind: 'cannot-write', code: error.code };
    const fault = fileFaultOf(error);
    if (fault) return { kind: 'cannot-read', fault };
    throw error;
  }
}
