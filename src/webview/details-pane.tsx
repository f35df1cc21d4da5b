import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { Details } from '../present/view/details';
import { useAnswer } from './hooks';
import { SectionHeading, Words } from './parts';
import { LargestBlocks, PromptMapPicture } from './prompt-map';
import type { Store, SummaryProps } from './store';

export function DetailsPane({ store, summary }: SummaryProps): JSX.Element {
  const { selected, showDetails } = store.view;
  const details = useAnswer(() => store.host.details(selected), [selected, summary]);
  return (
    <section class="details" aria-label={t('Selected request')}>
      <SectionHeading open={showDetails} onToggle={() => store.update({ showDetails: !showDetails })}>
        {details ? details.title : t('Selected request')}
        <span class="subtitle">{details?.subtitle}</span>
      </SectionHeading>
      {showDetails && (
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

function Body({ store, details }: { store: Store; details: Details }): JSX.Element {
  const { line, heading, sentences, advice, map } = details;
  return (
    <>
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
      {map && <LargestBlocks map={map} onOpen={(block) => void store.host.openBlock(line, block)} />}
    </>
  );
}
