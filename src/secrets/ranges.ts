/** UTF-16 offsets into a text. */
export type Range = [start: number, end: number];

/** Where the first group of each match is. The pattern needs the flags `d` and `g`, and must not match nothing. */
export function matchesOf(text: string, pattern: RegExp): Range[] {
  const ranges: Range[] = [];
  // `matchAll` would copy the pattern, which takes longer than searching a short text.
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (match.indices?.[1]) ranges.push(match.indices[1]);
  }
  return ranges;
}
