import { withMediaDigests } from '../../apis/media';
import { asString, dig, type Json } from '../../util/json';
import { shorten } from '../../util/text';
import { jsonWithoutSecrets, sliceWithoutSecrets } from '../../secrets/secrets';
import type { Divergence } from '../model';
import type { TextDivergence } from './text-divergence';

/** How many characters an excerpt shows before a divergence, and from it on. */
const LEAD = 24;
const LENGTH = 60;
/** How much text to take on each side, in UTF-16 units. It is enough even if every character takes two. */
const MARGIN = 2 * LENGTH + 2;

/** Shown in place of a credential. */
export const MASK_DOTS = '•••';

export type Excerpt = Pick<Divergence, 'lead' | 'before' | 'after'>;

function around(text: string, index: number): [lead: string, rest: string] {
  const from = Math.max(0, index - MARGIN);
  const safe = sliceWithoutSecrets(text, from, index + MARGIN);
  const line = Array.from(
    safe
      .slice(0, index - from)
      .split('\n')
      .at(-1) ?? '',
  );
  return [(line.length > LEAD ? '…' : '') + line.slice(-LEAD).join(''), shorten(safe.slice(index - from), LENGTH)];
}

export function textExcerpt({ before, after, indexes }: TextDivergence): Excerpt {
  const [lead, rest] = around(after, indexes[1]);
  return { lead, before: around(before, indexes[0])[1], after: rest };
}

export function valueExcerpt(before: Json | undefined, after: Json | undefined): Excerpt {
  return { lead: '', before: shortTextOf(before), after: shortTextOf(after) };
}

function shortTextOf(value: Json | undefined): string {
  if (value === undefined) return '';
  const safe = jsonWithoutSecrets(withMediaDigests(value));
  // The name of a field can be a credential too.
  const text = asString(safe) ?? asString(dig(safe, 'text')) ?? sliceWithoutSecrets(JSON.stringify(safe), 0, MARGIN);
  return shorten(text, LENGTH);
}
