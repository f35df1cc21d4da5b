import type { SharingParser } from '../log/sharing-parser';
import { Log } from './log';

/**
 * Reads any log to its end and hands it to `use`: JSON Lines, a `.gz`, one array, pretty-printed
 * records, a pipe, or `-` for standard input. Its prompts can be read until `use` is done, and no longer.
 * Pass one `parser` for many logs: each new one sets memory aside, which brings on a full garbage collection.
 */
export async function withLog<T>(path: string, use: (log: Log) => T | Promise<T>, parser?: SharingParser): Promise<T> {
  const log = new Log(path, 0, parser);
  const { source } = log.file;
  try {
    await source.convertOnce();
    return await use(log.readToEnd());
  } finally {
    source.close();
  }
}
