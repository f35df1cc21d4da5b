import { inOrder } from '../draft';
import { changesSystemNeedlessly, keyOfBlocks } from '../sharing/with-levels';
import { type Change, isDifferent, when } from './change';

/** The system prompt is not written anew for a side job, or with other white space. */
export const system: Change<'held'> = {
  action: 'hold',
  failsCheck: true,
  cures: (_, divergence) => divergence?.segment === 'system',
  valuesFor: (traffic) => when(isDifferent(traffic.drafts, system.apply(traffic.drafts, 'held', traffic)), 'held'),

  apply: (drafts) =>
    inOrder(drafts, (draft, previous) => {
      const [own, logged] = [keyOfBlocks(draft.system), drafts[draft.previous ?? -1]];
      if (!previous || !logged || draft.ttlWithoutPrompt || previous.ttlWithoutPrompt) return draft;
      const couldKeep = own === keyOfBlocks(logged.system) || changesSystemNeedlessly(draft);
      return couldKeep && own !== keyOfBlocks(previous.system) ? { ...draft, system: previous.system } : draft;
    }),
};
