import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import { placeOf } from '../../log/store-path';
import { shorten } from '../../util/text';
import type { Reading } from '../../reading/reading';
import type { Relatives } from '../../reading/relatives';
import { count } from '../figures';
import { nameFromLog, printable } from '../visible-text';

const MAX_LINK_LENGTH = 40;

/** Which session a log is, and where it came from. */
export interface Identity {
  title: string | undefined;
  /** Each is a sentence that ends in a link to another log. */
  relatives: { kind: keyof Relatives; lead: string; name: string }[];
}

export function identityOf({ description }: Reading, { parent, original }: Relatives): Identity {
  const relatives: Identity['relatives'] = [];
  if (parent) relatives.push({ kind: 'parent', lead: t('Sub-agent of'), name: printable(basename(parent)) });
  if (original)
    relatives.push({ kind: 'original', lead: copiesLead(original.copies), name: printable(basename(original.path)) });
  return { title: description?.title && nameFromLog(description.title), relatives };
}

/** A session in a store has only an id for a name, so it goes by its title once it has been read. */
export function subAgentNamesOf({ subAgentPaths, subAgents }: Reading): string[] {
  const titles = new Map(subAgents.map(({ path, reading }) => [path, reading?.description?.title]));
  return subAgentPaths.map((path) => {
    const title = placeOf(path).session && titles.get(path);
    return title ? shorten(nameFromLog(title), MAX_LINK_LENGTH) : printable(basename(path));
  });
}

function copiesLead(numbers: number[]): string {
  const [first = 0, last = first] = [numbers[0], numbers.at(-1)];
  if (first === last) return t('Request #{0} is a copy from', first);
  return last - first + 1 === numbers.length
    ? t('Requests #{0} to #{1} are copies from', first, last)
    : t('{0} of requests #{1} to #{2} are copies from', count(numbers.length), first, last);
}
