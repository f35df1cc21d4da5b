import { t } from '@vscode/l10n';
import { count } from '../figures';
import type { Listed } from '../overview/page';

// What a command prints is laid out once, as a page. `terminal.ts` and `markdown.ts` write it, and they escape and mask
// every text, so a page holds plain words.

/** Who will read a page. */
export interface Audience {
  /** It is to be handed on as Markdown, so it leaves out what the user typed and where their logs are. */
  isShared: boolean;
  /** It may quote the prompts, and name tools and hosts. */
  quotes: boolean;
}

export const OWNER: Audience = { isShared: false, quotes: true };

export type Tone = 'strong' | 'aside' | 'warning' | 'good' | 'bad';

/** A long span wraps, unless it is `cut` or stays `whole`, as a path does so that it can be copied and clicked. */
export type Span = string | { text: string; tone?: Tone; fit?: 'cut' | 'whole' };

/** The place where two prompts differ, and what each has there. */
export interface Difference {
  place: string;
  sides: string[] | undefined;
}

/** Of several spans, the last wraps below its own start. */
export type Text = Span | Span[] | Difference;

/** Its texts stand beside its figures, or below its title. */
export type Entry = { texts: Text[] } & ({ figures: Span[] } | { title: Span[]; number?: number });

export interface List extends Listed<Entry> {
  /** A `tight` figure reads on into its text. `loose` entries have an empty line between them. */
  spacing?: 'tight' | 'loose';
}

export interface Column {
  title: string;
  cells: Span[];
  isNumber?: boolean;
}

export interface Table {
  columns: Column[];
  /** Ever fewer columns, for a screen that is too narrow. */
  narrower?: Column[][];
  /** What stands around each row. Markdown has no place for it. */
  margins?: { above: Text[]; below: Text[]; tone?: Tone }[];
}

export type Block = { text: Text } | { note: string } | { list: List } | { table: Table };

/** One with nothing in its blocks is left out. */
export interface Section {
  title?: string;
  blocks: Block[];
  /** A file is read from its start, but on a terminal it is the end that stays in sight. So it goes there. */
  staysInSight?: boolean;
}

export interface Page {
  /** Only Markdown has one. A `small` one suits a comment on a pull request. */
  title?: { text: string; size: 'large' | 'small' };
  /** A terminal ends with it, if the start of the page has scrolled away. */
  answer?: Text;
  sections: Section[];
}

export const toned = (tone: Tone, text: string): Span => ({ text, tone });

export const isDifference = (text: Text): text is Difference => typeof text === 'object' && 'place' in text;

/** Those of the sentences that there are. */
export const notes = (...sentences: (string | false | undefined)[]): Block[] =>
  sentences.flatMap((note) => (note ? { note } : []));

/** Makes an entry of each row. */
export function listOf<Row>(
  all: readonly Row[] | Listed<Row>,
  entryOf: (row: Row, index: number) => Entry,
  spacing?: List['spacing'],
): Block {
  const { rows, unlisted } = 'rows' in all ? all : { rows: all, unlisted: 0 };
  return { list: { rows: rows.map(entryOf), unlisted, spacing } };
}

export function firstOf<Row>(all: readonly Row[], limit: number, total = all.length): Listed<Row> {
  const rows = all.slice(0, limit);
  return { rows, unlisted: total - rows.length };
}

/** The line that ends a list, if some of it is left out. */
export function andMore({ unlisted }: Pick<List, 'unlisted'>, lead = '  '): string[] {
  return unlisted > 0 ? [lead + t('…and {0} more.', count(unlisted))] : [];
}
