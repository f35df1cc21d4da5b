import { t } from '@vscode/l10n';
import type { Divergence } from '../../analysis/model';
import { lineWithInvisiblesShown } from '../visible-text';

/**
 * A short quote of a change. The old text is `lead + wordStart + before`, and the new one `lead + wordStart + after`.
 * `wordStart` is the common start of the word in which they differ.
 */
export interface ShownChange {
  lead: string;
  wordStart: string;
  before: string;
  after: string;
}

/** To the end of the line, with white space at the point of difference made visible. */
function restOfLine(text: string, isInString: boolean): string {
  if (text === '') return isInString ? t('(end)') : t('(none)');
  const line = /^\s*[^\n]*/.exec(text)?.[0] ?? '';
  return lineWithInvisiblesShown(line.replace(/^ +/, (spaces) => '·'.repeat(spaces.length)));
}

/** Undefined where the log lacks the text. */
export function shownChange({ lead, before, after, offset, positions }: Divergence): ShownChange | undefined {
  if (!positions && before === after) return undefined;
  const wordStart = /[\p{L}\p{N}]{0,12}$/u.exec(lead)?.[0] ?? '';
  return {
    lead: lineWithInvisiblesShown(lead.slice(0, lead.length - wordStart.length)),
    wordStart: lineWithInvisiblesShown(wordStart),
    before: restOfLine(before, offset !== undefined),
    after: restOfLine(after, offset !== undefined),
  };
}

/** The two sides, each in one piece. */
export function sidesOf({ lead, wordStart, before, after }: ShownChange): [string, string] {
  return [lead + wordStart + before, lead + wordStart + after];
}
