import { fold } from '../../prompt/fold';
import { type Draft, FIXED, inOrder, startBlocksOf, OWN } from '../draft';
import { ANSWER } from '../host';
import { keyOfBlocks } from '../sharing/with-levels';
import { runsOf } from '../text';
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

  apply: (drafts, _, { host }) => staggered(drafts, host.answerDelay).drafts,

  detailsOf: (_before, _after, drafts, { host }) => ({
    groups: {
      exist: drafts.some((draft) => !draft.request.previous && sharedStartsOf(draft).length > 1),
      startTogether: staggered(drafts, host.answerDelay).hasWaves,
    },
  }),
};

/** `hasWaves` says that a request which waited went ahead of its own group in turn. */
function staggered(drafts: readonly Draft[], answerDelay: number): { drafts: Draft[]; hasWaves: boolean } {
  const aheadAt = new Map<number, number>();
  let hasWaves = false;
  const changed = inOrder(drafts, (draft, previous) => {
    const { time: logged, request } = draft;
    if (logged === undefined || draft.ttlWithoutPrompt) return draft;
    let time = logged + (previous?.time ?? 0) - (previous?.request.exchange.time ?? 0);
    for (const start of request.previous ? [] : sharedStartsOf(draft)) {
      const ahead = aheadAt.get(start) ?? -Infinity;
      // Those that wait keep their distance, so that equal requests stay apart in a rewritten log.
      if (time - ahead < answerDelay) time = Math.max(time, ahead) + ANSWER.slowest;
      else {
        aheadAt.set(start, time);
        hasWaves ||= time > logged;
      }
    }
    return time > logged ? { ...draft, time } : draft;
  });
  return { drafts: changed, hasWaves };
}

/** The key of the start that all conversations share, and then of each longer one that its group does. */
function sharedStartsOf(draft: Draft): number[] {
  const keys = new Map([[FIXED, keyOfBlocks(draft.tools)]]);
  let [key, highest] = [keyOfBlocks(draft.tools), FIXED];
  for (const { level, lines, block } of startBlocksOf(draft).flatMap(runsOf)) {
    if (level >= OWN) break;
    for (const unit of lines ?? [block]) key = fold(key, unit.key);
    keys.set((highest = Math.max(highest, level)), key);
  }
  return [...keys.values()];
}
