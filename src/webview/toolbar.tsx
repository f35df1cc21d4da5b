import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { isFiltered, NO_FILTER } from '../present/view/state';
import { Tool } from './parts';
import type { SummaryProps } from './store';

export function Toolbar({ store, summary }: SummaryProps): JSX.Element {
  const { view } = store;
  const anyLabels = { model: t('Any model'), conversation: t('Any conversation'), cause: t('Any cause') };
  const names = { model: t('Model'), conversation: t('Conversation'), cause: t('Cause') };
  const clear = (): void => {
    store.remember(NO_FILTER);
    void store.reveal(view.selected);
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
          onInput={({ currentTarget }) => store.reshape({ text: currentTarget.value })}
        />
        <Tool
          icon="filter"
          label={t('Filter by model, conversation or cause')}
          pressed={view.showFilters}
          onClick={() => store.update({ showFilters: !view.showFilters })}
        />
        <Tool
          icon="warning"
          label={t('Breaks only')}
          showsLabel
          pressed={view.breaksOnly}
          onClick={() => store.reshape({ breaksOnly: !view.breaksOnly })}
        />
        <Tool
          icon="arrow-down"
          label={t('Sort by cost')}
          showsLabel
          pressed={view.byCost}
          onClick={() => store.reshape({ byCost: !view.byCost })}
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
          onClick={() => store.reshape({ folded: true, foldExceptions: [] })}
        />
      </div>
      {view.showFilters && (
        <div class="tools">
          {(['model', 'conversation', 'cause'] as const).map((field) => (
            <select
              key={field}
              aria-label={names[field]}
              value={view[field]}
              onChange={({ currentTarget }) => store.reshape({ [field]: currentTarget.value })}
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
          {t('Showing {0} of {1} requests.', store.rows.page?.matches ?? '…', summary.requests)}{' '}
          <button class="link" onClick={clear}>
            {t('Show all')}
          </button>
        </p>
      )}
    </div>
  );
}
