import { type Account, PARTS } from '../../account/account';
import { type Evidence, type Item, savingOf } from '../../account/item';
import { applicationCalled } from '../words/items';
import type { ListLine } from '../words/list';
import { wastedField } from './tally-json';

const dollarsOf = ({ unit }: Item, amount: number | undefined): number | null =>
  unit === 'dollars' ? (amount ?? null) : null;

export const accountFields = (account: Account | undefined): object =>
  Object.fromEntries(PARTS.map((part) => [part, account?.[part] ?? null]));

/** A fix's amount is what it saves, and any other item's is what it lost. */
export function itemFields({ item, summary, advice, remarks, application: among }: ListLine): object {
  const { id, status, reason, application, setup, evidence, saving, loss } = item;
  return {
    id,
    status,
    reason,
    amount: status === 'fix' ? dollarsOf(item, saving) : wastedField(loss),
    lostTokens: loss.count === 0 ? 0 : (loss.lostTokens ?? null),
    wasted: wastedField(loss),
    application: application ? (among ?? applicationCalled(application)) : (setup.agent ?? null),
    summary,
    advice: [advice, ...remarks].join(' '),
    findings: evidence.map(({ key }) => key),
  };
}

/** What an item is, in the fields that a finding has. */
export function storyFields(item: Item, { key, cause }: Pick<Evidence, 'key' | 'cause'>): object {
  const { story, isMinor, loss } = item;
  return {
    key,
    kind: story.kind,
    cause,
    blame: story.blame,
    minor: isMinor,
    lostTokens: loss.count === 0 ? 0 : (loss.lostTokens ?? null),
    wasted: wastedField(loss),
    saving: savingField([item]),
    estimated: loss.estimated,
  };
}

/** What the fixes among these items save. Null if one of them promises nothing. */
export function savingField(items: readonly Item[]): number | null {
  const fixes = items.filter(({ status }) => status === 'fix');
  return fixes.every((item) => dollarsOf(item, item.saving) !== null) ? savingOf(fixes) : null;
}
