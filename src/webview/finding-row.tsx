import { t } from '@vscode/l10n';
import type { ComponentChildren, JSX, Ref } from 'preact';
import type { FindingItem } from '../present/view/summary';
import { Words } from './parts';

interface Props {
  finding: Pick<FindingItem, 'amount' | 'times' | 'label' | 'application' | 'summary' | 'remarks' | 'advice'>;
  /** It is the first item after the fixes. */
  standsApart?: boolean;
  /** Whether the tree is narrowed to this finding. Left out in the overview, which has no tree. */
  isChosen?: boolean;
  /** It shows one line, with no advice. */
  isFolded?: boolean;
  /** What a click does. */
  title: string;
  onClick: () => unknown;
  itemRef?: Ref<HTMLLIElement>;
  /** Buttons. */
  children?: ComponentChildren;
}

/** The number for a list's title. Items that stand apart are not under it, and those that are not listed come last. */
export function countUnder(title: string, rows: readonly Pick<FindingItem, 'section'>[], unlisted: number): number {
  const own = rows.filter(({ section }) => section === title).length;
  return own === rows.length ? own + unlisted : own;
}

/** An item of an `<ol class="finding-list">`. */
export function FindingRow({
  finding,
  standsApart,
  isChosen,
  isFolded,
  title,
  onClick,
  itemRef,
  children,
}: Props): JSX.Element {
  const { amount, times, label, application, summary, remarks, advice } = finding;
  return (
    <li ref={itemRef} class={[isFolded && 'folded', standsApart && 'apart'].filter(Boolean).join(' ')}>
      <button class="finding" aria-pressed={isChosen} title={title} onClick={onClick}>
        <b class="loss">{amount}</b> <span class="times">{times}</span>{' '}
        <span class="story">
          {label && <span class="tag">{t('{0}:', label)}</span>}{' '}
          {application && (
            <span class="tag application" title={application}>
              {application}
            </span>
          )}{' '}
          <Words text={summary} mayBeCut={isFolded} />{' '}
          <span class="advice">
            <Words text={advice} />{' '}
            <span class="remarks">
              <Words text={remarks.join(' ')} />
            </span>
          </span>
        </span>
      </button>
      <div class="actions">{children}</div>
    </li>
  );
}
