import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { masked } from '../../secrets/outgoing';
import type { Block, Column, Difference, List, Page, Span, Table, Text } from './page';
import { andMore, isDifference } from './page';
import type { Screen } from './screen';

const STYLES = { strong: 'bold', aside: 'dim', warning: 'yellow', good: 'green', bad: 'red' } as const;

export function asTerminalText({ sections, answer }: Page, screen: Screen): string {
  const isLast = ({ staysInSight = false }): number => Number(staysInSight && screen.height < Infinity);
  const lines = spaced(
    sections
      .toSorted((a, b) => isLast(a) - isLast(b))
      .map(({ title, blocks }) => {
        const body = blocks.flatMap((block) => blockLines(block, screen));
        return title && body.length > 0 ? [...textLines({ text: title, tone: 'strong' }, '', screen), ...body] : body;
      }),
  );
  return spaced([lines, answer && lines.length >= screen.height ? textLines(answer, '', screen) : []]).join('\n');
}

/** With an empty line between those that have lines. */
function spaced(groups: readonly string[][]): string[] {
  return groups.filter((lines) => lines.length > 0).flatMap((lines, index) => (index === 0 ? lines : ['', ...lines]));
}

function blockLines(block: Block, screen: Screen): string[] {
  if ('text' in block) return textLines(block.text, '', screen);
  if ('note' in block) return textLines({ text: block.note, tone: 'aside' }, '', screen);
  return 'table' in block ? tableLines(block.table, screen) : listLines(block.list, screen);
}

/** Figures are in columns on the left, so that texts of any length leave them in line. */
function listLines(list: List, screen: Screen): string[] {
  const figures = list.rows.map((entry) => ('figures' in entry ? entry.figures : []));
  const leads = aligned(figures, () => true, screen).map((row) => row + (list.spacing === 'tight' ? ' ' : '  '));
  const entries = list.rows.map((entry, index) => {
    if ('title' in entry)
      return [
        ...textLines(entry.title, '  ', screen),
        ...entry.texts.flatMap((text) => textLines(text, '    ', screen)),
      ];
    const lead = leads[index] ?? '';
    return entry.texts.flatMap((text, at) => textLines(text, at === 0 ? lead : blank(lead), screen));
  });
  const groups = [...entries, andMore(list)];
  return list.spacing === 'loose' ? spaced(groups) : groups.flat();
}

function tableLines({ columns, narrower = [], margins }: Table, screen: Screen): string[] {
  const rowsOf = (shown: Column[]): string[] => {
    const rows = (shown[0]?.cells ?? []).map((_, row) => shown.map(({ cells }) => cells[row] ?? ''));
    return aligned([shown.map(({ title }) => title), ...rows], (at) => shown[at]?.isNumber ?? false, screen);
  };
  let rows: string[] = [];
  for (const shown of [columns, ...narrower]) if (fits((rows = rowsOf(shown))[0] ?? '', screen)) break;
  return rows.flatMap((row, index) => {
    const { above = [], below = [], tone } = index === 0 ? { tone: 'aside' as const } : (margins?.[index - 1] ?? {});
    return [
      ...above.flatMap((text) => textLines(text, '', screen)),
      ...textLines({ text: row.trim(), tone }, /^ */.exec(row)?.[0] ?? '', screen),
      ...below.flatMap((text) => textLines(text, ' '.repeat(6), screen)),
    ];
  });
}

/** Rows that are all of one width. Each column has two spaces before it, unless it is empty. */
function aligned(rows: readonly Span[][], isRight: (column: number) => boolean, screen: Screen): string[] {
  const cells = rows.map((row) => row.map((span) => styled(span, screen)));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((width, row) => Math.max(width, stringWidth(row[column] ?? '')), 0),
  );
  const padded = (cell: string, column: number): string => {
    const space = ' '.repeat((widths[column] ?? 0) - stringWidth(cell));
    return widths[column] ? `  ${isRight(column) ? space + cell : cell + space}` : '';
  };
  return cells.map((row) => row.map(padded).join(''));
}

/** The two sides go on one line if they fit, else one above the other. */
function differenceLines({ place, sides }: Difference, indent: string, screen: Screen): string[] {
  const oneLine = sides ? `${place}:  ${sides.join('  →  ')}` : place;
  if (!sides || fits(`${indent}↳ ${oneLine}`, screen)) return textLines(oneLine, `${indent}↳ `, screen);
  const signs = [screen.style('red', '-'), screen.style('green', '+')];
  return [
    ...textLines(place, `${indent}↳ `, screen),
    ...sides.flatMap((side, index) => textLines(side, `${indent}  ${signs[index]} `, screen)),
  ];
}

/** Puts a text to the right of `start`, and wraps it below its own start. */
function textLines(text: Text, start: string, screen: Screen): string[] {
  if (isDifference(text)) return differenceLines(text, start, screen);
  const spans = Array.isArray(text) ? text : [text];
  const last = spans.at(-1) ?? '';
  const lead = spans.slice(0, -1).reduce((sofar: string, span) => sofar + styled(span, screen), start);
  const [words, fit] = [styled(last, screen), typeof last === 'string' ? undefined : last.fit];
  if (fit === 'whole') return [lead + words];
  if (fits(lead + words, screen)) return [(lead + words).trimEnd()];

  const room = screen.width - stringWidth(lead);
  // Too little room is left beside the lead, so the words go below it.
  if (room < screen.width / 2 && lead.length > 2)
    return [...(lead.trim() ? [lead.trimEnd()] : []), ...textLines(last, '  ', screen)];
  if (fit === 'cut') return [`${lead}${wrapAnsi(words, room - 1, { wordWrap: false }).split('\n')[0]}…`];
  const parts = wrapAnsi(words, Math.max(room, 1), { hard: true }).split('\n');
  return parts.map((part, index) => (index === 0 ? lead : blank(lead)) + part);
}

function styled(span: Span, { style }: Screen): string {
  if (typeof span === 'string') return masked(span);
  const words = span.fit === 'whole' ? span.text : masked(span.text);
  return span.tone ? style(STYLES[span.tone], words) : words;
}

const blank = (text: string): string => ' '.repeat(stringWidth(text));

const fits = (text: string, { width }: Screen): boolean => width === Infinity || stringWidth(text) <= width;
