import { accessSync, constants, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileFaultOf } from '../log/faults';

/** The paths in a folder. One that is missing or closed to us holds nothing. */
export function pathsIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .sort()
      .map((name) => join(folder, name));
  } catch (error) {
    if (fileFaultOf(error)) return [];
    throw error;
  }
}

/** Whether a folder is there, and may hold what we cannot see. */
export function isClosed(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return false;
  } catch (error) {
    return fileFaultOf(error) === 'forbidden';
  }
}

export const hasLogEnding = (path: string): boolean => /\.(jsonl|ndjson)(\.gz|\.zst)?$/i.test(path);

export function logsIn(folder: string): string[] {
  return pathsIn(folder).filter(hasLogEnding);
}

/** The logs in a folder, and in its folders down to `depth` levels below it. */
export function logsUnder(folder: string, depth: number): string[] {
  return pathsIn(folder).flatMap((path) => (hasLogEnding(path) ? [path] : depth > 0 ? logsUnder(path, depth - 1) : []));
}
