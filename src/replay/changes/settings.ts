import { type Draft, inOrder } from '../draft';
import { settingsKeyOf } from '../prefixes';
import { type Change, isDifferent, when } from './change';

/** The settings that a conversation began with, or the same ones in the whole application. */
export const settings: Change<'held' | 'one'> = {
  action: 'hold',
  failsCheck: true,
  cures: (_, divergence) => divergence?.segment === 'settings' && !divergence.isCacheKey,

  valuesFor(traffic) {
    const held = settings.apply(traffic.drafts, 'held', traffic);
    const one = settings.apply(held, 'one', traffic);
    return [...when(isDifferent(traffic.drafts, held), 'held'), ...when(isDifferent(held, one), 'one')];
  },

  apply: (drafts, value) =>
    inOrder(drafts, (draft, previous) => {
      const { settingsFrom } = value === 'one' ? (drafts[0] as Draft) : (previous ?? draft);
      const isSame = draft.ttlWithoutPrompt ?? settingsKeyOf(settingsFrom) === settingsKeyOf(draft.settingsFrom);
      return isSame ? draft : { ...draft, settingsFrom };
    }),
};
