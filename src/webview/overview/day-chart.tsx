import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { DayBar } from '../../present/overview/page';
import { LegendEntry, percent } from '../parts';

/** The chart needs no keyboard support, because the list "By day" has the same figures. */
export function DayChart({ days }: { days: DayBar[] }): JSX.Element {
  const [pointedAt, setPointedAt] = useState<string>();
  const described = days.find(({ name }) => name === pointedAt) ?? days.find(({ heights }) => heights?.spent === 1);
  return (
    <div class="day-chart">
      <div class="plot" style={{ '--days': days.length }}>
        <div
          class="bars"
          role="img"
          aria-label={t('Dollars spent and lost on each day. The list “By day” has the figures.')}
          onMouseLeave={() => setPointedAt(undefined)}
        >
          {days.map(({ name, heights }) => (
            <div
              key={name}
              class={name === described?.name ? 'bar selected' : 'bar'}
              onMouseEnter={() => setPointedAt(name)}
            >
              {!heights && <div class="stack unknown" />}
              {heights && heights.spent > 0 && (
                <div class="stack" style={{ height: percent(heights.spent) }}>
                  <i class="written" style={{ height: percent(heights.lost / heights.spent) }} />
                  <i class="read spring" />
                </div>
              )}
            </div>
          ))}
        </div>
        <p class="legend axis">
          <span>{days[0]?.name}</span>
          <span>{days.at(-1)?.name}</span>
        </p>
      </div>
      <p class="legend">
        <LegendEntry symbol="swatch read" label={t('spent')} />
        <LegendEntry symbol="swatch written" label={t('lost')} />
        {described && <span>{t('{0}: {1} spent, {2} lost', described.name, described.spent, described.lost)}</span>}
      </p>
    </div>
  );
}
