import { t } from '@vscode/l10n';
import type { Setup } from '../../account/item';
import { type Ttl, USUAL_TTL } from '../../apis/terms';
import { markerFor } from '../../providers/cache-rules';
import type { MarkPlace } from '../../replay/changes/change';
import type { Json } from '../../util/json';
import { quoted } from '../visible-text';
import type { Telling } from './telling';
import { endOf, listed, textCalled } from './text-names';

/** A field with its value, as it stands in a request. */
export const spelled = (field: string, value: Json): string =>
  `\`"${field}": ${JSON.stringify(value).replaceAll(/([:,])/g, '$1 ')}\``;

export function spelledMarker(setup: Setup, ttl: Ttl = USUAL_TTL): string {
  return spelled(setup.marker?.field ?? '', markerFor(setup, ttl));
}

export const textFieldAdvice = (): string =>
  t('Send the text of `instructions` as a first message with the role `developer`, and leave `instructions` out.');

export function onlyAtMarksAdvice({ details, setup: { onlyAtMarks } }: Telling): string | undefined {
  if (!details.storesOnlyAtMarks || !onlyAtMarks) return undefined;
  return t(
    'Set {0} to {1}, so that only your breakpoints are written.',
    quoted(onlyAtMarks.path),
    quoted(`"${onlyAtMarks.value}"`),
  );
}

/** The place of a breakpoint that is there already, or whose block is. */
function placeCalled({ segment, after }: MarkPlace, quotes: boolean): string {
  if (segment === 'tools') return t('the last tool');
  const end = quotes && after?.isFixed ? endOf(after) : undefined;
  if (segment === 'system')
    return end ? t('the block of the system prompt that ends with {0}', end) : t('the last block of the system prompt');
  return end ? t('the message block that ends with {0}', end) : t('the last message block that calls share');
}

function addingAdvice(place: MarkPlace, { setup, quotes }: Telling): string {
  const { segment, after, splitsBlock, ttl } = place;
  const marker = spelledMarker(setup, ttl);
  if (!splitsBlock || !after) return t('Mark {0} with {1}.', placeCalled(place, quotes), marker);
  const where = after.isFixed
    ? quotes
      ? t('after {0}', endOf(after))
      : t('where its fixed text ends')
    : quotes
      ? t('after {0}', textCalled(after, 'short'))
      : t('where the text that some calls share ends');
  return segment === 'system'
    ? t(
        'Split the system prompt into separate text blocks {0}. Mark the system block before the split with {1}.',
        where,
        marker,
      )
    : t(
        'Split the first user message into separate text blocks {0}. Mark the block before the split with {1}.',
        where,
        marker,
      );
}

export function sharedMarkAdvice(telling: Telling): (string | false | undefined)[] {
  const { sharedMarks: { added = [], removed = [] } = {}, leavesTextField, addsSystemText } = telling.details;
  return [
    leavesTextField && `${t('`instructions` cannot hold a breakpoint.')} ${textFieldAdvice()}`,
    addsSystemText &&
      t(
        'This host takes no breakpoint among the tools, so start the system prompt with a fixed sentence, as a block of its own.',
      ),
    ...removed.map((place) => t('Take the breakpoint off {0}.', placeCalled(place, telling.quotes))),
    ...added.map((place) => addingAdvice(place, telling)),
  ];
}

export function historyMarkAdvice(telling: Telling): (string | false | undefined)[] {
  const { changes, details, setup } = telling;
  const { replacesOne, wasTopLevel, ttl, isBeforeTextSentOnce, needsBridge } = details.historyMark ?? {};
  const marker = spelledMarker(setup, ttl);
  const placing = {
    newest: () =>
      isBeforeTextSentOnce
        ? t('On every request, put {0} on the block just before the text that is sent only once.', marker)
        : t('On every request, put {0} on the last block of the newest message.', marker),
    'last-reply': () =>
      setup.marker?.standsOn.replies
        ? t('On every request, put {0} on the last assistant message.', marker)
        : t('On every request, put {0} on the last user message or tool result before the last reply.', marker),
    'before-last-block': () =>
      t('On every request, put {0} on the second-to-last block, before the text that is sent only once.', marker),
    none: () => replacesOne && !wasTopLevel && t('Take the breakpoint off the newest message.'),
  };
  return [
    placing[changes.markHistory ?? 'newest'](),
    replacesOne && changes.markHistory !== 'none' && t('It replaces the breakpoint that the history has now.'),
    replacesOne &&
      wasTopLevel &&
      t(
        'Remove {0} from the top level of the request, since it marks the newest message.',
        quoted(setup.marker?.field ?? ''),
      ),
    needsBridge && t('After many new blocks at once, also keep a breakpoint where the previous request had its last.'),
    onlyAtMarksAdvice(telling),
  ];
}

export function lifetimeAdvice({ changes, details: { longerMarks = [] }, setup, quotes }: Telling): string[] {
  if (changes.lifetime === 'usual')
    return [t('Write every breakpoint as {0}, with no longer lifetime.', spelledMarker(setup))];
  const marker = spelledMarker(setup, setup.longerLifetime?.ttl);
  if (changes.lifetime === 'longer' || longerMarks.length === 0) return [t('Write every breakpoint as {0}.', marker)];
  const places = listed([...new Set(longerMarks.map((place) => placeCalled(place, quotes)))]);
  return [t('Write the breakpoint on {0} as {1}, and leave the others as they are.', places, marker)];
}
