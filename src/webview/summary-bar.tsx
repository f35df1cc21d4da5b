import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Monthly } from './monthly';
import { BadLines, SubAgents, Warning } from './notices';
import { Icon, Tool } from './parts';
import type { SummaryProps } from './store';
import { Headlines, Health } from './totals';

/** What the bill could be, or else the log's health. Then the totals, and the warnings that qualify them. This part never shrinks in a small view. */
export function SummaryBar({ store, summary }: SummaryProps): JSX.Element {
  const { host, progress } = store;
  const [isAsking, setAsking] = useState(false);
  const { identity, headlines, health, notices, problems, subAgents } = summary;
  const remark = progress < 1 ? t('so far: {0}% read', Math.round(progress * 100)) : undefined;
  return (
    <div class="summary">
      {identity.title && (
        <p class="session-title one-line" title={identity.title}>
          {identity.title}
        </p>
      )}
      <div class="answer">
        <Health line={health} />
        <div class="actions">
          {summary.perRequest && (
            <Tool
              icon="calendar"
              label={t('Project to a month')}
              pressed={isAsking}
              onClick={() => setAsking(!isAsking)}
            />
          )}
          <Tool icon="export" label={t('Export Report…')} onClick={() => host.run('exportReport')} />
          <Tool icon="go-to-file" label={t('Reopen as text')} onClick={() => host.run('reopenAsText')} />
        </div>
      </div>
      <Monthly store={store} summary={summary} isAsking={isAsking} onDone={() => setAsking(false)} />
      <Headlines headlines={headlines} remark={remark} />
      {problems.listed.length > 0 && <BadLines problems={problems} onOpen={host.openLine} />}
      {notices.map((notice, index) => (
        <Warning key={index} text={notice} />
      ))}
      {identity.relatives.map(({ kind, lead, name }) => (
        <p key={kind} class="notice">
          <Icon name={kind === 'parent' ? 'type-hierarchy-super' : 'copy'} />
          <span class="log-links">
            {lead}{' '}
            <button class="link" onClick={() => void host.openRelated(kind)}>
              {name}
            </button>
          </span>
        </p>
      ))}
      {subAgents.length > 0 && <SubAgents names={subAgents} onOpen={host.openRelated} />}
    </div>
  );
}
