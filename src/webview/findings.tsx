import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { NO_FILTER } from '../present/view/state';
import type { FindingItem } from '../present/view/summary';
import { Icon, SectionHeading, Tool, Words } from './parts';
import type { Store, SummaryProps } from './store';

export function Findings({ store, summary }: SummaryProps): JSX.Element {
  const { findings, unlistedFindings, cleanBill, isHealthy } = summary;
  const open = store.view.showFindings;
  if (cleanBill) {
    return (
      <p class={isHealthy ? 'notice healthy' : 'notice'}>
        <Icon name={isHealthy ? 'pass' : 'info'} />
        <span>{cleanBill}</span>
      </p>
    );
  }
  return (
    <section class="findings" aria-label={t('What to fix')}>
      <SectionHeading open={open} onToggle={() => store.update({ showFindings: !open })}>
        {t('What to fix')}
        <span class="badge">{findings.length + unlistedFindings}</span>
      </SectionHeading>
      {open && (
        <ol>
          {findings.map((finding) => (
            <Finding key={finding.id} store={store} finding={finding} />
          ))}
        </ol>
      )}
      {open && unlistedFindings > 0 && <p class="notice">{t('…and {0} more.', unlistedFindings)}</p>}
    </section>
  );
}

function Finding({ store, finding }: { store: Store; finding: FindingItem }): JSX.Element {
  const { id, loss, times, summary, remarks, advice, row, hasDiff } = finding;
  const isChosen = store.view.finding === id;
  const toggle = (): void => {
    store.reshape({ ...NO_FILTER, finding: isChosen ? '' : id });
    void store.reveal(row);
  };
  const openDiff = (): void => {
    void store.reveal(row);
    void store.host.openFinding(id);
  };
  return (
    <li>
      <button class="finding" aria-pressed={isChosen} title={t('Show only these requests')} onClick={toggle}>
        <b class="loss">{loss}</b>
        <span class="times">{times}</span>
        <span class="story">
          <span>
            <Words text={[summary, ...remarks].join(' ')} />
          </span>{' '}
          <span class="advice">
            <Words text={advice} />
          </span>
        </span>
      </button>
      {hasDiff && <Tool icon="diff" label={t('Open the diff')} onClick={openDiff} />}
    </li>
  );
}
