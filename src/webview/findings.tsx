import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { FindingItem } from '../present/view/summary';
import { monthlyRemarks } from '../present/words/monthly';
import { countUnder, FindingRow } from './finding-row';
import { useSize } from './hooks';
import { projectionFor } from './monthly';
import { Icon, SectionHeading, Tool } from './parts';
import type { SummaryProps } from './store';

const LINES_IN_SIGHT = 3;

/** The list scrolls where room is short, but keeps room for one finding with its advice, and for two more lines. */
export function Findings({ store, summary }: SummaryProps): JSX.Element {
  const { unlistedFindings } = summary;
  const { application } = store.view;
  const isNarrowed = summary.choices.application.some(({ value }) => value === application);
  const projection = projectionFor(store.view, summary);
  const shown = summary.findings
    .filter(({ applicationId }) => !isNarrowed || applicationId === application)
    .map((finding) => ({ ...finding, remarks: [...monthlyRemarks(projection, finding.id), ...finding.remarks] }));
  const major = shown.filter((finding) => !finding.isMinor);
  const minor = shown.filter((finding) => finding.isMinor);
  // The sentence in place of the minor findings is about all applications.
  const minorFindings = isNarrowed ? undefined : summary.minorFindings;
  const [chosenFold, setChosenFold] = useState<boolean>();
  // If minor findings alone make the log lose money, they are what there is to fix.
  const showsMinor = isNarrowed || (chosenFold ?? (major.length === 0 && summary.health.kind === 'losing'));
  const [unfoldedItem, unfoldedSize] = useSize();
  const open = store.view.showFindings;
  const title = (shown[0] ?? summary.findings[0])?.section ?? '';
  const underTitle = countUnder(title, major, unlistedFindings);
  const choose = ({ id, row }: FindingItem): void => {
    store.filter({ finding: store.view.finding === id ? '' : id });
    void store.goTo(row);
  };
  const openDiff = ({ id, row }: FindingItem): void => {
    void store.goTo(row);
    void store.host.openFinding(id);
  };
  // The line that shows its advice.
  const unfolded = shown.find(({ id }) => id === store.view.finding) ?? major[0];
  const rowOf = (finding: FindingItem): JSX.Element => (
    <FindingRow
      key={finding.id}
      finding={finding}
      standsApart={finding === major.find(({ section }) => section !== title)}
      isChosen={store.view.finding === finding.id}
      isFolded={finding !== unfolded}
      title={t('Show only these requests')}
      onClick={() => choose(finding)}
      itemRef={finding === unfolded ? unfoldedItem : undefined}
    >
      {finding.hasPreview && (
        <Tool icon="wand" label={t('Preview Fix')} onClick={() => store.host.previewFix(finding.id)} />
      )}
      {finding.hasDiff && <Tool icon="diff" label={t('Open the diff')} onClick={() => openDiff(finding)} />}
      {finding.hasSourceWords && (
        <Tool icon="go-to-search" label={t('Find in Source')} onClick={() => store.host.findInSource(finding.id)} />
      )}
      {finding.isFix && (
        <Tool icon="copy" label={t('Copy Fix Instructions')} onClick={() => store.host.copyFix(finding.id)} />
      )}
    </FindingRow>
  );
  const foldedLines = Math.max(0, Math.min(major.length, LINES_IN_SIGHT) - 1);
  const room = open ? { '--unfolded': `${unfoldedSize.height}px`, '--folded-lines': foldedLines } : {};
  return (
    <section class="findings" aria-label={title} style={room}>
      <SectionHeading open={open} onToggle={() => store.update({ showFindings: !open })}>
        {title} {underTitle > 0 && <span class="badge">{underTitle}</span>}
      </SectionHeading>
      {open && (
        <ol class="finding-list">
          {major.map(rowOf)}
          {shown.length + unlistedFindings === 0 && (
            <li class="more">{t('Nothing is listed for this application.')}</li>
          )}
          {unlistedFindings > 0 && <li class="more">{t('…and {0} more.', unlistedFindings)}</li>}
          {minorFindings && (
            <li class="more" ref={!unfolded ? unfoldedItem : undefined}>
              <button class="link fold" aria-expanded={showsMinor} onClick={() => setChosenFold(!showsMinor)}>
                <Icon name={showsMinor ? 'chevron-down' : 'chevron-right'} />
                {minorFindings}
              </button>
            </li>
          )}
          {showsMinor && minor.map(rowOf)}
        </ol>
      )}
    </section>
  );
}
