import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { Tool } from './parts';
import type { SummaryProps } from './store';

export function Headlines({ store: { host, progress }, summary }: SummaryProps): JSX.Element {
  return (
    <div class="headlines">
      <p>
        {summary.headlines.map(({ figure, label, tone }) => (
          <span key={label} class="headline">
            <b class={tone}>{figure}</b> {label}{' '}
          </span>
        ))}
        {progress < 1 && <span class="headline">{t('so far: {0}% read', Math.round(progress * 100))}</span>}
      </p>
      <Tool icon="export" label={t('Export Report…')} onClick={() => host.run('exportReport')} />
      <Tool icon="go-to-file" label={t('Reopen as text')} onClick={() => host.run('reopenAsText')} />
    </div>
  );
}
