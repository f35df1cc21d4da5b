import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { MapRange, PromptMap } from '../present/view/prompt-map';
import { Icon, LegendEntry, percent, WholeNumbers } from './parts';
import type { Store } from './store';

const placed = ({ from, to }: MapRange): Record<string, string> => ({ left: percent(from), width: percent(to - from) });

export function PromptMapPicture({ store, map }: { store: Store; map: PromptMap }): JSX.Element {
  return (
    <div class="prompt-map" role="group" aria-label={t('Prompt map')}>
      <div class="lane pins">
        {map.breakpoints.map(({ at, label }, index) => (
          <i key={index} class="breakpoint" role="img" aria-label={label} title={label} style={{ left: percent(at) }} />
        ))}
        {map.divergences.map(({ at, label, row }) => (
          <button
            key={row}
            class="divergence"
            aria-label={label}
            title={label}
            style={{ left: percent(at) }}
            onClick={() => void store.host.openBreak(row)}
          >
            <Icon name="close" />
          </button>
        ))}
      </div>
      <div class="lane usage">
        {map.usage.map((range) => (
          <i key={range.kind} class={range.kind} style={placed(range)} />
        ))}
      </div>
      <div class="lane segments">
        {map.segments.map((segment) => (
          <span key={segment.label} title={segment.label} style={placed(segment)}>
            <WholeNumbers text={segment.label} />
          </span>
        ))}
      </div>
      <p class="legend">
        {map.usage.map(({ kind, label }) => (
          <LegendEntry key={kind} symbol={`swatch ${kind}`} label={label} />
        ))}
        {map.breakpoints.length > 0 && <LegendEntry symbol="breakpoint" label={t('breakpoint')} />}
        {map.divergences.length > 0 && (
          <span>
            <span class="loss">
              <Icon name="close" />
            </span>{' '}
            {t('divergence')}
          </span>
        )}
      </p>
    </div>
  );
}
