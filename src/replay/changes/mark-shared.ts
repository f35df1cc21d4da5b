import { USUAL_TTL } from '../../apis/terms';
import { groupBy } from '../../util/maps';
import { type Block, CHANGING, type Draft, FIXED, isSparse, openingOf, OWN, sizeOf, startBlocksOf } from '../draft';
import { minimumFor } from '../replay';
import { addedText, linesIn, runsOf, splitBefore } from '../text';
import { type Change, when } from './change';
import { canMark, isShared, markedBlocksOf, placeOf, showsMarks, withMarks } from './marks';
import { withoutTextField } from './routes';

/** A breakpoint this few tokens after the one before it is not worth its place. */
const MIN_TOKENS_APART = 128;
const FIXED_SENTENCE = linesIn('Use the tools where they help.', FIXED);

/** A place for a breakpoint: after so many lines of a block. */
interface Boundary {
  readonly block: Block;
  readonly end: number;
  /** Of all that comes before it. */
  readonly size: number;
  readonly level: number;
}

/**
 * The breakpoints before the history go to where requests part: after the `fixed` text, or also after the text of `groups`
 * of conversations. A conversation's own system prompt gets one too, which saves it when the history changes. Where
 * calls come too seldom for any to be read, there are `none`.
 */
export const markShared: Change<'fixed' | 'groups' | 'none'> = {
  action: 'mark',
  failsCheck: true,
  cures: (_, divergence) => divergence?.segment === 'messages',

  valuesFor({ drafts }) {
    const marking = drafts.filter(canGainMark);
    const isOfGroup = ({ level }: { level: number }): boolean => level > FIXED && level < OWN;
    const hasGroups = marking.some((draft) => startBlocksOf(draft).flatMap(runsOf).some(isOfGroup));
    return [
      ...when(marking.length > 0, 'fixed'),
      ...when(hasGroups, 'groups'),
      ...when(drafts.some(showsMarks) && isSparse(drafts), 'none'),
    ];
  },

  apply(drafts, value) {
    if (value === 'none')
      return drafts.map((draft) =>
        withMarks(draft, (block) => (block.mark && isOfStart(block, draft) ? undefined : block.mark)),
      );
    const hasConversations = drafts.some(({ previous }) => previous !== undefined);
    const isWanted = ({ level }: Boundary): boolean =>
      level === FIXED || (level < OWN && value === 'groups') || (level <= OWN && hasConversations);
    return drafts.map((draft) => {
      if (!canGainMark(draft)) return draft;
      const markable = withPlaceAfterTools(draft);
      return marked(markable, boundariesIn(markable).filter(isWanted));
    });
  },

  detailsOf(before, after) {
    const [old, fresh] = [before, after].map((draft) => groupBy(markedBlocksOf(draft), (one) => idOf(one, draft)));
    const onlyIn = (marks: typeof old, others: typeof old, draft: Draft): ReturnType<typeof placeOf>[] =>
      [...(marks ?? [])].flatMap(([id, [one]]) => (others?.has(id) ? [] : placeOf(one, draft)));
    const hasField = ({ system }: Draft): boolean => system.some(({ isInTextField }) => isInTextField);
    return {
      sharedMarks: { added: onlyIn(fresh, old, after), removed: onlyIn(old, fresh, before) },
      addsSystemText:
        after.system.length > 0 &&
        after.system[0]?.origin === undefined &&
        before.system[0]?.key !== after.system[0]?.key,
      leavesTextField: hasField(before) && !hasField(after),
      areMarksHidden: !showsMarks(before),
    };
  },
};

/** A trace hides its breakpoints. One that is there already shows in the usage, and the bill counts no saving for it. */
const canGainMark = ({ request, ttlWithoutPrompt }: Draft): boolean =>
  request.rules.marker !== undefined && !ttlWithoutPrompt;

/** Whether a breakpoint on this block is one of those that this change sets. */
function isOfStart(block: Block, draft: Draft): boolean {
  const at = draft.messages.indexOf(block);
  return at < 0 || (at < openingOf(draft)[1] && isShared(block));
}

/** Where the host takes no breakpoint among the tools, a fixed sentence after them can hold one. */
function withPlaceAfterTools(draft: Draft): Draft {
  const { tools, system, request } = draft;
  const areToolsWorthIt = sizeOf(tools) * request.tokensPerByte >= minimumFor(request);
  const hasPlace = request.rules.marker?.standsOn.tools || startBlocksOf(draft).flatMap(runsOf)[0]?.level === FIXED;
  return hasPlace || !areToolsWorthIt ? draft : { ...draft, system: [addedText(FIXED_SENTENCE), ...system] };
}

/** Equal for breakpoints that stand after the same text, however it is split. */
function idOf({ segment, block }: ReturnType<typeof markedBlocksOf>[number], draft: Draft): string {
  const before = draft[segment].slice(0, draft[segment].indexOf(block) + 1);
  return `${segment} ${before.reduce((count, { lines }) => count + (lines?.length ?? 1), 0)}`;
}

/** The places after which the text is shared less widely than before. */
function boundariesIn(draft: Draft): Boundary[] {
  const { tools, system, request } = draft;
  const boundaries: Boundary[] = [];
  const lastTool = request.rules.marker?.standsOn.tools ? tools.at(-1) : undefined;
  let size = sizeOf(tools);
  let last: Boundary | undefined = lastTool && { block: lastTool, end: Infinity, size, level: FIXED };
  let highest = FIXED;

  for (const { block, end, level, size: own } of startBlocksOf(draft).flatMap(runsOf)) {
    const isOwnMessage = level >= OWN && !system.includes(block);
    if (last && (level > highest || isOwnMessage)) boundaries.push(last);
    if (level === CHANGING || isOwnMessage) return boundaries;
    if (level > highest) last = undefined;
    [size, highest] = [size + own, Math.max(highest, level)];
    // A few more tokens are not worth splitting a block, if a whole one ends just before them.
    const isNearLast = last && (size - last.size) * request.tokensPerByte < MIN_TOKENS_APART;
    const isNeedlessSplit = isNearLast && end < (block.lines?.length ?? 0);
    if (canMark(block, draft) && !isNeedlessSplit) last = { block, end, size, level: highest };
  }
  return last ? [...boundaries, last] : boundaries;
}

function marked(draft: Draft, boundaries: readonly Boundary[]): Draft {
  const { request } = draft;
  const start = new Set([...draft.tools, ...startBlocksOf(draft)]);
  const isReplaced = (block: Block): boolean => start.has(block) && isOfStart(block, draft);
  const logged = markedBlocksOf(draft).map(({ block }) => block);
  const room = request.rules.maximumMarks - logged.filter((block) => !isReplaced(block)).length;

  let least = minimumFor(request);
  const chosen = boundaries
    .filter(({ size }) => {
      const isFarEnough = size * request.tokensPerByte >= least;
      if (isFarEnough) least = size * request.tokensPerByte + MIN_TOKENS_APART;
      return isFarEnough;
    })
    .slice(0, Math.max(0, room));
  // Breakpoints that reach nothing do no harm, and there is no better place for them.
  if (chosen.length === 0) return draft;

  const mark = logged[0]?.mark ?? USUAL_TTL;
  let isChanged = false;
  const withBoundaries = (block: Block): Block[] => {
    const ends = chosen.filter((boundary) => boundary.block === block).map(({ end }) => end);
    if (ends.length === 0 && !(block.mark && isReplaced(block))) return [block];
    const parts = splitBefore(block, ends);
    const isEndMarked = ends.length === parts.length;
    const kept = isReplaced(block) ? undefined : block.mark;
    isChanged ||= parts.length > 1 || isEndMarked !== (block.mark !== undefined);
    return parts.map((part, at) => ({
      ...part,
      mark: at < parts.length - 1 ? mark : isEndMarked ? (block.mark ?? mark) : kept,
    }));
  };
  const changed = {
    ...draft,
    tools: draft.tools.flatMap(withBoundaries),
    system: draft.system.flatMap(withBoundaries),
    messages: draft.messages.flatMap(withBoundaries),
  };
  if (!isChanged) return draft;
  const marksField = changed.system.some((block) => block.mark && block.isInTextField);
  return marksField && !request.rules.marker?.standsOn.textField ? withoutTextField(changed) : changed;
}
