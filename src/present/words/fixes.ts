import { t } from '@vscode/l10n';
import type { Story } from '../../account/item';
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
  /** What is wrong, where the step's first sentence is about something else. */
  alsoWrong?(telling: Telling): string;
  advice(telling: Telling): (string | false | undefined)[];
}

const WORDS: Record<ChangeName, ChangeWords> = {
  tools: {
    alsoWrong: () => t('The tools, or their order, differ too.'),
    fault: () =>
      t('The requests have different tools, or another order of them, so none can read what another cached.'),
    advice: toolsAdvice,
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
  trims: { fault: () => undefined, alsoWrong: () => t('The history is trimmed often, too.'), advice: trimAdvice },
  keepTranscript: {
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
    fault: () => t('The prompts have the same parts in different orders, so none reads what another cached.'),
    advice: ({ details: { orderedBelow }, quotes }) => [
      t('Send the parts that all prompts share in one fixed order.'),
      quotes && orderedBelow !== undefined && t('Now they are shuffled from {0} on.', quoted(orderedBelow)),
    ],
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
  splitTranscript: {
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
    fault: ({ causes, changes, details, setup }) =>
      changes.markShared === 'none'
        ? t(
            'Calls come more than {0} apart, so each pays extra to cache text that none reads.',
            duration(setup.lifetime),
          )
        : causes.includes('no-breakpoints')
          ? undefined
          : details.areMarksHidden
            ? t('The text that these requests share is paid for again. This log does not show their breakpoints.')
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
    alsoWrong: ({ setup }) => t('{0} differs too.', quoted(setup.cacheKeyField ?? '')),
    fault: ({ setup }) =>
      t(
        'Conversations with the same prefix each have their own {0}, so each pays for that prefix again.',
        quoted(setup.cacheKeyField ?? ''),
      ),
    advice: ({ setup }) => [
      t('Give all these requests the same {0}, whichever user they are for.', quoted(setup.cacheKeyField ?? '')),
      !setup.marker && t('Only above about 15 requests a minute do they need a few keys.'),
    ],
  },
  host: {
    fault: () =>
      t('Conversations with the same prefix go to different hosts or accounts, so each pays for that prefix again.'),
    advice: () => [CAUSES['route-changed'].advice()],
  },
};

/** What is wrong. `story` is that of the step's costliest finding, and `ofFinding` tells it. */
export function fixSummary(telling: Telling, story: Story, ofFinding: string): string {
  const names = namesIn(telling.changes);
  const lead = leadOf(telling, story.kind !== 'habit');
  const isTold = (name: ChangeName): boolean =>
    lead ? name === lead : CHANGES[name].cures(story.cause as Cause, story.divergence);
  const others = names.flatMap((name) => (isTold(name) ? [] : (WORDS[name].alsoWrong?.(telling) ?? [])));
  return [lead ? WORDS[lead].fault(telling) : ofFinding, ...others].join(' ');
}

/** The change whose fault is told first. Undefined if the finding tells it better. */
function leadOf(telling: Telling, isBreak: boolean): ChangeName | undefined {
  const names = namesIn(telling.changes).filter((name) => WORDS[name].fault(telling));
  const clearest = names.find((name) => WORDS[name].isClearest);
  if (clearest || (isBreak && actionsOf(telling.changes).join() !== 'mark')) return clearest;
  const isMark = (name: ChangeName): boolean => CHANGES[name].action === 'mark';
  return names.find((name) => !isMark(name)) ?? names.find((name) => name === 'markShared') ?? names[0];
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
      t('Putting the text last in the system prompt is not enough, since the history comes after that.'),
    changes.move && actions.includes('mark') && t('Adding the breakpoints without moving the text can raise the bill.'),
    changes.trims &&
      details.trims?.by === 'dropping' &&
      t('A larger window that still slides on every turn raises the bill.'),
    changes.markShared === 'none' && t('With more traffic, the breakpoints pay again.'),
    actions.includes('move') && t('Moving text can change the answers, so test them afterwards.'),
  ].filter((warning) => typeof warning === 'string');
}

function toolsAdvice({ causes, details }: Telling): (string | false)[] {
  const { areAdded = false, areEdited = false } = details.tools ?? {};
  const isOnly = (cause: Cause): boolean => causes.includes(cause) && !causes.includes('tools-changed');
  return [
    areAdded &&
      isOnly('tools-reordered') &&
      t('Sorting is not enough, since conversations also differ in which tools they have.'),
    areAdded
      ? t(
          'Always send all tools, in the same order. Say in the newest message which apply, and have your code refuse a call to any other.',
        )
      : (!areEdited || causes.includes('tools-reordered')) && CAUSES['tools-reordered'].advice(),
    causes.includes('key-order') && CAUSES['key-order'].advice(),
    areEdited &&
      !isOnly('key-order') &&
      t('Keep each tool’s definition the same in every request, and give what changes in the newest message.'),
  ];
}

function trimAdvice({ changes, details }: Telling): string[] {
  if (changes.trims === 'rare') {
    return [
      details.trims?.by === 'shortening'
        ? t(
            'Shorten old tool results rarely and all at once: leave them as they are until shortening them would halve the length of the messages.',
          )
        : t(
            'Trim the history rarely and in large steps: let it grow to twice the size that you keep now, and then cut it back to that size at once.',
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
