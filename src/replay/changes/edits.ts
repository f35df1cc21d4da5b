import { type Block, type Draft, inOrder } from '../draft';
import { type Change, when } from './change';
import { cleared, replyStartsIn, historyDiffOf, TRIMS, withHistory } from './history';

/** Earlier messages are sent again as they were. */
export const edits: Change<'held'> = {
  action: 'hold',
  failsCheck: true,
  cures: (cause, divergence) => divergence?.segment === 'messages' && !TRIMS.includes(cause),

  valuesFor: ({ drafts }) =>
    when(
      drafts.some(
        (draft) => draft.previous !== undefined && historyDiffOf(drafts[draft.previous] as Draft, draft)?.edits,
      ),
      'held',
    ),

  apply: (drafts) =>
    inOrder(drafts, (draft, previous) => {
      const logged = drafts[draft.previous ?? -1];
      const diff = logged && historyDiffOf(logged, draft);
      if (!previous || !diff || (previous === logged && !diff.edits)) return draft;
      if (!diff.trims) return withHistory(draft, previous.messages, diff);
      if (diff.trims === 'shortening') {
        const isAligned =
          previous.messages.length === logged.messages.length && logged.messages.length === diff.newStart;
        return isAligned ? withHistory(draft, shortenedLike(draft, logged, previous), diff) : draft;
      }

      // The turns that the trim leaves are sent as they were. What comes before them may be a summary.
      const own = replyStartsIn(draft.messages.slice(0, diff.newStart));
      const from = replyStartsIn(previous.messages).at(-own.length) ?? -1;
      if (own.length === 0 || previous.messages[from]?.key !== draft.messages[own[0] as number]?.key) return draft;
      return withHistory(draft, [...draft.messages.slice(0, own[0]), ...previous.messages.slice(from)], diff);
    }),
};

/** The `held` history, with what `draft` shortened of its `logged` predecessor's shortened too. */
function shortenedLike(draft: Draft, logged: Draft, held: Draft): Block[] {
  return held.messages.map((block, at) => {
    const [was, is] = [logged.messages[at] as Block, draft.messages[at] as Block];
    if (is.key === was.key || is.size >= was.size || is.assistant) return block;
    // The program's own short result may name its call by an id that the held history does not have.
    return block.key === was.key || block.kind !== 'tool-result' ? is : cleared(block);
  });
}
