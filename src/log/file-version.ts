import { statSync } from 'node:fs';
import { placeOf } from './store-path';

/** Changes whenever the file does. Empty for a file that is missing, or closed to us. */
export function fileVersionOf(path: string): string {
  try {
    const { file } = placeOf(path);
    const { size, mtimeMs, ctimeMs, ino } = statSync(file);
    // SQLite writes here first, and may leave the file itself as it is for hours.
    const journal = statSync(`${file}-wal`, { throwIfNoEntry: false });
    return `${size} ${mtimeMs} ${ctimeMs} ${ino}${journal?.size ? ` ${journal.size} ${journal.mtimeMs}` : ''}`;
  } catch {
    return '';
  }
}

/** Whether it is still the same file, and has lost nothing by its size. */
export function hasOnlyGrown(before: string, now: string): boolean {
  const [[sizeBefore, , , inodeBefore], [size, , , inode]] = [before.split(' '), now.split(' ')];
  return inode === inodeBefore && Number(size) >= Number(sizeBefore);
}
