import type { ComponentChildren, JSX } from 'preact';
import type { LogVerdict } from '../present/view/summary';
import type { Headline } from '../present/words/headlines';
import { Icon, Words } from './parts';

const VERDICT_ICONS: Record<LogVerdict['tone'], string> = { healthy: 'pass', losing: 'warning', unproven: 'question' };

interface HeadlinesProps {
  headlines: Headline[];
  /** Said after the figures, such as that they are not final. */
  remark?: string;
  /** Buttons. */
  children: ComponentChildren;
}

export function Headlines({ headlines, remark, children }: HeadlinesProps): JSX.Element {
  return (
    <div class="headlines">
      <div class="actions">{children}</div>
      {headlines.map(({ figure, label, tone }) => (
        <>
          <span key={label} class="headline">
            <b class={tone}>{figure}</b> {label}
          </span>{' '}
        </>
      ))}
      {remark && <span class="remark">{remark}</span>}
    </div>
  );
}

export function Verdict({ verdict: { tone, text } }: { verdict: LogVerdict }): JSX.Element {
  return (
    <p class={`notice verdict ${tone}`}>
      <Icon name={VERDICT_ICONS[tone]} />
      <span>
        <Words text={text} />
      </span>
    </p>
  );
}
