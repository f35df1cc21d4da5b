import { FIXED, type Line, OWN } from '../draft';

// A fix moves whole sections. So where a line varies, the lines that belong with it take on its level:
//
//     Candidate answer:      the label of the line below
//     Paris.                 varies
//
//     {                      all one JSON object
//       "channel": "web",
//       "message_id": 12847  varies
//     }
//
// Only punctuation and white space are looked at, since a redacted copy keeps those and has to give the same plan.

/** A fixed text this short goes along with the varying text beside it, or under the same heading. */
const SHORT_TEXT = { beside: 120, inSection: 400 };
const MAX_LABEL_LENGTH = 100;
const MAX_CAPTION_LENGTH = 60;

const HEADING = /^\s*(#{1,6}) /;
const FENCE = /^\s*(?:```|~~~)/;
const RULE = /^\s*[-=_*#]{3,}\s*$/;
const OPENING_TAG = /^\s*<[^\s/<>!?][^<>]*(?<!\/)>\s*$/;
const CLOSING_TAG = /^\s*<\/[^<>]+>\s*$/;
const LABEL = /[:：][*_"]*\s*$|^\s*(?:\*\*.+\*\*|\[.+\]|[-=]{2,} .+ [-=]{2,})\s*$/;
const OPENS_BRACKET = /[{[]\s*$/;
const CLOSES_BRACKET = /^\s*[}\]]/;

/** Lines from `start` up to `end` that belong together. */
interface Section {
  start: number;
  end: number;
  /** Nothing can be cut out of it, however much of it is fixed. */
  isSolid: boolean;
}

/** The same lines, each with the level of the section that it moves with. `endsMessage` keeps closing words last. */
export function withSectionLevels(lines: readonly Line[], endsMessage: boolean): Line[] {
  const levels = lines.map(({ level }) => level);
  if (levels.every((level) => level === levels[0])) return [...lines];

  for (const { start, end, isSolid } of withListsOfData(sectionsIn(lines), lines)) {
    let [highest, sharedSize] = [FIXED, 0];
    for (let at = start; at < end; at++) highest = Math.max(highest, levels[at] as number);
    for (let at = start; at < end; at++) if (levels[at] !== highest) sharedSize += (lines[at] as Line).size;
    if (isSolid || sharedSize <= SHORT_TEXT.inSection) levels.fill(highest, start, end);
  }
  for (let at = lines.length - 2; at >= 0; at--) {
    if (isLabel(lines[at] as Line) && !(lines[at] as Line).gap.includes('\n\n'))
      levels[at] = Math.max(levels[at] as number, levels[at + 1] as number);
  }
  joinShortRuns(lines, levels, endsMessage);
  return lines.map((line, at) => (line.level === levels[at] ? line : { ...line, level: levels[at] as number }));
}

/**
 * A section whose first line is not fixed is data, such as a file under its name, and is never cut. Several in a row are
 * one list: a program cannot know which of them will be the same next time.
 */
function withListsOfData(sections: readonly Section[], lines: readonly Line[]): Section[] {
  const data = sections.filter(({ start }) => isLabel(lines[start] as Line) && !lines[start]?.isFixedByItself);
  const listStarts = new Map<number, number>();
  const lists = data.map(({ start, end }) => {
    listStarts.set(end, listStarts.get(start) ?? start);
    return { start: listStarts.get(end) as number, end, isSolid: true };
  });
  const continued = new Set(data.map(({ start }) => start));
  return [...lists.filter(({ end }) => !continued.has(end)), ...sections];
}

export function isLabel({ text }: Line): boolean {
  return text.length <= MAX_LABEL_LENGTH && (LABEL.test(text) || HEADING.test(text) || OPENING_TAG.test(text));
}

/** Inner sections come before those around them. */
function sectionsIn(lines: readonly Line[]): Section[] {
  const sections: Section[] = [];
  const open = { tags: [] as number[], brackets: [] as number[], headings: [] as { at: number; depth: number }[] };
  const closeHeadings = (end: number, depth: number, after = -1): void => {
    for (let last; (last = open.headings.at(-1)) && last.depth >= depth && last.at > after; open.headings.pop())
      sections.push({ start: last.at, end, isSolid: false });
  };
  let fence: number | undefined;
  let rule: number | undefined;

  lines.forEach(({ text }, at) => {
    if (FENCE.test(text) && text.split(/```|~~~/).length === 2) {
      if (fence !== undefined) sections.push({ start: fence, end: at + 1, isSolid: true });
      fence = fence === undefined ? at : undefined;
    }
    if (fence !== undefined) return;
    if (RULE.test(text)) {
      if (rule !== undefined && lines[rule]?.text === text)
        sections.push({ start: captionOf(lines, rule), end: at + 1, isSolid: false });
      rule = at;
    }
    const bracket = CLOSES_BRACKET.test(text) ? open.brackets.pop() : undefined;
    if (bracket !== undefined) sections.push({ start: bracket, end: at + 1, isSolid: true });
    if (OPENS_BRACKET.test(text)) open.brackets.push(bracket ?? at);

    const tag = CLOSING_TAG.test(text) ? open.tags.pop() : undefined;
    if (tag !== undefined) {
      closeHeadings(at, 0, tag);
      sections.push({ start: tag, end: at + 1, isSolid: false });
    }
    if (OPENING_TAG.test(text)) open.tags.push(at);

    const depth = HEADING.exec(text)?.[1]?.length;
    // A larger heading right below another is the title of a file that the prompt quotes there.
    const above = open.headings.at(-1);
    if (depth === undefined || (above?.at === at - 1 && depth < above.depth)) return;
    closeHeadings(at, depth);
    open.headings.push({ at, depth });
  });
  closeHeadings(lines.length, 0);
  // JSON that was cut to a length has no end. Its indented lines are still part of it.
  const [unclosed] = open.brackets;
  if (unclosed !== undefined) sections.push({ start: unclosed, end: endOfIndent(lines, unclosed), isSolid: true });
  return [...unbrokenRunsIn(lines), ...sections];
}

/** A short line right above a rule says what stands between that rule and the next, as "Context information is below." */
function captionOf(lines: readonly Line[], rule: number): number {
  const above = lines[rule - 1];
  return above && above.text.length <= MAX_CAPTION_LENGTH && !above.gap.includes('\n\n') ? rule - 1 : rule;
}

const indentOf = ({ text }: Line): number => text.length - text.trimStart().length;

function endOfIndent(lines: readonly Line[], start: number): number {
  let end = start + 1;
  while (end < lines.length && indentOf(lines[end] as Line) > indentOf(lines[start] as Line)) end++;
  return end;
}

/** Each line with those that are indented below it, and each line of JSON that is so long that it counts as several. */
function unbrokenRunsIn(lines: readonly Line[]): Section[] {
  const sections: Section[] = [];
  for (let start = 0, end; start < lines.length; start = end) {
    const isJson = /^\s*[{[]\s*["{[]/.test((lines[start] as Line).text);
    for (end = start + 1; isJson && end < lines.length && lines[end - 1]?.gap === '';) end++;
    const isSolid = end > start + 1;
    if (!isSolid) end = endOfIndent(lines, start);
    if (end > start + 1) sections.push({ start, end, isSolid });
  }
  return sections;
}

/** Equal lines that add up to little, such as `---`, are no shared text. They go with the varying text around them. */
function joinShortRuns(lines: readonly Line[], levels: number[], endsMessage: boolean): void {
  for (const level of [...new Set(levels)].sort((a, b) => a - b).slice(0, -1)) {
    for (let start = 0, end; start < lines.length; start = Math.max(end, start + 1)) {
      let size = 0;
      for (end = start; (levels[end] ?? Infinity) <= level; end++) size += (lines[end] as Line).size;
      // What opens the text is in its place already, however short it is.
      if (start === 0 || end === start || size >= SHORT_TEXT.beside) continue;
      const before = levels[start - 1] as number;
      levels.fill(Math.min(before, levels[end] ?? before), start, end);
      if (end === lines.length && endsMessage) levels.fill(OWN, start, end);
    }
  }
}
