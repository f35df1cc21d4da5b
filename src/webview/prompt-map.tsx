import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { PromptMap, MapRange } from '../present/view/prompt-map';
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

export function LargestBlocks({ map, onOpen }: { map: PromptMap; onOpen: (block: number) => void }): JSX.Element {
  return (
    <div class="largest">
      <h3>{t('Largest blocks')}</h3>
      {map.largest.map(({ block, path, name, tokens, share }) => (
        <button key={block} title={`${path} ${name}`} onClick={() => onOpen(block)}>
          <i style={{ width: percent(share) }} />
          <span class="path">
            <WholeNumbers text={path.split('.')[0] ?? ''} /> <span class="dim">{name}</span>
          </span>
          <span>{tokens}</span>
        </button>
      ))}
    </div>
  );
}
