import type { Broken } from '../../analysis/model';

/** Rows are named by line numbers, which stay the same while a log grows. The names are stored with the view. */
export function rowId(line: number, part?: number | 'why'): string {
  return part === undefined ? `r${line}` : `r${line}.${part}`;
}

/** The request that a row belongs to, and which divergence of its break or its explanation the row is. */
export function parseRowId(id: string): { line: number; part: number | 'why' | undefined } | undefined {
  const [, line, part] = /^r(\d+)(?:\.(\d+|why))?$/.exec(id) ?? [];
  if (line === undefined) return undefined;
  return { line: Number(line), part: part === undefined || part === 'why' ? part : Number(part) };
}

/** The rows of a break: why it missed, where the prompts do not say, and then each divergence. */
export function partsOf({ break: { circumstance, divergences } }: Broken): (number | 'why')[] {
  return [...(circumstance || divergences.length === 0 ? (['why'] as const) : []), ...divergences.keys()];
}
