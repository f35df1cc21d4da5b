import { fold } from '../../prompt/fold';
import { type Draft, inOrder, openingOf, OWN } from '../draft';
import { keyOfBlocks } from '../sharing/with-levels';
import { piecesOf } from '../text';
import { type Change, when } from './change';

/** Of the requests that start together and share their start, one goes ahead. The others wait until its answer starts. */
export const stagger: Change<'one-ahead'> = {
  action: 'stagger',
  failsCheck: true,
  cures: () => false,

  valuesFor({ drafts, host }) {
    const starts = drafts.flatMap(({ request, time }) => (request.previous ? [] : (time ?? [])));
    return when(
      starts.some((time, at) => time - (starts[at - 1] ?? -Infinity) < host.answerDelay),
      'one-ahead',
    );
  },

  apply(drafts, _, { host: { answerDelay } }) {
    const aheadAt = new Map<number, number>();
    return inOrder(drafts, (draft, previous) => {
      const { time, request } = draft;
      if (time === undefined || draft.ttlWithoutPrompt) return draft;
      let wait = (previous?.time ?? 0) - (previous?.request.exchange.time ?? 0);
      if (!request.previous) {
        const group = sharedStartKeyOf(draft);
        wait = Math.ceil((aheadAt.get(group) ?? -Infinity) + answerDelay - time);
        if (wait <= 0) aheadAt.set(group, time);
      }
      return wait > 0 ? { ...draft, time: time + wait } : draft;
    });
  },

  detailsOf: (_before, _after, drafts) => ({
    hasGroups: new Set(drafts.filter(({ request }) => !request.previous).map(sharedStartKeyOf)).size > 1,
  }),
};

function sharedStartKeyOf(draft: Draft): number {
  let key = keyOfBlocks(draft.tools);
  for (const { level, lines, block } of [...draft.system, ...draft.messages.slice(0, openingOf(draft)[1])].flatMap(
    piecesOf,
  )) {
    if (level >= OWN) break;
    for (const unit of lines ?? [block]) key = fold(key, unit.key);
  }
  return key;
}
