/** UTF-16 offsets into a text. */
export interface TextRange {
  start: number;
  end: number;
}

/** A prompt in cache order, for reading and for the diff editor. It has only `\n` for line breaks. */
export interface PromptText {
  text: string;
  /** One for each block, through all segments. `offset` is where the heading ends. */
  headings: { offset: number; path: string }[];
}

export interface MarkedText extends PromptText {
  /** What to highlight. It is empty if the difference is that the line ends here. */
  mark: TextRange;
}

/** One character as the reader sees it: a code point, or the escape that stands for one. */
const CHARACTER = /⟨U\+\w+⟩|[^]/gu;

export function characterAt(text: string, start: number): TextRange {
  const [character = ''] = text.slice(start, Math.min(start + 16, lineEnd(text, start))).match(CHARACTER) ?? [];
  return { start, end: start + character.length };
}

/** The length of the start that two texts have in common. It never ends within a character or an escape. */
export function sharedStart(a: string, b: string): number {
  for (const { 0: character, index } of a.matchAll(CHARACTER)) if (!b.startsWith(character, index)) return index;
  return a.length;
}

export function lineStart(text: string, offset: number): number {
  return text.slice(0, offset).lastIndexOf('\n') + 1;
}

export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end < 0 ? text.length : end;
}

/** Inserts text, and moves the headings and the mark along. An empty mark at `offset` stays before the insertion. */
export function withInsertion({ text, headings, mark }: MarkedText, offset: number, inserted: string): MarkedText {
  const shift = mark.start >= offset && mark.end > offset ? inserted.length : 0;
  return {
    text: text.slice(0, offset) + inserted + text.slice(offset),
    headings: headings.map((one) => (one.offset > offset ? { ...one, offset: one.offset + inserted.length } : one)),
    mark: { start: mark.start + shift, end: mark.end + shift },
  };
}
