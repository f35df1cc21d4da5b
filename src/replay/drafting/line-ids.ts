import { EMPTY_KEY, fold } from '../../prompt/fold';
import type { Line } from '../draft';
import { isLabel } from '../sharing/sections';

// A line that a text has several times, such as `"ok": true`, may be fixed in one place and data in another. So its id
// also depends on the line before it.

/** A run of repeated lines that is this long is known by its own text, whatever stands before it. */
const TELLING_RUN_LENGTH = 600;

/** The keys of the lines that any one of these texts repeats. They count as repeated in all, or their ids would differ. */
export function repeatedKeysIn(texts: Iterable<readonly Line[]>): Set<number> {
  const repeated = new Map<number, Line>();
  for (const lines of texts) {
    const seen = new Set<number>();
    for (const line of lines) {
      if (seen.has(line.key)) repeated.set(line.key, line);
      seen.add(line.key);
    }
  }
  // A label belongs with the lines below it, so the line above it does not tell it from its repeats.
  return new Set([...repeated.values()].filter((line) => !isLabel(line)).map(({ key }) => key));
}

export function withIds(lines: readonly Line[], repeatedKeys: ReadonlySet<number>): Line[] {
  const needsContext = (line: Line | undefined): line is Line => !!line && repeatedKeys.has(line.key);
  const startsTellingRun = (start: number): boolean => {
    let length = 0;
    for (let at = start, line; needsContext((line = lines[at])) && length < TELLING_RUN_LENGTH; at++)
      length += line.text.length;
    return length >= TELLING_RUN_LENGTH;
  };
  let id = EMPTY_KEY;
  return lines.map((line, at) => {
    if (!needsContext(lines[at - 1]) && startsTellingRun(at)) id = EMPTY_KEY;
    id = needsContext(lines[at]) ? fold(id, line.key) : line.key;
    return id === line.id ? line : { ...line, id };
  });
}
