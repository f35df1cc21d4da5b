import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { Status } from '../present/view/protocol';
import { CostPopup } from './cost-popup';
import { DetailsPane } from './details-pane';
import { Findings } from './findings';
import { FaultMessage, ProgressBar } from './parts';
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
      {progress < 1 && <ProgressBar label={t('Reading the log')} part={progress} />}
      {status.kind === 'opening' && <p class="message dim">{t('Reading the log…')}</p>}
      {status.kind === 'fault' && <Fault store={store} status={status} />}
      {status.kind === 'shown' && <LogView store={store} summary={status.summary} />}
    </main>
  );
}

/** media/layout.css decides which part shrinks first in a small view. */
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
    <FaultMessage icon={status.canReload ? 'error' : 'info'} text={status.message}>
      {status.canReload && <button onClick={() => void host.run('reload')}>{t('Reload')}</button>}
      <button onClick={() => void host.run('reopenAsText')}>{t('Reopen as text')}</button>
      <button onClick={() => void host.run('openLog')}>{t('Open Log…')}</button>
    </FaultMessage>
  );
}
