import { withMediaDigests } from '../../apis/media';
import { asString, dig, type Json } from '../../log/json';
import { shorten } from '../../log/text';
import { jsonWithoutSecrets, sliceWithoutSecrets } from '../../secrets/secrets';
import type { Divergence } from '../model';
import type { TextDivergence } from './text-divergence';

const LEAD = 24;
const LENGTH = 60;
/** In UTF-16 units, more than either part of an excerpt takes. */
const MARGIN = 2 * LENGTH + 2;

export const COVERED = '•••';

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
  return { lead: '', before: glimpse(before), after: glimpse(after) };
}

export function glimpse(value: Json | undefined): string {
  if (value === undefined) return '';
  const safe = jsonWithoutSecrets(withMediaDigests(value));
  return shorten(asString(safe) ?? asString(dig(safe, 'text')) ?? JSON.stringify(safe), LENGTH);
}
