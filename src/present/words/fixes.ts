import { t } from '@vscode/l10n';
import type { Cause } from '../../analysis/causes/cause-table';
import { actionsOf, type ChangeName, CHANGES, namesIn } from '../../replay/changes';
import type { Fix } from '../../replay/plan';
import { count, duration } from '../figures';
import { quoted } from '../visible-text';
import { CAUSES } from './causes';
import {
  historyMarkAdvice,
  lifetimeAdvice,
  onlyAtMarksAdvice,
  sharedMarkAdvice,
  spelledMarker,
  textFieldAdvice,
} from './marks';
import { moveAdvice, movedSentence } from './moves';
import type { Telling } from './telling';
import { endOf } from './text-names';

interface ChangeWords {
  /** What is wrong, where no break says it. */
  fault(telling: Telling): string | undefined;
  /** Its own sentence says more than that of a break. */
  isClearest?: true;
  advice(telling: Telling): (string | false | undefined)[];
}

const WORDS: Record<ChangeName, ChangeWords> = {
  tools: {
    fault: () =>
      t('The requests have different tools, or another order of them, so none can read what another cached.'),
    advice({ causes }) {
      const isOnly = (...some: Cause[]): boolean =>
        causes.some((cause) => some.includes(cause as Cause)) && !causes.includes('tools-changed');
      if (isOnly('tools-reordered', 'key-order'))
        return (['tools-reordered', 'key-order'] as const).map(
          (cause) => causes.includes(cause) && CAUSES[cause].advice(),
        );
      return [
        t(
          'Always send all tools, unchanged and in the same order. Say in the newest message which apply, and give any changing value there.',
        ),
      ];
    },
  },
  system: {
    fault: () => undefined,
    advice: ({ causes }) => [
      causes.includes('whitespace')
        ? CAUSES.whitespace.advice()
        : t('Keep the system prompt for a summary or another side job too, and ask for the job in a new last message.'),
    ],
  },
  settings: {
    fault: () =>
      t(
        'Requests with the same prefix differ in a setting, such as the output schema, so none reads what another cached.',
      ),
    advice: ({ changes }) => [
      changes.settings === 'one'
        ? t(
            'Use the same settings for all these requests, with one schema that fits them all. Put what varies in the newest message.',
          )
        : CAUSES['params-changed'].advice(),
    ],
  },
  edits: { fault: () => undefined, advice: () => [CAUSES['history-edited'].advice()] },
  trims: { fault: () => undefined, advice: trimAdvice },
  steps: {
    isClearest: true,
    fault: () =>
      t('The history is sent as one message, which drops its oldest step each time, so the rest is paid for again.'),
    advice: () => [
      t('Only add to that message, and leave its earlier steps as they were.'),
      t('When it has grown to twice its present size, cut it back in one go.'),
    ],
  },
  textField: {
    isClearest: true,
    fault: () => t('This model never caches `instructions`, so their text is paid for in full each time.'),
    advice: () => [textFieldAdvice()],
  },
  order: {
    isClearest: true,
    fault: () => t('The system prompts have the same lines in different orders, so none reads what another cached.'),
    advice: () => [t('Sort the lines that all system prompts have, so that they always come in one order.')],
  },
  move: { isClearest: true, fault: movedSentence, advice: moveAdvice },
  lengthen: {
    isClearest: true,
    fault: ({ details: { lengthened } }) =>
      lengthened &&
      t(
        'The fixed start has only {0} tokens, and this model caches nothing under {1}.',
        count(lengthened.tokens, true),
        count(lengthened.minimum),
      ),
    advice({ details: { lengthened }, quotes }) {
      const added = count(Math.ceil((lengthened?.added ?? 0) / 10) * 10);
      return [
        lengthened?.after && quotes
          ? t('Write about {0} more tokens of fixed text, such as examples, after {1}.', added, endOf(lengthened.after))
          : t('Write about {0} more tokens of fixed text, such as examples, at the end of that start.', added),
      ];
    },
  },
  markHistory: {
    fault: ({ changes, details, causes }) =>
      changes.markHistory === 'none'
        ? t('Each request pays extra to cache its last message, which is seldom read.')
        : changes.markHistory !== 'newest' &&
            (details.historyMark?.replacesOne || details.storesOnlyAtMarks) &&
            !causes.includes('no-breakpoints')
          ? t('The cached part ends with text that changes before the next request, so that request cannot read it.')
          : undefined,
    advice: historyMarkAdvice,
  },
  stepBlocks: {
    isClearest: true,
    fault: () =>
      t('The history is sent as one block that grows, so no request can read what the one before it cached.'),
    advice: (telling) => [
      t('Send each step of that message as a text block of its own, and what follows the steps as another.'),
      t('Put {0} on the block of the latest step, and on no block after it.', spelledMarker(telling.setup)),
      onlyAtMarksAdvice(telling),
    ],
  },
  markShared: {
    fault: ({ causes, changes, setup }) =>
      changes.markShared === 'none'
        ? t(
            'Calls come more than {0} apart, so each pays extra to cache text that none reads.',
            duration(setup.lifetime),
          )
        : causes.includes('no-breakpoints')
          ? undefined
          : t(
              'No breakpoint ends the text that these requests share, so it is paid for again whenever what follows it differs.',
            ),
    advice: sharedMarkAdvice,
  },
  lifetime: {
    fault: ({ changes, setup }) =>
      changes.lifetime === 'usual'
        ? t('Requests pay extra for a longer lifetime, but seldom pause for more than {0}.', duration(setup.lifetime))
        : t(
            'Conversations begin more than {0} apart, so each pays again for their shared prefix.',
            duration(setup.lifetime),
          ),
    advice: lifetimeAdvice,
  },
  stagger: {
    fault: () => t('Requests are sent at once, so each pays to cache the same prefix.'),
    advice: ({ details }) => [
      details.groups?.startTogether
        ? t(
            'Send one request first. Once its answer has started, send one of each group that shares more text, and once those have started, the others.',
          )
        : details.groups?.exist
          ? t(
              'In each group of requests that share their start, send one first, and the others once its answer has started.',
            )
          : t('Send one request first, and the others once its answer has started.'),
    ],
  },
  cacheKey: {
    fault: ({ setup }) =>
      t(
        'Conversations with the same prefix each have their own {0}, so each pays for that prefix again.',
        quoted(setup.cacheKeyField ?? ''),
      ),
    advice: ({ setup }) => [
      t('Give requests that share a prefix the same {0}.', quoted(setup.cacheKeyField ?? '')),
      !setup.marker && t('Above about 15 requests a minute, spread them over a few keys.'),
    ],
  },
  host: {
    fault: () =>
      t('Conversations with the same prefix go to different hosts or accounts, so each pays for that prefix again.'),
    advice: () => [CAUSES['route-changed'].advice()],
  },
};

/** What is wrong. `ofFinding` says it as the step's costliest finding shows it, and `isBreak` whether that is a break. */
export function fixSummary(telling: Telling, ofFinding: string, isBreak: boolean): string {
  const names = namesIn(telling.changes);
  const faultsOf = (some: ChangeName[]): string[] => some.flatMap((name) => WORDS[name].fault(telling) ?? []);
  const [clearest] = faultsOf(names.filter((name) => WORDS[name].isClearest));
  if (clearest) return [clearest, ...faultsOf(names.filter((name) => name === 'tools'))].join(' ');
  const others = names.toSorted(
    (a, b) =>
      Number(CHANGES[a].action === 'mark') - Number(CHANGES[b].action === 'mark') ||
      Number(b === 'markShared') - Number(a === 'markShared'),
  );
  return (isBreak && actionsOf(telling.changes).join() !== 'mark' ? undefined : faultsOf(others)[0]) ?? ofFinding;
}

/** What to do. A breakpoint before the history is told before the one in it, as they stand in the request. */
export function fixAdvice(telling: Telling): string {
  const names = namesIn(telling.changes);
  const isSwapped = names.includes('markHistory') && names.includes('markShared');
  const swap = (name: ChangeName): ChangeName =>
    name === 'markHistory' ? 'markShared' : name === 'markShared' ? 'markHistory' : name;
  return (isSwapped ? names.map(swap) : names)
    .flatMap((name) => WORDS[name].advice(telling))
    .filter(Boolean)
    .join(' ');
}

/** What the reader should know before they start, such as a half-measure that costs more. */
export function fixWarnings({ changes, details }: Fix): string[] {
  const actions = actionsOf(changes);
  return [
    details.moved?.texts.some(({ to }) => to === 'newest') &&
      t('Putting it last in the system prompt is not enough, since the history comes after that.'),
    changes.move && actions.includes('mark') && t('Breakpoints without the move can raise the bill.'),
    changes.trims &&
      details.trims?.by === 'dropping' &&
      t('Only making the window larger raises the bill, since it still slides on every turn.'),
    changes.markShared === 'none' && t('With more traffic, the breakpoints pay again.'),
    actions.includes('move') && t('Moving text can change the answers, so test them afterwards.'),
  ].filter((warning) => typeof warning === 'string');
}

function trimAdvice({ changes, details }: Telling): string[] {
  if (changes.trims === 'rare') {
    return [
      t(
        'Trim the history rarely and in large steps: let it grow to twice the size that you keep now, and then cut it back at once.',
      ),
    ];
  }
  return details.trims?.by === 'shortening'
    ? [
        t(
          'When the history reaches its limit, clear old tool results until half of it is left. Then clear nothing until it is full again.',
        ),
        t('Old results go sooner than they do now.'),
      ]
    : [
        t(
          'When the history reaches its limit, drop old turns until half of it is left. Then drop nothing until it is full again.',
        ),
        t('Old turns go sooner than they do now.'),
      ];
}
