import { shorten } from '../log/text';
import { withoutSecrets } from '../secrets/secrets';

const MAX_NAME_LENGTH = 120;

/** Characters that an editor would hide, change or act on. Tabs and line feeds are not among them. */
const UNSEEN =
  /[^\t\n\P{Cc}]|[\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u00a0\u2000-\u200a\u202f\u205f]/gu;
/** Those of them that could move a terminal's cursor or turn a line around. */
const HARMFUL = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

const PICTURES: Record<string, string> = { '\r': '␍', '\n': '⏎', '\t': '⇥' };

function escape(character: string): string {
  return PICTURES[character] ?? `⟨U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}⟩`;
}

/** For text in which any character may be the one that differs. */
export function withInvisiblesShown(text: string): string {
  return text.replace(UNSEEN, escape);
}

/** For names and titles: one line, safe to print. */
export function printable(text: string): string {
  return text.replace(HARMFUL, escape);
}

/** For a model, tool or conversation, whose name a log may spell any way it likes. */
export function nameFromLog(name: string): string {
  return printable(shorten(withoutSecrets(name), MAX_NAME_LENGTH));
}

export function lineWithInvisiblesShown(text: string): string {
  return printable(withInvisiblesShown(text));
}

/** For a place that cannot set code in another font. */
export function withoutBackticks(sentence: string): string {
  return sentence.replaceAll('`', '');
}

/** Log text within a sentence. Views set what is between backticks as code, so the text must hold none. */
export function quoted(text: string): string {
  return `\`${lineWithInvisiblesShown(nameFromLog(text)).replaceAll('`', "'") || ' '}\``;
}
