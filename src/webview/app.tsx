import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { Status } from '../present/view/protocol';
import { CostPopup } from './cost-popup';
import { DetailsPane } from './details-pane';
import { Findings } from './findings';
import { Icon, percent, Words } from './parts';
import type { Store, SummaryProps } from './store';
import { SummaryBar } from './summary-bar';
import { Timeline } from './timeline';
import { Toolbar } from './toolbar';
import { Tree } from './tree';

export function App({ store }: { store: Store }): JSX.Element {
  const { status, progress } = store;
  return (
    <main onKeyDown={({ key }) => key === 'Escape' && store.showCard(undefined)}>
      <h1 class="unseen">Prefixbreak</h1>
      {progress < 1 && (
        <div
          class="progress"
          role="progressbar"
          aria-label={t('Reading the log')}
          aria-valuenow={Math.round(progress * 100)}
          style={{ width: percent(progress) }}
        />
      )}
      {status.kind === 'opening' && <p class="message dim">{t('Reading the log…')}</p>}
      {status.kind === 'fault' && <Fault store={store} status={status} />}
      {status.kind === 'shown' && <LogView store={store} summary={status.summary} />}
    </main>
  );
}

/** media/layout.css says which part gives up its room first. */
function LogView({ store, summary }: SummaryProps): JSX.Element {
  return (
    <>
      <div class="above-tree">
        <SummaryBar store={store} summary={summary} />
        <Timeline store={store} summary={summary} />
        {summary.findings.length > 0 && <Findings store={store} summary={summary} />}
      </div>
      <Toolbar store={store} summary={summary} />
      <Tree store={store} />
      <DetailsPane store={store} summary={summary} />
      <CostPopup store={store} summary={summary} />
    </>
  );
}

function Fault({ store: { host }, status }: { store: Store; status: Status & { kind: 'fault' } }): JSX.Element {
  return (
    <div class="message" role="alert">
      <Icon name={status.canReload ? 'error' : 'info'} />
      <p>
        <Words text={status.message} />
      </p>
      <div class="buttons">
        {status.canReload && <button onClick={() => void host.run('reload')}>{t('Reload')}</button>}
        <button onClick={() => void host.run('reopenAsText')}>{t('Reopen as text')}</button>
        <button onClick={() => void host.run('openLog')}>{t('Open Log…')}</button>
      </div>
    </div>
  );
}
