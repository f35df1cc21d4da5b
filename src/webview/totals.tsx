import type { JSX } from 'preact';
import type { Headline } from '../present/words/headlines';
import type { HealthLine } from '../present/words/health';
import { Icon, Words } from './parts';

const HEALTH_ICONS: Record<HealthLine['kind'], string> = {
  healthy: 'pass',
  losing: 'warning',
  'cannot-judge': 'question',
};

interface HeadlinesProps {
  headlines: Headline[];
  /** Said after the figures, such as that they are not final. */
  remark?: string;
}

export function Headlines({ headlines, remark }: HeadlinesProps): JSX.Element {
  return (
    <div class="headlines">
      {headlines.map(({ topic, figure, label }) => (
        <>
          <span key={label} class={`headline ${topic}`}>
            <b class={topic === 'breaks' ? 'loss' : 'plain'}>{figure}</b> {label}
          </span>{' '}
        </>
      ))}
      {remark && <span class="remark">{remark}</span>}
    </div>
  );
}

export function Health({ line: { kind, text } }: { line: HealthLine }): JSX.Element {
  return (
    <p class={`notice health ${kind}`}>
      <Icon name={HEALTH_ICONS[kind]} />
      <span>
        <Words text={text} />
      </span>
    </p>
  );
}
