import { fstatSync, writeFileSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';

function* withLineBreak(output: string | Iterable<string>): Generator<string> {
  yield* typeof output === 'string' ? [output] : output;
  yield '\n';
}

/** Writes to standard output, and ends the line. Rejects unless all of it was written, or its reader wanted no more. */
export async function print(output: string | Iterable<string>): Promise<void> {
  const { stdout } = process;
  // The stream takes a partial write to a file, as on a disk that fills up, for a whole one.
  if (fstatSync(stdout.fd).isFile()) for (const part of withLineBreak(output)) writeFileSync(stdout.fd, part);
  else {
    await pipeline(withLineBreak(output), stdout).catch((error: NodeJS.ErrnoException) => {
      // `head` closes the pipe when it has enough.
      if (error.code !== 'EPIPE') throw error;
    });
  }
}
