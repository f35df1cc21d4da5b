import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { Details } from '../present/view/details';
import { rowId } from '../present/view/row-id';
import { AccountBar, BreakdownBody } from './breakdown';
import { useAnswer, useMediaQuery } from './hooks';
import { SectionHeading, WholeNumbers, Words } from './parts';
import { PromptMapPicture } from './prompt-map';
import type { Store, SummaryProps } from './store';

/** A smaller view has no room for both the findings and the details beside a tree of half its height. */
const ROOM_FOR_BOTH = '(width >= 700px) and (height >= 760px), (height >= 960px)';
const WIDE = '(width >= 700px)';

export function DetailsPane({ store, summary }: SummaryProps): JSX.Element {
  const opensByItself = useMediaQuery(WIDE) && summary.opensBreakdown;
  const { selected, showDetails, showFindings, showBreakdown = opensByItself } = store.view;
  const details = useAnswer(() => store.host.details(selected), [selected, summary]);
  const takesTurns = !useMediaQuery(ROOM_FOR_BOTH) && summary.findings.length > 0;
  const hasBreakdown = summary.parts.length > 0;
  const showsBreakdown = hasBreakdown && showBreakdown;
  const open = !showsBreakdown && showDetails && !(takesTurns && showFindings);
  const toggle = (): void =>
    store.update({ showDetails: !open, showFindings: takesTurns ? open : showFindings, showBreakdown: false });
  return (
    <section class="details" aria-label={t('Selected request')}>
      <div class="pane-headings">
        <SectionHeading open={open} onToggle={toggle}>
          <span class="one-line">
            <WholeNumbers text={details ? details.title : t('Selected request')} />{' '}
            <span class="subtitle">
              <WholeNumbers text={details?.subtitle ?? ''} />
            </span>
          </span>
        </SectionHeading>
        {hasBreakdown && (
          <SectionHeading open={showsBreakdown} onToggle={() => store.update({ showBreakdown: !showsBreakdown })}>
            <span class="one-line">{t('Where the money went')}</span>
            <AccountBar parts={summary.parts} />
          </SectionHeading>
        )}
      </div>
      {showsBreakdown && <LogBreakdown store={store} summary={summary} />}
      {open && (
        <div class="details-body" tabIndex={0} role="group" aria-label={t('Details')}>
          {details ? (
            <Body store={store} details={details} />
          ) : (
            <p class="dim">{t('Select a request to see a map of its prompt.')}</p>
          )}
        </div>
      )}
    </section>
  );
}

function LogBreakdown({ store, summary }: SummaryProps): JSX.Element {
  const breakdown = useAnswer(() => store.host.breakdown(), [summary]);
  const goTo = ({ line }: { line: number }): void => {
    store.remember({ showBreakdown: true });
    void store.goTo(rowId(line), true);
  };
  return (
    <div class="details-body of-log" tabIndex={0} role="group" aria-label={t('Where the money went')}>
      {breakdown && <BreakdownBody breakdown={breakdown} onOpen={goTo} />}
    </div>
  );
}

function Body({ store, details }: { store: Store; details: Details }): JSX.Element {
  const { heading, sentences, advice, map } = details;
  return (
    <div class="explanation">
      {map && <PromptMapPicture store={store} map={map} />}
      <p>
        {heading && <b class="loss">{t('{0}.', heading)} </b>}
        <Words text={sentences.join(' ')} />{' '}
        <span class="advice">
          <Words text={advice ?? ''} />
        </span>
      </p>
    </div>
  );
}
