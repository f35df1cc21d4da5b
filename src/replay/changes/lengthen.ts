import { type Block, type Draft, FIXED, startBlocksOf, sizeOf } from '../draft';
import { minimumFor } from '../replay';
import { addedText, joined, linesIn, type Run, runsOf, withLines } from '../text';
import { nameOf } from '../text-names';
import { type Change, when } from './change';

/** A start is just under the minimum from this share of it on. From so many tokens on, it always counts as that. */
const NEARLY = { share: 0.75, tokens: 1024 };
/** Tokens are estimated, so the start is made to pass the minimum by this factor. */
const MARGIN = 1.1;
const MIN_CONVERSATIONS = 3;
const PLACEHOLDER = 'Put more of your own fixed text here, such as examples or rules. ';

/** A fixed start that is just under the model's minimum is made to reach it. The user writes the text. */
export const lengthen: Change<'to-minimum'> = {
  action: 'lengthen',
  failsCheck: true,
  cures: () => false,

  valuesFor({ drafts }) {
    // A move may still bring fixed text to the front.
    const isShort = (draft: Draft): boolean =>
      lackOf(draft, fixedStartOf(draft)) > 0 || lackOf(draft, runsAtStartOf(draft).filter(isFixed)) > 0;
    const short = new Set(drafts.filter(isShort).map(({ conversation }) => conversation));
    return when(short.size >= MIN_CONVERSATIONS, 'to-minimum');
  },

  apply(drafts) {
    const lacks = drafts.map((draft) => lackOf(draft, fixedStartOf(draft))).sort((a, b) => a - b);
    const bytes = lacks[lacks.length >> 1] ?? 0;
    if (bytes === 0) return drafts;
    const added = linesIn(PLACEHOLDER.repeat(Math.ceil(bytes / PLACEHOLDER.length)).trim(), FIXED);

    return drafts.map((draft) => {
      const last = fixedStartOf(draft).findLast(({ lines }) => lines);
      if (!last?.block.lines) return { ...draft, system: [addedText(added), ...draft.system] };
      const { block, end } = last;
      const runs = [last.block.lines.slice(0, end), added, last.block.lines.slice(end)].filter(
        ({ length }) => length > 0,
      );
      const lengthened = (blocks: readonly Block[]): Block[] =>
        blocks.map((one) => (one === block ? withLines(block, joined(runs)) : one));
      return { ...draft, system: lengthened(draft.system), messages: lengthened(draft.messages) };
    });
  },

  detailsOf(before, after) {
    const [start, { rules, tokensPerByte }] = [fixedStartOf(before), before.request];
    const tokensOf = (draft: Draft): number =>
      Math.round((sizeOf(draft.tools) + sizeOf(fixedStartOf(draft))) * tokensPerByte);
    const lines = start.findLast((piece) => piece.lines)?.lines;
    const [tokens, minimum] = [tokensOf(before), rules.minimumTokens];
    return {
      lengthened: { tokens, minimum, added: tokensOf(after) - tokens, after: lines && nameOf(lines) },
    };
  },
};

const isFixed = ({ level }: Run): boolean => level === FIXED;

const runsAtStartOf = (draft: Draft): Run[] => startBlocksOf(draft).flatMap(runsOf);

function fixedStartOf(draft: Draft): Run[] {
  const runs = runsAtStartOf(draft);
  const end = runs.findIndex((piece) => !isFixed(piece));
  return end < 0 ? runs : runs.slice(0, end);
}

/** In bytes. 0 if these runs and the tools reach the minimum, or are far from it. */
function lackOf({ tools, request }: Draft, runs: readonly Run[]): number {
  const { tokensPerByte, usage } = request;
  const [tokens, minimum] = [(sizeOf(tools) + sizeOf(runs)) * tokensPerByte, minimumFor(request)];
  const isNearly = tokens < minimum && tokens >= Math.min(NEARLY.tokens, NEARLY.share * minimum);
  // A read this small shows that the estimate is too low.
  const hasReadIt = usage !== undefined && usage.cacheRead > 0 && usage.cacheRead < minimum * MARGIN;
  return isNearly && !hasReadIt ? (minimum * MARGIN - tokens) / tokensPerByte : 0;
}
