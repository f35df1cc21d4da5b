import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { lightFormat } from 'date-fns/lightFormat';
import { RECORDINGS_FOLDER } from '../places/recordings-folder';

const OWNER_ONLY = 0o600;

/** Each line is written whole before anything else runs, so lines cannot interleave and none waits in memory. */
export class LogFile {
  readonly path: string;
  private readonly descriptor: number;
  private readonly isNamedByUser: boolean;

  constructor(folder: string, out: string | undefined) {
    this.isNamedByUser = out !== undefined;
    this.path = resolve(folder, out ?? join(RECORDINGS_FOLDER, newName()));
    fs.mkdirSync(dirname(this.path), { recursive: true, mode: this.isNamedByUser ? undefined : 0o700 });
    if (!this.isNamedByUser) ignoreInGit(dirname(this.path));
    this.descriptor = fs.openSync(this.path, 'a+', OWNER_ONLY);

    const stats = fs.fstatSync(this.descriptor);
    if (stats.isFile()) fs.fchmodSync(this.descriptor, OWNER_ONLY);
    if (stats.size > 0 && !this.endsInLineBreak(stats.size)) this.append('\n');
  }

  /** Throws if the line could not be written, and leaves no part of it behind. */
  append(line: string): void {
    const before = fs.fstatSync(this.descriptor);
    try {
      fs.writeFileSync(this.descriptor, line);
    } catch (error) {
      if (before.isFile()) fs.truncateSync(this.path, before.size);
      throw error;
    }
  }

  close(): void {
    const isEmpty = fs.fstatSync(this.descriptor).size === 0;
    fs.closeSync(this.descriptor);
    if (isEmpty && !this.isNamedByUser) fs.rmSync(this.path, { force: true });
  }

  private endsInLineBreak(size: number): boolean {
    const last = Buffer.alloc(1);
    fs.readSync(this.descriptor, last, 0, 1, size - 1);
    return last.toString() === '\n';
  }
}

/** Sorts by time, and has `payload` in it so that the editor opens it in Prefixbreak. */
function newName(): string {
  return `${lightFormat(new Date(), 'yyyy-MM-dd-HHmmss')}-${randomBytes(2).toString('hex')}-payload.jsonl`;
}

function ignoreInGit(folder: string): void {
  const path = join(folder, '.gitignore');
  if (!fs.existsSync(path)) fs.writeFileSync(path, '*\n');
}
