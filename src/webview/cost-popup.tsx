import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useAnswer } from './hooks';
import { Words } from './parts';
import type { SummaryProps } from './store';

export const COST_POPUP_ID = 'cost-popup';
const GAP = 4;

export function CostPopup({ store: { host, pointed }, summary }: SummaryProps): JSX.Element | null {
  const popup = useRef<HTMLDivElement>(null);
  const answer = useAnswer(
    async () => pointed && { id: pointed.id, card: await host.costCard(pointed.id) },
    [pointed?.id, summary],
  );
  const card = answer?.id === pointed?.id ? answer?.card : undefined;

  useLayoutEffect(() => {
    if (!popup.current || !pointed) return;
    const { style, offsetWidth, offsetHeight } = popup.current;
    const { left, top, bottom } = pointed.box;
    const fitsBelow = bottom + GAP + offsetHeight <= innerHeight;
    style.left = `${Math.max(GAP, Math.min(left, innerWidth - offsetWidth - 4 * GAP))}px`;
    style.top = `${fitsBelow ? bottom + GAP : Math.max(0, top - GAP - offsetHeight)}px`;
  });

  if (!card) return null;
  return (
    <div ref={popup} id={COST_POPUP_ID} class="cost-popup" role="tooltip">
      <p class="title">{card.title}</p>
      <div class="sum">
        {card.lines.map(({ label, tokens, rate, dollars }) => (
          <p key={label + rate}>
            <span>{label}</span> <span>{tokens}</span> <span class="dim">× {rate} =</span> <span>{dollars}</span>
          </p>
        ))}
        {card.sums.map(({ label, dollars, tone }) => (
          <p key={label} class={`whole ${tone}`}>
            <span>{label}</span> <span>{dollars}</span>
          </p>
        ))}
      </div>
      {pointed?.idleBefore && <p class="dim">{t('After {0} idle.', pointed.idleBefore)}</p>}
      {card.notes.map((note) => (
        <p key={note} class="dim">
          <Words text={note} />
        </p>
      ))}
    </div>
  );
}
