import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { masked } from '../../secrets/outgoing';
import type { Headline } from '../words/headlines';
import type { Screen } from './screen';

/** A sentence wraps below its own start, and a title is cut. A path stays `whole`, so that it can be copied and clicked. */
export type Text = string | { title: string } | { whole: string };

/** A text, alone or to the right of a lead such as a row of figures. */
export type Line = string | { lead: string; text: Text };

/** Puts the first text to the right of the lead, and the others below the first. */
export function beside(lead: string, texts: readonly Text[]): Line[] {
  const indent = ' '.repeat(stringWidth(lead));
  return texts.map((text, index) => ({ lead: index === 0 ? lead : indent, text }));
}

/** The rows of a table, all of one width. Each column has two spaces before it, unless it is empty. */
export function aligned(rows: readonly string[][], isRight: (column: number) => boolean = () => true): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((width, row) => Math.max(width, stringWidth(row[column] ?? '')), 0),
  );
  const padded = (cell: string, column: number): string => {
    const space = ' '.repeat((widths[column] ?? 0) - stringWidth(cell));
    return widths[column] ? `  ${isRight(column) ? space + cell : cell + space}` : '';
  };
  return rows.map((row) => row.map(padded).join(''));
}

/** The lines of each item of a list. Figures are in columns on the left, so that texts of any length leave them in line. */
export function figureList(items: readonly { figures: string[]; texts: Text[] }[], gap = '  '): Line[][] {
  const leads = aligned(items.map(({ figures }) => figures));
  return items.map(({ texts }, index) => beside(`${leads[index]}${gap}`, texts));
}

export function headlineLines(headlines: readonly Headline[], { style }: Screen): Line[] {
  const items = headlines.map(({ topic, figure, label }) => ({
    figures: [style(topic === 'breaks' ? 'yellow' : 'bold', figure)],
    texts: [label],
  }));
  return figureList(items, ' ').flat();
}

/**
 * Fits the sections to the screen, with an empty line between them. If the start has scrolled away by the end, the
 * page closes with its `answer` again.
 */
export function page(sections: readonly Line[][], screen: Screen, answer?: string): string {
  const fit = (lines: readonly Line[]): string[] => lines.flatMap((line) => wrapped(line, screen.width));
  const lines = fit(spaced(sections));
  const isRepeated = answer !== undefined && lines.length >= screen.height;
  return (isRepeated ? [...lines, '', ...fit([answer])] : lines).join('\n');
}

/** With an empty line between those that have lines. */
export function spaced(sections: readonly Line[][]): Line[] {
  return sections.filter((lines) => lines.length > 0).flatMap((lines, index) => (index === 0 ? lines : ['', ...lines]));
}

export function fits(text: string, { width }: Screen): boolean {
  return width === Infinity || stringWidth(text) <= width;
}

function wrapped(line: Line, width: number): string[] {
  const { lead, text } =
    typeof line === 'string' ? { lead: /^ */.exec(line)?.[0] ?? '', text: line.trimStart() } : line;
  if (typeof text !== 'string' && 'whole' in text) return [lead + text.whole];
  const words = masked(typeof text === 'string' ? text : text.title);
  if (width === Infinity || stringWidth(lead + words) <= width) return [(lead + words).trimEnd()];
  const indent = stringWidth(lead);
  // Too little room is left beside the lead.
  if (indent > width / 2) return wrapAnsi(lead + words, width, { hard: true }).split('\n');
  if (typeof text !== 'string')
    return [`${lead}${wrapAnsi(words, width - indent - 1, { wordWrap: false }).split('\n')[0]}…`];
  return wrapAnsi(words, width - indent, { hard: true })
    .split('\n')
    .map((part, index) => (index === 0 ? lead : ' '.repeat(indent)) + part);
}
