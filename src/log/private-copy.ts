import { randomUUID } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FileFault } from './faults';

/**
 * A temporary file for prompts. Only its owner can read it, and its name is removed before anything is
 * written, so the system frees it when it is closed, also if the process is killed.
 */
export class PrivateCopy {
  private file: number | undefined;

  constructor() {
    const path = join(tmpdir(), `prefixbreak-${randomUUID()}`);
    inTemporaryFolder(() => {
      this.file = openSync(path, 'ax+', 0o600);
      unlinkSync(path);
    });
  }

  /** A closed descriptor's number may by now belong to another file. */
  get descriptor(): number {
    if (this.file === undefined) throw new FileFault('changed');
    return this.file;
  }

  /** Makes `chunks` its content. It can only grow: if they do not start with what it holds, that is a change. */
  async growTo(chunks: AsyncIterable<Buffer>): Promise<void> {
    const { size } = fstatSync(this.descriptor);
    let position = 0;
    for await (const chunk of chunks) {
      const { descriptor } = this;
      const held = Buffer.allocUnsafe(Math.max(0, Math.min(chunk.length, size - position)));
      readSync(descriptor, held, 0, held.length, position);
      if (!held.equals(chunk.subarray(0, held.length))) throw new FileFault('changed');
      if (held.length < chunk.length) inTemporaryFolder(() => writeFileSync(descriptor, chunk.subarray(held.length)));
      position += chunk.length;
    }
    if (position < size) throw new FileFault('changed');
  }

  append(bytes: Buffer): void {
    const { descriptor } = this;
    inTemporaryFolder(() => writeFileSync(descriptor, bytes));
  }

  read(start: number, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    readSync(this.descriptor, bytes, 0, length, start);
    return bytes;
  }

  close(): void {
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
  }
}

/** A fault of that folder must not be taken for one of the log. */
function inTemporaryFolder(write: () => void): void {
  try {
    write();
  } catch {
    throw new FileFault('no-room');
  }
}
