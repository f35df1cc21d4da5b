import { USUAL_TTL } from '../../apis/terms';
import { type Block, type Draft, type Line, sizeOf, type Transcript } from '../draft';
import { splitBefore, withLines } from '../text';
import { type Change, when } from './change';
import { canStoreOnlyAtMarks, showsMarks, withinMarkLimit } from './marks';

// Changes for a program that sends its whole history as one message. sharing/transcripts.ts has an example.

/** The entries stay until the message has grown to this many times its logged size. */
const GROWTH = 2;

const linesOf = ({ messages, transcript }: Draft): readonly Line[] => messages[transcript?.block ?? -1]?.lines ?? [];

const entriesOf = (draft: Draft): readonly Line[] =>
  linesOf(draft).slice(0, linesOf(draft).length - (draft.transcript?.closingLines ?? 0));

/** Old entries stay in the message as they were, and are dropped only rarely. */
export const keepTranscript: Change<'held'> = {
  action: 'hold',
  failsCheck: true,
  cures: () => false,
  valuesFor: ({ drafts }) =>
    when(
      drafts.some(({ transcript }) => transcript?.dropsSteps),
      'held',
    ),

  apply(drafts) {
    const changed = [...drafts];
    drafts.forEach((draft, index) => {
      const { transcript, messages } = draft;
      const earlier = changed[transcript?.earlier ?? -1];
      if (!transcript || !earlier || (!transcript.dropsSteps && earlier === drafts[transcript.earlier as number]))
        return;
      const lines = [...entriesOf(earlier), ...linesOf(draft).slice(-transcript.newLines)];
      if (sizeOf(lines) > GROWTH * sizeOf(linesOf(draft))) return;
      const block = withLines(messages[transcript.block] as Block, lines);
      changed[index] = { ...draft, messages: messages.with(transcript.block, block) };
    });
    return changed;
  },
};

/** Each entry is a block of its own, and the last one has the breakpoint. A cache that stores at breakpoints needs that. */
export const splitTranscript: Change<'marked'> = {
  action: 'mark',
  failsCheck: true,
  cures: () => false,
  valuesFor: ({ drafts }) =>
    when(
      drafts.some((draft) => draft.transcript && showsMarks(draft)),
      'marked',
    ),

  apply(drafts) {
    const cutsOf = new Map<number | undefined, number[]>();
    return drafts.map((draft, index) => {
      if (!draft.transcript || !showsMarks(draft)) return draft;
      const { block, earlier, closingLines }: Transcript = draft.transcript;
      const [lines, before] = [entriesOf(draft), drafts[earlier ?? -1]];
      const hasGrown = before !== undefined && entriesOf(before).every(({ key }, at) => key === lines[at]?.key);
      const cuts = [...new Set([...((hasGrown && cutsOf.get(earlier)) || []), lines.length])];
      cutsOf.set(index, cuts);

      const mark = draft.messages.findLast((one) => one.mark)?.mark ?? USUAL_TTL;
      const unmarked = draft.messages.map((one, at) => (at >= block ? { ...one, mark: undefined } : one));
      const parts = splitBefore(unmarked[block] as Block, cuts);
      const last = closingLines > 0 ? -2 : -1;
      const messages = unmarked.flatMap((one, at) =>
        at === block ? parts.with(last, { ...(parts.at(last) as Block), mark }) : one,
      );
      return withinMarkLimit({ ...draft, messages, storesOnlyAtMarks: canStoreOnlyAtMarks(draft) });
    });
  },

  detailsOf: (_, after) => ({ storesOnlyAtMarks: after.storesOnlyAtMarks }),
};
