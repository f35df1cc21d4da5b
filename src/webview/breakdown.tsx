import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { Breakdown } from '../present/words/breakdown';
import { LegendEntry, percent, Words } from './parts';

type Parts = Breakdown<never>['parts'];

const labelOf = ({ amount, label, percent: share }: Parts[number]): string => `${amount} ${label} (${share})`;

/** The account's parts, to scale. */
export function AccountBar({ parts }: { parts: Parts }): JSX.Element {
  return (
    <span class="account-bar" aria-hidden>
      {parts.map((one) => (
        <i key={one.part} class={`part-${one.part}`} title={labelOf(one)} style={{ flexGrow: one.share * 1000 }} />
      ))}
    </span>
  );
}

interface Props<Place> {
  breakdown: Breakdown<Place>;
  onOpen: (place: Place) => unknown;
}

/** The legend of the bar, the costliest things that were carried, and what can be done. */
export function BreakdownBody<Place>({ breakdown, onOpen }: Props<Place>): JSX.Element {
  const { parts, thingsTitle, things, remarks } = breakdown;
  return (
    <div class="breakdown">
      <p class="legend">
        {parts.map((one) => (
          <LegendEntry key={one.part} symbol={`swatch part-${one.part}`} label={labelOf(one)} />
        ))}
      </p>
      {things.length > 0 && (
        <>
          <p class="dim">{thingsTitle}</p>
          <ol class="carried">
            {things.map(({ name, hint, amount, share, place }, index) => (
              <li key={index}>
                <button title={`${hint}\n${t('Open the costliest case')}`.trim()} onClick={() => onOpen(place)}>
                  <b>{amount}</b>{' '}
                  <span class="share">
                    <i class="part-read" style={{ width: percent(share) }} />
                  </span>
                  <span class="one-line">{name}</span> <span class="one-line dim hint">{hint}</span>
                </button>
              </li>
            ))}
          </ol>
        </>
      )}
      {remarks.map((remark) => (
        <p key={remark} class="remark">
          <Words text={remark} />
        </p>
      ))}
    </div>
  );
}
