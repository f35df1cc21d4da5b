import { t } from '@vscode/l10n';
import type { Cause, Divergence } from '../../analysis/model';
import { isDescriptionField } from '../../apis/field-roles';
import { count } from '../figures';
import { quoted, tame } from '../visible-text';
import * as counted from './counts';

const MAX_NAMES = 4;

export function pathOf({ path }: Divergence): string {
  return tame(path).replaceAll('`', "'");
}

export function placeOf(divergence: Divergence): string {
  const { offset } = divergence;
  return offset === undefined ? pathOf(divergence) : t('{0}, char {1}', pathOf(divergence), count(offset));
}

/** The tool, system block or message, such as `system[1]`. */
export function itemOf({ item }: Divergence): string {
  return tame(item).replaceAll('`', "'");
}

function names(all: string[]): string {
  const shown = all.slice(0, MAX_NAMES).map(quoted);
  const last = all.length > MAX_NAMES ? t('{0} more', all.length - MAX_NAMES) : shown.pop();
  return shown.length === 0 ? (last ?? '') : t('{0} and {1}', shown.join(', '), last ?? '');
}

function toolsChanged(divergence: Divergence): string {
  const { removedTools: removed = [], addedTools: added = [], name } = divergence;
  if (removed.length > 0 && added.length > 0)
    return t('Tools changed: {0} went, {1} came', names(removed), names(added));
  if (removed.length > 0)
    return removed.length === 1
      ? t('Tool {0} was removed', names(removed))
      : t('Tools {0} were removed', names(removed));
  if (added.length > 0)
    return added.length === 1 ? t('Tool {0} was added', names(added)) : t('Tools {0} were added', names(added));
  if (name === undefined) return t('The tools changed at {0}', pathOf(divergence));
  return isDescriptionField(divergence.path.slice(divergence.item.length))
    ? t('Tool {0} changed its description', quoted(name))
    : t('Tool {0} changed its definition', quoted(name));
}

function edited(divergence: Divergence): string {
  if (divergence.change === 'removed') return t('{0} was removed', pathOf(divergence));
  if (divergence.change === 'added') return t('{0} was inserted', pathOf(divergence));
  const { offset } = divergence;
  return offset === undefined
    ? t('{0} changed', pathOf(divergence))
    : t('{0} differs from character {1} on', pathOf(divergence), count(offset));
}

function historyDropped({ removedMessages = 0, addedMessages = 0 }: Divergence): string {
  return addedMessages > 0
    ? t(
        '{0} at the start of the history gave way to {1}',
        counted.messages(removedMessages),
        counted.messages(addedMessages),
      )
    : t('The history lost {0} at its start', counted.messages(removedMessages));
}

function volatileValue(divergence: Divergence): string {
  const [before, after] = (divergence.values ?? [divergence.before, divergence.after]).map((value) =>
    tame(value).replaceAll('`', "'"),
  );
  const subject = divergence.name === undefined ? t('A value') : quoted(divergence.name);
  return t('{0} in {1} went {2} → {3}', subject, itemOf(divergence), before ?? '', after ?? '');
}

const settingOf = (value: string): string => (value === '' ? t('unset') : quoted(value));

const SENTENCES: Partial<Record<Cause, (divergence: Divergence) => string>> = {
  'model-changed': ({ before, after }) => t('The model went {0} → {1}', quoted(before), quoted(after)),
  'params-changed': ({ path, before, after }) =>
    t('{0} went {1} → {2}', quoted(path), settingOf(before), settingOf(after)),
  'tools-changed': toolsChanged,
  'tools-reordered': (divergence) =>
    t(
      'The same tools came in another order: {0} was {1} and is {2}',
      pathOf(divergence),
      quoted(divergence.before),
      quoted(divergence.after),
    ),
  'key-order': (divergence) => t('{0} has the same keys in another order', pathOf(divergence)),
  'volatile-value': volatileValue,
  whitespace: (divergence) => t('Only white space or invisible characters differ, at {0}', placeOf(divergence)),
  compaction: (divergence) => t('An old tool result or image was compacted in {0}', itemOf(divergence)),
  'history-dropped': historyDropped,
};

/** What happened at a divergence, with no full stop. */
export function divergenceClause(divergence: Divergence): string {
  if (divergence.change === 'digest')
    return t('The cache trace shows that {0} changed, but the log lacks the text', divergence.path);
  return (SENTENCES[divergence.cause] ?? edited)(divergence);
}
