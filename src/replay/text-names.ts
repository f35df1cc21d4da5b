import { sliceWithoutSecrets } from '../secrets/secrets';
import { FIXED, type Line } from './draft';
import { hasRows, hasWords, headOfList, rowMarkOf } from './list-head';
import { isLabel } from './sharing/sections';

const MAX_LENGTH = 40;
const MIN_LABEL_LENGTH = 4;
/** As in `Current time: 09:14`, `"id": 7` or `<user>Ada</user>`. */
const LABEL_BEFORE_VALUE = /^\s*(?:<[^\s<>]+[ >]|[^\d:=：]{2,40}[:=：])/u;

/** A text as its author knows it. Credentials are masked. */
export interface TextName {
  /** The fixed words that it starts with. */
  label: string | undefined;
  /** Its first and its last words, in one request. */
  first: string;
  last: string;
  /** The last fixed words before it. */
  follows: string | undefined;
  /** It has rows, or several JSON objects, whose words a template does not hold. */
  isList?: boolean;
  /** Where it is data with no label of its own: the fixed words above its list. */
  listHead?: string;
  /** All of it is fixed text, which a search of the source can find. */
  isFixed: boolean;
  /** It has a label on a line of its own, such as a heading. */
  isSection: boolean;
}

/** A text by its last section, for what has to go right after it. */
export function nameOfEnd(lines: readonly Line[], before: readonly Line[] = []): TextName {
  const start = lines.findLastIndex((line) => line.isFixedByItself && line.level !== FIXED && isLabel(line));
  return start > 0 ? nameOf(lines.slice(start)) : nameOf(lines, before);
}

/** `before` are the lines above it. `others` are the first lines of texts that stand in the same place in other requests. */
export function nameOf(lines: readonly Line[], before: readonly Line[] = [], others: readonly Line[] = []): TextName {
  const shown = lines.filter(hasWords);
  const above = before.findLast(hasWords);
  const start = lines[0] as Line;
  const [first, last] = [shown[0] ?? start, shown.at(-1) ?? start];
  // The first words of JSON, or of one row among several, are data however fixed they are.
  const mark = rowMarkOf(start);
  const isData = mark === '{' || mark === '[' || (mark !== '' && hasRows(lines));
  const listHead = nameOfList(start, before);
  const label = isData && listHead && !isLabel(first) ? undefined : labelOf(first, others);
  return {
    label,
    isList: hasRows([...before.slice(-1), ...lines]),
    listHead: label ? undefined : listHead,
    first: firstWordsOf(first.text),
    last: lastWordsOf(last.text),
    follows: above?.level === FIXED ? lastWordsOf(above.text) : undefined,
    isFixed: lines.every(({ level }) => level === FIXED),
    isSection: lines.length > 1 && isLabel(first),
  };
}

/** By the words above it. Of a table's titles that is the first, since a program may pad them. */
export function nameOfList(row: Line, before: readonly Line[]): string | undefined {
  const { text } = headOfList(row, before) ?? {};
  if (text === undefined) return undefined;
  const title = /^\s*\|[^|]+\|/.exec(text)?.[0];
  return title ? firstWordsOf(text, title.length) : lastWordsOf(text);
}

function labelOf(line: Line, others: readonly Line[]): string | undefined {
  const { text, isFixedByItself } = line;
  const differing = others.filter((other) => other.text !== text);
  let same = isFixedByItself || isLabel(line) ? text.length : (LABEL_BEFORE_VALUE.exec(text)?.[0].length ?? 0);
  if (same === 0 && differing.length > 0) {
    while (same < text.length && differing.every((other) => other.text[same] === text[same])) same++;
    // The texts may part in the middle of a word or a value, whose start is then no fixed text.
    same = text.slice(0, same).replace(/[\p{L}\p{N}_]*$|[^\p{L}]*\d.*$/su, '').length;
  }
  // A table's cell keeps the bar that closes it.
  const words = firstWordsOf(text, same && same + (/^ *\|/.exec(text.slice(same))?.[0].length ?? 0));
  return words.length >= MIN_LABEL_LENGTH ? words : undefined;
}

export function firstWordsOf(text: string, end = text.length): string {
  const start = text.length - text.trimStart().length;
  const words = sliceWithoutSecrets(text, start, Math.min(end, start + MAX_LENGTH));
  return copyOf(end - start > MAX_LENGTH ? words.replace(/\s\S*$/, '') : words);
}

function lastWordsOf(text: string): string {
  const start = Math.max(0, text.length - MAX_LENGTH);
  const words = sliceWithoutSecrets(text, start, text.length);
  return copyOf(start > 0 ? words.replace(/^\S*\s/, '') : words);
}

/** A slice would keep the whole prompt in memory. */
const copyOf = (words: string): string => Array.from(words.trim()).join('');
