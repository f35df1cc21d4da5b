/** Twice the API's own limit on a request. */
export const MAX_LINE_BYTES = 64 * 1024 * 1024;
export const MAX_DEPTH = 256;

export type LineFaultReason =
  | 'too-long'
  | 'too-deep'
  | 'cut-off'
  | 'garbled'
  | 'not-a-record'
  | 'no-request'
  | 'openai-responses'
  | 'gemini'
  | 'bedrock-converse'
  | 'openclaw-cache-trace'
  | 'openclaw-transcript';

/** Carries a reason and never the line's text, which may hold a key. */
export class LineFault extends Error {
  constructor(readonly reason: LineFaultReason) {
    super(reason);
  }
}

export interface Problem {
  line: number;
  reason: LineFaultReason;
}

export type FileFaultReason =
  | 'missing'
  | 'folder'
  | 'forbidden'
  | 'not-a-file'
  | 'empty'
  | 'gzip'
  | 'utf-16'
  | 'pretty-printed'
  | 'array'
  | 'changed';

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
};

/** The fault of the file behind an error, or undefined if the error is of another kind. */
export function fileFaultOf(error: unknown): FileFaultReason | undefined {
  if (error instanceof FileFault) return error.reason;
  return REASON_BY_CODE[(error as NodeJS.ErrnoException).code ?? ''];
}
