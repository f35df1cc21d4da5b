import { masked } from '../../secrets/outgoing';
import { quoted } from '../visible-text';
import { sentence } from '../words/breaks';
import { andMore, type Block, type Entry, isDifference, type Page, type Table, type Text } from './page';

export function asMarkdown({ title, sections }: Page): string {
  const parts = sections.flatMap((section) => {
    const blocks = section.blocks.map(blockText).filter(Boolean);
    return section.title && blocks.length > 0 ? [`## ${escaped(section.title)}`, ...blocks] : blocks;
  });
  const heading = title ? [`${title.size === 'large' ? '#' : '###'} ${escaped(title.text)}`] : [];
  return [...heading, ...parts].join('\n\n');
}

/** Masks, and escapes all Markdown outside backticks, so that log text cannot become a link, an image or a mention. */
function escaped(text: string): string {
  return masked(text)
    .split('`')
    .map((piece, index) => (index % 2 === 0 ? piece.replace(/[\\*_[\]<>&|~$#!@]|:(?=\/)|(?<=www)\./g, '\\$&') : piece))
    .join('`');
}

function inline(text: Text): string {
  if (typeof text === 'string') return escaped(text);
  if (Array.isArray(text)) return text.map(inline).join('');
  if (isDifference(text))
    return escaped(text.sides ? `${text.place}: ${text.sides.map(quoted).join(' → ')}` : text.place);
  return text.tone && text.tone !== 'aside' ? `**${escaped(text.text)}**` : escaped(text.text);
}

function blockText(block: Block): string {
  if ('text' in block) return inline(block.text);
  if ('note' in block) return `> ${escaped(block.note)}`;
  if ('table' in block) return tableText(block.table);
  return [...block.list.rows.map(entryText), ...andMore(block.list, '- ')].join('\n');
}

function entryText(entry: Entry): string {
  const start =
    'title' in entry
      ? [entry.number ? `${entry.number}.` : '-', sentence(inline(entry.title))]
      : ['-', ...entry.figures.map(inline)];
  const words = entry.texts.filter((text) => !isDifference(text)).map(inline);
  return [[...start, ...words].join(' '), ...entry.texts.filter(isDifference).map(inline)].join('\n  - ');
}

function tableText({ columns }: Table): string {
  const rows = [
    columns.map(({ title }) => escaped(title)),
    columns.map(({ isNumber }) => (isNumber ? '--:' : '---')),
    ...(columns[0]?.cells ?? []).map((_, row) => columns.map(({ cells }) => inline(cells[row] ?? ''))),
  ];
  return rows.map((row) => `| ${row.join(' | ')} |`).join('\n');
}
