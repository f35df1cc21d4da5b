import { fstatSync, writeFileSync } from 'node:fs';

/** Writes a line to standard output. Rejects unless all of it was written, or its reader wanted no more. */
export async function print(text: string): Promise<void> {
  const { stdout } = process;
  // The stream takes a partial write to a file, as on a disk that fills up, for a whole one.
  if (fstatSync(stdout.fd).isFile()) return writeFileSync(stdout.fd, `${text}\n`);
  await new Promise<void>((resolve, reject) => {
    // `head` closes the pipe when it has enough.
    stdout.once('error', (error: NodeJS.ErrnoException) => (error.code === 'EPIPE' ? resolve() : reject(error)));
    stdout.write(`${text}\n`, (error) => error ?? resolve());
  });
}
