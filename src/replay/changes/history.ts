import type { Cause } from '../../analysis/causes/cause-table';
import { type Block, type Draft, lastReplyStart, sizeOf } from '../draft';
import { linesIn, withLines } from '../text';

const CLEARED = { lines: linesIn('[cleared]'), size: 100 };

/** The causes of a break that come from making the history shorter. */
export const TRIMS: readonly Cause[] = ['history-dropped', 'compaction'];

/** What a request did with the messages of its predecessor. */
export interface HistoryDiff {
  /** The number of blocks that both start with. */
  readonly shared: number;
  /** The index of its first new block. */
  readonly newStart: number;
  readonly edits: boolean;
  readonly trims: 'dropping' | 'shortening' | undefined;
}

/** Undefined if it adds no reply, as when it only puts another question: then there is no history to keep. */
export function historyDiffOf({ messages: earlier }: Draft, { messages }: Draft): HistoryDiff | undefined {
  let shared = 0;
  while (shared < earlier.length && earlier[shared]?.key === messages[shared]?.key) shared++;
  if (shared === earlier.length) return { shared, newStart: shared, edits: false, trims: undefined };

  const [earlierReply, newStart] = [lastReplyStart(earlier), lastReplyStart(messages)];
  const hasNewReply = newStart > 0 && (newStart !== earlierReply || messages[newStart]?.key !== earlier[newStart]?.key);
  if (!hasNewReply || shared > newStart) return undefined;

  const [before, after] = [earlier[shared] as Block, messages[shared]];
  const isShortened = (before.kind === 'tool-result' || before.kind === 'media') && (after?.size ?? 0) < before.size;
  if (shared >= earlierReply || (newStart >= earlier.length && !isShortened))
    return { shared, newStart, edits: true, trims: undefined };

  // A trim can come with an edit of the message that was the newest.
  const [was, is] = [earlier.at(-1), messages[newStart - 1]];
  const followsSameReply = earlier[earlierReply]?.key === messages[lastReplyStart(messages.slice(0, newStart))]?.key;
  const edits = followsSameReply && was?.kind !== 'tool-result' && was?.key !== is?.key;
  return { shared, newStart, edits, trims: isShortened ? 'shortening' : 'dropping' };
}

/** The draft with another history before its new blocks. Its breakpoints stay as near to their places as they can. */
export function withHistory(draft: Draft, history: readonly Block[], { shared, newStart }: HistoryDiff): Draft {
  const messages = history.map((block) => (block.mark ? { ...block, mark: undefined } : block));
  for (let index = 0; index < newStart; index++) {
    const { mark } = draft.messages[index] as Block;
    const place = index < shared && index < newStart / 2 ? index : history.length - (newStart - index);
    const block = mark && messages[place];
    if (block) messages[place] = { ...block, mark };
  }
  return { ...draft, messages: [...messages, ...draft.messages.slice(newStart)] };
}

/** A tool's result without its text. */
export const cleared = (block: Block): Block => ({ ...withLines(block, CLEARED.lines), size: CLEARED.size });

export const sizeBefore = ({ messages }: Draft, end: number): number => sizeOf(messages.slice(0, end));

/** The indexes at which a reply starts. */
export function replyStartsIn(messages: readonly Block[]): number[] {
  return [...messages.keys()].filter((at) => messages[at]?.assistant && !messages[at - 1]?.assistant);
}
