import { groupBy } from '../util/maps';
import type { Line } from './draft';
import { isLabel } from './sharing/sections';

// The rows of a list are data, also those that every request of a log happens to have. What a template holds is above them:
//
//     What you know of the user:      the head
//     - Likes tea.                    in every request
//     - Owns a boat.                  only in the later ones

/** What every row of a list starts with: a bullet, a number, a table's bar, a tag, or a bracket of JSON. */
const ROW_MARK = /^\s*(?:[-*+•](?= )|\d+[.)](?= )|\[\d+\]|[A-Z][a-z]+ \d+:(?= |$)|\||<[\w-]+|[{[](?=\s*(?:$|["{[])))/;

export const rowMarkOf = ({ text }: Line): string => ROW_MARK.exec(text)?.[0].trim().replace(/\d+/, '0') ?? '';

/** Whether what varies in them is one row among several, or lies in one of several JSON objects. */
export function hasRows(lines: readonly Line[]): boolean {
  const isList = ([mark, rows]: [string, Line[]]): boolean =>
    mark !== '' && rows.length > 1 && (mark === '{' || rows.some(({ isFixedByItself }) => !isFixedByItself));
  return [...groupBy(lines, rowMarkOf)].some(isList) || lines.some(({ text }) => /\},\s*\{/.test(text));
}

export const hasWords = ({ text }: Line): boolean => /[\p{L}\p{N}]/u.test(text);

/** The fixed line above the list that has this row, or a table's titles. Rows with no mark need a label above them. */
export function headOfList(row: Line, before: readonly Line[]): Line | undefined {
  const mark = rowMarkOf(row);
  const isIndented = ({ text }: Line): boolean => /^[ \t]/.test(text) && !/^[ \t]/.test(row.text);
  const isHead = (line: Line, at: number): boolean => {
    if (!hasWords(line) || isIndented(line)) return false;
    if (mark === '') return isLabel(line);
    return rowMarkOf(line) !== mark || /^\s*\|[-:| ]+$/.test(before[at + 1]?.text ?? '');
  };
  const head = before.findLast(isHead);
  return head?.isFixedByItself ? head : undefined;
}
