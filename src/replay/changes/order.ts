import { type Block, type Draft, FIXED, type Line, startBlocksOf } from '../draft';
import { withGap, withLines } from '../text';
import { nameOfList } from '../text-names';
import { type Change, isDifferent, when } from './change';

const fixedLinesOf = ({ lines = [] }: Block): Line[] => lines.filter(({ level }) => level === FIXED);

const sortedKeysOf = (lines: readonly Line[]): string =>
  lines
    .map(({ key }) => key)
    .sort()
    .join();

/** Lines that all requests start with, each in another order, always come in that of the first. */
export const order: Change<'one'> = {
  action: 'move',
  failsCheck: true,
  cures: () => false,
  valuesFor: (traffic) => when(isDifferent(traffic.drafts, order.apply(traffic.drafts, 'one', traffic)), 'one'),

  apply(drafts) {
    const wanted = startBlocksOf(drafts[0] as Draft).map(fixedLinesOf);
    return drafts.map((draft) => {
      const logged = startBlocksOf(draft);
      const start = logged.map((block, index) => inOrderOf(wanted[index] ?? [], block));
      if (start.every((block, index) => block === logged[index])) return draft;
      const [system, opening] = [start.slice(0, draft.system.length), start.slice(draft.system.length)];
      return { ...draft, system, messages: [...opening, ...draft.messages.slice(opening.length)] };
    });
  },

  detailsOf(before, after) {
    const [logged = [], ordered = []] = [before, after].map((draft) =>
      startBlocksOf(draft).flatMap(({ lines = [] }) => lines),
    );
    const at = logged.findIndex(({ key }, index) => key !== ordered[index]?.key);
    return { orderedBelow: logged[at] && nameOfList(logged[at], logged.slice(0, at)) };
  },
};

function inOrderOf(wanted: readonly Line[], block: Block): Block {
  const own = fixedLinesOf(block);
  const isInOrder = own.every(({ key }, at) => key === wanted[at]?.key);
  if (isInOrder || !block.lines || sortedKeysOf(own) !== sortedKeysOf(wanted)) return block;
  let next = 0;
  const lines = block.lines.map((line, at, all) => {
    if (line.level !== FIXED) return line;
    const sorted = wanted[next++] as Line;
    return all[at + 1]?.level === FIXED ? sorted : withGap(sorted, line.gap);
  });
  return withLines(block, lines);
}
