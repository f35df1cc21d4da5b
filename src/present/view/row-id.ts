import type { Broken } from '../../analysis/model';

/**
 * The id of a request's row, or of a row of its break. It is made from the line number, which stays the same while the
 * log grows. These ids are stored with the view.
 */
export function rowId(line: number, part?: number | 'why'): string {
  return part === undefined ? `r${line}` : `r${line}.${part}`;
}

/**
 * `part` is the index of a divergence, 'why' for the row that explains a break, and undefined for the request's own
 * row.
 */
export function parseRowId(id: string): { line: number; part: number | 'why' | undefined } | undefined {
  const [, line, part] = /^r(\d+)(?:\.(\d+|why))?$/.exec(id) ?? [];
  if (line === undefined) return undefined;
  return { line: Number(line), part: part === undefined || part === 'why' ? part : Number(part) };
}

/** An application is known by the line of its first request. */
export const applicationIdOf = ({ logLines }: { logLines: readonly number[] }): string => `a${logLines[0]}`;

/** The rows under a break: an explanation, if its cause is not a divergence, and then one row for each divergence. */
export function partsOf({ break: { circumstance, divergences } }: Broken): (number | 'why')[] {
  return [...(circumstance || divergences.length === 0 ? (['why'] as const) : []), ...divergences.keys()];
}
