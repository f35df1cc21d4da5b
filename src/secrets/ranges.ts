/** UTF-16 offsets into a text. */
export type Range = [start: number, end: number];

/** Where the first group of each match is. The pattern needs the flags `d` and `g`. */
export function* matchesOf(text: string, pattern: RegExp): Generator<Range> {
  for (const match of text.matchAll(pattern)) if (match.indices?.[1]) yield match.indices[1];
}
