import { readdirSync } from 'node:fs';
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

export function logsIn(folder: string): string[] {
  return pathsIn(folder).filter((path) => /\.(jsonl|ndjson)$/i.test(path));
}
