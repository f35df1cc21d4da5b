import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { FindingItem } from '../present/view/summary';
import { FindingRow } from './finding-row';
import { useSize } from './hooks';
import { SectionHeading, Tool } from './parts';
import type { SummaryProps } from './store';

/** The list scrolls where room is short, but always has room for the whole of its first finding. */
export function Findings({ store, summary }: SummaryProps): JSX.Element {
  const { unlistedFindings, minorFindings } = summary;
  const [showsMinor, setShowsMinor] = useState(false);
  const major = summary.findings.filter((finding) => !finding.isMinor);
  const findings = showsMinor ? summary.findings : major;
  const [firstItem, firstSize] = useSize();
  const open = store.view.showFindings;
  const choose = ({ id, row }: FindingItem): void => {
    store.filter({ finding: store.view.finding === id ? '' : id });
    void store.goTo(row);
  };
  const openDiff = ({ id, row }: FindingItem): void => {
    void store.goTo(row);
    void store.host.openFinding(id);
  };
  return (
    <section class="findings" aria-label={t('What to fix')} style={{ '--first': `${open ? firstSize.height : 0}px` }}>
      <SectionHeading open={open} onToggle={() => store.update({ showFindings: !open })}>
        {t('What to fix')}
        <span class="badge">{major.length + unlistedFindings}</span>
      </SectionHeading>
      {open && (
        <ol class="finding-list">
          {findings.map((finding, index) => (
            <FindingRow
              key={finding.id}
              finding={finding}
              isChosen={store.view.finding === finding.id}
              title={t('Show only these requests')}
              onClick={() => choose(finding)}
              itemRef={index === 0 ? firstItem : undefined}
            >
              {finding.hasDiff && <Tool icon="diff" label={t('Open the diff')} onClick={() => openDiff(finding)} />}
              {finding.hasSourceWords && (
                <Tool
                  icon="go-to-search"
                  label={t('Find in Source')}
                  onClick={() => store.host.findInSource(finding.id)}
                />
              )}
            </FindingRow>
          ))}
          {unlistedFindings > 0 && <li class="more">{t('…and {0} more.', unlistedFindings)}</li>}
          {minorFindings && (
            <li class="more" ref={findings.length === 0 ? firstItem : undefined}>
              <button class="link" aria-expanded={showsMinor} onClick={() => setShowsMinor(!showsMinor)}>
                {minorFindings}
              </button>
            </li>
          )}
        </ol>
      )}
    </section>
  );
}
