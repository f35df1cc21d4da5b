import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { count } from '../present/figures';
import { isFiltered, NO_FILTER } from '../present/view/state';
import { Tool } from './parts';
import { treeElement } from './row-element';
import type { SummaryProps } from './store';

export function Toolbar({ store, summary }: SummaryProps): JSX.Element {
  const { view } = store;
  const anyLabels = {
    application: t('Any application'),
    model: t('Any model'),
    conversation: t('Any conversation'),
    cause: t('Any cause'),
  };
  const names = {
    application: t('Application'),
    model: t('Model'),
    conversation: t('Conversation'),
    cause: t('Cause'),
  };
  // Each application has one model, so the list of applications takes the place of that of models.
  const hasApplications = !view.model && (view.application !== '' || summary.choices.application.length > 1);
  const showAll = (): void => {
    // The button that has the focus is about to go.
    treeElement()?.focus({ preventScroll: true });
    store.filter(NO_FILTER);
  };
  return (
    <div class="toolbar" role="search">
      <div class="tools">
        <input
          type="text"
          value={view.text}
          placeholder={t('Filter by message, hash, path…')}
          aria-label={t('Filter')}
          spellcheck={false}
          onInput={({ currentTarget }) => store.filter({ text: currentTarget.value })}
        />
        <Tool
          icon="filter"
          label={
            hasApplications
              ? t('Filter by application, conversation or cause')
              : t('Filter by model, conversation or cause')
          }
          pressed={view.showFilters}
          onClick={() => store.update({ showFilters: !view.showFilters })}
        />
        <Tool
          icon="warning"
          label={t('Breaks only')}
          showsLabel
          pressed={view.breaksOnly}
          onClick={() => store.filter({ breaksOnly: !view.breaksOnly })}
        />
        <Tool
          icon="arrow-down"
          label={t('Sort by cost')}
          showsLabel
          pressed={view.byCost}
          onClick={() => store.rearrange({ byCost: !view.byCost })}
        />
        <span class="spring" />
        <Tool
          icon="expand-all"
          label={t('Expand all')}
          onClick={() => store.update({ folded: false, foldExceptions: [] })}
        />
        <Tool
          icon="collapse-all"
          label={t('Collapse all')}
          onClick={() => {
            store.remember({ folded: true, foldExceptions: [] });
            store.rows.refresh('reset');
          }}
        />
      </div>
      {view.showFilters && (
        <div class="tools">
          {([hasApplications ? 'application' : 'model', 'conversation', 'cause'] as const).map((field) => (
            <select
              key={field}
              aria-label={names[field]}
              value={view[field]}
              // The chosen item may be of another application, and would hide every request.
              onChange={({ currentTarget: { value } }) =>
                store.filter({ [field]: value, ...(field === 'application' && { finding: '' }) })
              }
            >
              <option value="">{anyLabels[field]}</option>
              {summary.choices[field].map(({ value, label }) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
          ))}
        </div>
      )}
      {isFiltered(view) && (
        <p class="matches" role="status">
          {t(
            'Showing {0} of {1} requests.',
            store.rows.page ? count(store.rows.page.matches) : '…',
            count(summary.requests),
          )}{' '}
          <button class="link" onClick={showAll}>
            {t('Show all')}
          </button>
        </p>
      )}
    </div>
  );
}
