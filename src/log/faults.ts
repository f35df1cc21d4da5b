/** Twice the API's own limit on a request. */
export const MAX_LINE_BYTES = 64 * 1024 * 1024;
export const MAX_DEPTH = 256;
/** Real logs shrink about tenfold with gzip, so the ratio stops a file of padding long before it fills the disk. */
export const MAX_UNPACKED = { bytes: 50e9, ratio: 200, bytesAtAnyRatio: 0.5e9 };
/** How many lines of a log may be no request. A transcript has about ten for each request. */
export const MAX_OTHER_LINES = { atFirst: 250_000, perRequest: 100 };

export type LineFaultReason =
  | 'too-long'
  | 'too-deep'
  | 'cut-off'
  | 'ends-early'
  | 'garbled'
  | 'not-a-record'
  | 'damaged-body'
  | 'no-request'
  | 'other-file'
  | 'python-repr'
  | 'docker-piece'
  | 'langchain-messages'
  | 'foreign-messages'
  | 'openclaw-cache-trace'
  | 'copilot-logging-off'
  | 'copilot-export'
  | 'claude-tap-export'
  | 'spans-without-calls'
  | 'cassette-without-calls'
  | 'cline';

/** Whether a line's fault says what kind of file it is in. */
export function namesTheFile(reason: LineFaultReason): boolean {
  return /^(openclaw|langchain|foreign|python|docker|copilot|claude-tap|spans|cassette|cline)/.test(reason);
}

/** Carries a reason and never the line's text, which may hold a key. */
export class LineFault extends Error {
  constructor(readonly reason: LineFaultReason) {
    // A log can have a million bad lines, and taking the stack costs far more than reading one.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(reason);
    Error.stackTraceLimit = stackTraceLimit;
  }
}

export interface Problem {
  line: number;
  reason: LineFaultReason;
  /** The file that belongs to this line, or that the line came from, if that is not the log itself. */
  file?: LostFile;
}

export interface LostFile {
  /** As the log gives it, so it may hold anything. */
  name: string;
  /** Undefined where the fault is that of one record in it. */
  fault?: FileFaultReason;
}

export const problemWith = (file: LostFile, line: number): Problem => ({ line, reason: 'other-file', file });

export type FileFaultReason =
  | 'missing'
  | 'folder'
  | 'forbidden'
  | 'not-a-file'
  | 'empty'
  | 'unpacks-too-large'
  | 'too-many-other-lines'
  | 'too-many-requests'
  | 'overview-full'
  | 'out-of-memory'
  | 'outside-folder'
  | 'beside-pipe'
  | 'cut-or-garbled'
  | 'yaml-too-large'
  | 'archive'
  | 'damaged-gzip'
  | 'damaged-zstd'
  | 'needs-node-22'
  | 'damaged-store'
  | 'newer-store'
  | 'unknown-store'
  | 'store'
  | 'claude-tap-store'
  | 'archived-session'
  | 'no-room'
  | 'locked'
  | 'changed';

/** These last for as long as the file only grows. */
export const FAULTS_OF_SIZE: readonly FileFaultReason[] = ['too-many-requests', 'out-of-memory'];

export class FileFault extends Error {
  constructor(readonly reason: FileFaultReason) {
    super(reason);
  }
}

const REASON_BY_CODE: Record<string, FileFaultReason> = {
  ENOENT: 'missing',
  ENOTDIR: 'missing',
  EISDIR: 'folder',
  EACCES: 'forbidden',
  EPERM: 'forbidden',
  EBUSY: 'locked',
  Z_DATA_ERROR: 'damaged-gzip',
  ERR_WORKER_OUT_OF_MEMORY: 'out-of-memory',
};

/** The fault of the file behind an error, or undefined if the error is of another kind. */
export function fileFaultOf(error: unknown): FileFaultReason | undefined {
  if (error instanceof FileFault) return error.reason;
  return REASON_BY_CODE[(error as NodeJS.ErrnoException).code ?? ''];
}

/** On Windows, a writer, a backup or a virus scanner can keep others out of a file for a while. */
export function isLocked(error: unknown): boolean {
  return fileFaultOf(error) === 'locked';
}
