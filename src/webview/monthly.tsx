import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { projected, type Projection, requestsIn } from '../assessment/projection';
import type { ViewState } from '../present/view/state';
import type { Summary } from '../present/view/summary';
import { monthlySentence } from '../present/words/monthly';
import type { SummaryProps } from './store';

export function projectionFor({ monthly }: ViewState, { perRequest }: Summary): Projection | undefined {
  return perRequest && projected(perRequest, requestsIn(monthly));
}

interface Props extends SummaryProps {
  /** The field for the number of requests is shown. */
  isAsking: boolean;
  onDone: () => void;
}

/** It takes no room until there is a projection, or the user asks for one. */
export function Monthly({ store, summary, isAsking, onDone }: Props): JSX.Element | null {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => field.current?.select(), [isAsking]);
  const { monthly } = store.view;
  const projection = projectionFor(store.view, summary);
  if (!projection && !isAsking) return null;
  const isWrong = monthly.trim() !== '' && requestsIn(monthly) === undefined;
  return (
    <p class={isAsking || monthly ? 'monthly' : 'monthly unasked'}>
      {isAsking && (
        <input
          ref={field}
          type="text"
          value={monthly}
          placeholder={t('Requests a month')}
          aria-label={t('Requests a month')}
          aria-invalid={isWrong}
          onInput={({ currentTarget }) => store.projectTo(currentTarget.value)}
          onKeyDown={({ key }) => (key === 'Enter' || key === 'Escape') && onDone()}
        />
      )}
      <span role="status">
        {projection && !(isAsking && isWrong)
          ? monthlySentence(projection)
          : t('Type a number, such as 250000 or 250k.')}
      </span>
    </p>
  );
}
