import { t } from '@vscode/l10n';
import type { TextName } from '../../replay/text-names';
import { quoted } from '../visible-text';

// Text is named as its author knows it: by its label, or by its first and last words.

export const endOf = ({ last }: TextName): string => quoted(`… ${last}`);

/** With a capital letter it can start a sentence. */
export function textCalled(name: TextName, form: 'short' | 'in-full' = 'in-full'): string {
  const { label, first, last, follows } = name;
  if (label) return quoted(`${label} …`);
  const example = quoted(first === last ? first : `${first} … ${last}`);
  if (!follows) return t('the text {0}', example);
  const after = quoted(`… ${follows}`);
  return form === 'short' ? t('the text after {0}', after) : t('the text after {0} (here {1})', after, example);
}

export function listed(parts: readonly string[]): string {
  return parts.reduce((list, part, index) =>
    index === parts.length - 1 ? t('{0} and {1}', list, part) : t('{0}, {1}', list, part),
  );
}

export const capitalised = (sentence: string): string => sentence.charAt(0).toUpperCase() + sentence.slice(1);
