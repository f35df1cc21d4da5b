import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { Scope } from '../../present/overview/scope';
import { Tool } from '../parts';
import type { Host } from './host';

export const PERIOD_DAYS = [7, 30, 90];

/** Which logs and which period the overview covers. */
export function ScopeBar({ host, scope, isReading }: { host: Host; scope: Scope; isReading: boolean }): JSX.Element {
  const places = scope.paths.join(', ') || t('Usual places');
  const period = useRef<HTMLSelectElement>(null);
  const backToUsualPlaces = (): void => {
    // The button that has the focus is about to go.
    period.current?.focus();
    void host.choosePaths('usual');
  };
  return (
    <div class="scope tools">
      <select
        ref={period}
        aria-label={t('Period')}
        value={scope.days ?? ''}
        onChange={({ currentTarget }) => void host.setDays(Number(currentTarget.value) || null)}
      >
        <option value="">{t('All time')}</option>
        <option value={1}>{t('Today')}</option>
        {PERIOD_DAYS.map((days) => (
          <option key={days} value={days}>
            {t('Last {0} days', days)}
          </option>
        ))}
      </select>
      <span class="spring one-line dim" title={places}>
        {places}
      </span>
      {scope.paths.length > 0 && <Tool icon="home" label={t('Back to the usual places')} onClick={backToUsualPlaces} />}
      <Tool icon="folder-opened" label={t('Choose folders…')} onClick={() => host.choosePaths('folders')} />
      <Tool icon="files" label={t('Choose logs…')} onClick={() => host.choosePaths('logs')} />
      <Tool
        icon={isReading ? 'debug-stop' : 'refresh'}
        label={isReading ? t('Stop reading') : t('Read again')}
        showsLabel
        onClick={() => (isReading ? host.cancel() : host.readAgain())}
      />
    </div>
  );
}
