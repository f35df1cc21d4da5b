import { DEEP } from '../../analysis/trim';
import { type Block, type Draft, inOrder, lastReplyStart, sizeOf, sizeOfDraft } from '../draft';
import { type Change, when } from './change';
import { cleared, replyStartsIn, type HistoryDiff, historyDiffOf, sizeBefore, TRIMS, withHistory } from './history';

/** Between two trims, the history grows to this many times what a trim leaves. */
const GROWTH = 2;

/** A prompt is not let grow past the size that was trimmed, or past this, which every current model takes. */
const SAFE_TOKENS = 100_000;
/** A smaller result is not worth clearing. */
const MIN_CLEARED_BYTES = 300;

/**
 * Trims come rarely, and are large. With `rare`, the history grows to twice what the program keeps now. Where the
 * prompt may not grow, `deep` keeps its limit, and cuts the history to half.
 */
export const trims: Change<'rare' | 'deep'> = {
  action: 'hold',
  failsCheck: true,
  cures: (cause, divergence) => divergence?.segment === 'messages' && TRIMS.includes(cause),

  valuesFor({ drafts }) {
    const shallow = drafts.filter((draft) => {
      const logged = drafts[draft.previous ?? -1];
      const diff = logged && historyDiffOf(logged, draft);
      return diff?.trims && !isDeep(logged as Draft, draft, diff);
    });
    const hasRoom = shallow.every((draft) => sizeOfDraft(draft) * draft.request.tokensPerByte < SAFE_TOKENS);
    return when(shallow.length > 0, hasRoom ? 'rare' : 'deep');
  },

  apply: (drafts, value) =>
    inOrder(drafts, (draft, previous) => {
      const logged = drafts[draft.previous ?? -1];
      const diff = logged && historyDiffOf(logged, draft);
      if (!previous || !diff) return draft;
      if (diff.trims ? isDeep(logged, draft, diff) : previous === logged) return draft;
      if (!diff.trims && diff.shared < lastReplyStart(logged.messages)) return draft;

      const history = untrimmed(previous, draft, diff);
      const held = withHistory(draft, history, diff);
      if (!diff.trims) return held;
      const limit = Math.max(value === 'rare' ? SAFE_TOKENS / draft.request.tokensPerByte : 0, sizeOfDraft(logged));
      const hasGrown = sizeOf(history) > GROWTH * sizeBefore(draft, diff.newStart);
      if (sizeOfDraft(held) <= limit && !hasGrown) return held;
      return value === 'rare' ? draft : withHistory(draft, halved(logged, draft, diff), diff);
    }),

  detailsOf(before, _, drafts) {
    const ways = drafts.map((draft) => {
      const logged = draft.conversation === before.conversation ? drafts[draft.previous ?? -1] : undefined;
      return logged && historyDiffOf(logged, draft)?.trims;
    });
    return { trims: { by: ways.find(Boolean) ?? 'dropping' } };
  },
};

/** The predecessor's messages. An edit of the one that was its newest stays, since that is no trim. */
function untrimmed(
  { messages: earlier }: Draft,
  { messages }: Draft,
  { edits, newStart }: HistoryDiff,
): readonly Block[] {
  if (!edits) return earlier;
  const history = messages.slice(0, newStart);
  return [...earlier.slice(0, lastReplyStart(earlier)), ...history.slice(lastReplyStart(history))];
}

/** The program cuts its history about as far as this change would. */
function isDeep(logged: Draft, draft: Draft, diff: HistoryDiff): boolean {
  return sizeOf(untrimmed(logged, draft, diff)) >= (1 + DEEP) * sizeBefore(draft, diff.newStart);
}

/** The history, trimmed further in the program's own way until half of it is left. The last round always stays. */
function halved(logged: Draft, { messages, examples }: Draft, { newStart, trims: way, shared }: HistoryDiff): Block[] {
  const history = messages.slice(0, newStart);
  const lastRound = lastReplyStart(history);
  let excess = sizeOf(history) - sizeOf(logged.messages) / GROWTH;

  if (way === 'shortening') {
    return history.map((block, at) => {
      if (excess <= 0 || at >= lastRound || block.kind !== 'tool-result' || block.size < MIN_CLEARED_BYTES)
        return block;
      const empty = cleared(block);
      excess -= block.size - empty.size;
      return empty;
    });
  }
  // A reply goes together with the results of its calls. What comes before the first one may be the task or a summary.
  const [from = 0, ...later] = replyStartsIn(history).filter((at) => at >= Math.max(shared, examples));
  const to = later.find((at) => sizeOf(history.slice(from, at)) >= excess) ?? later.at(-1) ?? from;
  return history.toSpliced(from, to - from);
}
