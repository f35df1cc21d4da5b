import { startsPosition } from '../../analysis/prefix';
import { USUAL_TTL } from '../../apis/terms';
import { type Draft, lastReplyStart, openingOf } from '../draft';
import { type Change, when } from './change';
import { canMark, canStoreOnlyAtMarks, isShared, remarked, showsMarks, withinMarkLimit } from './marks';

type Place = 'newest' | 'last-reply' | 'before-last-block' | 'none';

/** The one breakpoint in the history. Where a host would store the whole prompt by itself, it is told not to. */
export const markHistory: Change<Place> = {
  action: 'mark',
  failsCheck: true,
  cures: (cause, divergence) => cause === 'out-of-reach' || divergence?.segment === 'messages',

  valuesFor({ drafts }) {
    const marking = drafts.filter(showsMarks);
    // Another place can pay only if some requests' last blocks are never sent again.
    const hasOtherEnd =
      new Set(marking.map(({ conversation }) => conversation)).size > 1 ||
      marking.some(({ previous, messages }) => {
        const earlier = drafts[previous ?? -1]?.messages ?? [];
        return earlier.at(-1)?.key !== messages[earlier.length - 1]?.key;
      });
    const differs = (place: Place, from: Place): boolean =>
      hasOtherEnd &&
      marking.some((draft) => indexOf(place, draft) >= 0 && indexOf(place, draft) !== indexOf(from, draft));
    return [
      ...when(marking.length > 0, 'newest'),
      ...when(differs('last-reply', 'newest'), 'last-reply'),
      ...when(differs('before-last-block', 'last-reply'), 'before-last-block'),
      ...when(hasOtherEnd, 'none'),
    ];
  },

  apply: (drafts, place) =>
    drafts.map((draft) => {
      if (!showsMarks(draft)) return draft;
      const target = indexOf(place, draft);
      const [bridge, [, openingEnd]] = [bridgeOf(target, draft), openingOf(draft)];
      const ttl = draft.messages.findLast(({ mark }) => mark)?.mark ?? USUAL_TTL;
      const messages = remarked(draft.messages, (block, at) => {
        if (at === target || at === bridge) return block.mark ?? ttl;
        return block.mark && at < openingEnd && isShared(block) ? block.mark : undefined;
      });
      const storesOnlyAtMarks = canStoreOnlyAtMarks(draft);
      const isSame = messages === draft.messages && storesOnlyAtMarks === draft.storesOnlyAtMarks;
      return isSame ? draft : withinMarkLimit({ ...draft, messages, storesOnlyAtMarks });
    }),

  detailsOf: (before, after, drafts) => ({
    historyMark: {
      ttl: after.messages.findLast(({ mark }) => mark)?.mark,
      replacesOne: before.messages.some(({ mark }, at) => mark && !after.messages[at]?.mark),
      wasTopLevel: before.request.outline?.breakpoints.at(-1)?.isTopLevel === true,
      isBeforeTextSentOnce: after.messages.at(-1)?.isSentOnce === true,
      needsBridge: drafts.some((draft) => bridgeOf(draft.messages.length - 1, draft) >= 0),
    },
    storesOnlyAtMarks: after.storesOnlyAtMarks,
  }),
};

/** -1 if the draft has no such place. */
function indexOf(place: Place, draft: Draft): number {
  const { messages } = draft;
  const lastOwn = messages.findLastIndex(({ isSentOnce }) => !isSentOnce);
  const limit = {
    newest: lastOwn,
    'last-reply': messages.findLastIndex(({ assistant }) => assistant),
    // A tool's result stays as it is.
    'before-last-block': messages[lastOwn]?.kind === 'tool-result' ? lastOwn : lastOwn - 1,
    none: -1,
  }[place];
  return messages.findLastIndex((block, at) => at <= limit && canMark(block, draft));
}

/** After many new blocks, only a second breakpoint reaches the predecessor's entry. -1 if none is needed. */
function bridgeOf(target: number, { messages, request }: Draft): number {
  const replyStart = lastReplyStart(messages);
  const positions = messages
    .slice(replyStart, target + 1)
    .filter((block, at) => startsPosition(block, messages[replyStart + at - 1]));
  return positions.length >= request.rules.lookback ? replyStart - 1 : -1;
}
