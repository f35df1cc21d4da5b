import { t } from '@vscode/l10n';
import type { Setup } from '../../account/item';
import type { Changes } from '../../replay/changes';
import type { MovedText } from '../../replay/changes/change';
import { count } from '../figures';
import type { Telling } from './telling';
import { capitalised, endOf, listed, textCalled } from './text-names';

export function movedSentence({ details: { moved }, causes, quotes }: Telling): string | undefined {
  const [first] = moved?.texts ?? [];
  if (!moved || !first) return undefined;
  // The break names the value that changed, which says more than the heading above it.
  if (moved.count === 1 && first.name.isSection && causes.join() === 'volatile-value') return undefined;
  const what = capitalised(
    quotes && (first.name.label ?? first.name.follows) ? textCalled(first.name, 'short') : unquotedText(first),
  );
  if (moved.count > 1) return t('{0} varies, as does more text, so the rest is paid for again.', what);
  if (first.differsBy === 'request')
    return t('{0} changes between requests, so all that follows is paid for again.', what);
  return moved.behind === 'tools'
    ? t('{0} varies, so the tools, which this host reads after it, are paid for again.', what)
    : t('{0} varies, so the shared text after it is paid for again.', what);
}

const unquotedText = ({ from }: MovedText): string =>
  from === 'system' ? t('a part of the system prompt') : t('a part of the first message');

export function moveAdvice(telling: Telling): (string | false | undefined)[] {
  const { changes, details, setup, quotes } = telling;
  const { texts = [], count: all = 0, behind } = details.moved ?? {};
  const about = (
    from: MovedText['from'],
    to: MovedText['to'],
    say: (what: string, last: MovedText) => string,
  ): string | undefined => {
    const some = texts.filter((text) => text.from === from && text.to === to);
    const what = quotes ? [...new Set(some.map(({ name }) => textCalled(name)))] : [t('the text that varies')];
    const isOrdered = quotes && new Set(some.map(({ differsBy }) => differsBy)).size > 1;
    return some[0] && say(isOrdered ? t('{0}, in this order,', listed(what)) : listed(what), some.at(-1) as MovedText);
  };
  // Several texts with no fixed words at or above them are entries of a list, which no source names one by one.
  const isGrowingList =
    texts.every(({ from }) => from === 'opening') &&
    texts.filter(({ name, differsBy }) => differsBy === 'group' && !(name.label ?? name.follows)).length > 2;

  return [
    about('system', 'system', (what) => t('Move {0} to the end of the system prompt.', what)),
    about('system', 'opening', (what) =>
      behind === 'shared-text'
        ? t('Move {0} from the system prompt into the first user message, after the text that all calls share.', what)
        : behind === 'examples'
          ? t('Move {0} from the system prompt to the start of the first user message after the examples.', what)
          : t('Move {0} from the system prompt to the start of the first user message.', what),
    ),
    about('opening', 'opening', (what, { goesAfter }) =>
      isGrowingList
        ? t(
            'In the first user message, put new text after the text that earlier calls sent, so that a list has its oldest entry first.',
          )
        : goesAfter && quotes
          ? t(
              'In the first user message, move {0} down, to after {1}.',
              what,
              goesAfter.isFixed && !goesAfter.isSection ? endOf(goesAfter) : textCalled(goesAfter, 'short'),
            )
          : t('In the first user message, move {0} down, to after the text that calls share.', what),
    ),
    about(
      'system',
      'newest',
      (what) => `${t('Take {0} out of the system prompt.', what)} ${newestAdvice(changes.move, setup)}`,
    ),
    quotes &&
      !isGrowingList &&
      texts.some(({ name }) => name.isSection) &&
      t('Move each section whole, with its label.'),
    all > texts.length &&
      !isGrowingList &&
      t('The preview shows all {0} places that vary, and each has to move.', count(all)),
    details.keepsSystemMark && !changes.markShared && t('Keep a breakpoint at the end of the system prompt.'),
  ];
}

function newestAdvice(move: Changes['move'], { marker }: Setup): string {
  if (move === 'kept') return t('Add it to the end of the newest user message, and leave it there in later requests.');
  return marker
    ? t(
        'Send it as an extra block at the very end of each request, with no breakpoint on it, and keep it out of the history.',
      )
    : t('Send it at the very end of each request, and keep it out of the history.');
}
