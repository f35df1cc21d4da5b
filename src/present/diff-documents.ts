import { t } from '@vscode/l10n';
import type { Divergence } from '../analysis/model';
import type { Prompt } from '../prompt/prompt';
import { fitOnScreen } from './diff-lines';
import { characterAt, lineEnd, lineStart, type MarkedText, sharedStart, withInsertion } from './marked-text';
import { type LocatedDocument, promptDocumentAt } from './prompt-document';

type Pair<T> = [before: T, after: T];

/** Fewer characters than this could turn up again further down by chance. */
const MIN_TELLING_LENGTH = 20;

/** Both sides of a diff, each marked where it differs from the other and nowhere else. */
export function diffDocuments(
  prompts: Pair<Prompt>,
  positions: NonNullable<Divergence['positions']>,
  change: Divergence['change'],
): Pair<MarkedText> {
  const before = promptDocumentAt(prompts[0], positions.before);
  const after = promptDocumentAt(prompts[1], positions.after);
  if (before.found === 'nothing' && after.found === 'nothing') return [before, after];

  const isRemoved = after.found === 'nothing' || (change !== 'added' && goesOnLaterIn(before, after));
  const isAdded = before.found === 'nothing' || (change !== 'removed' && goesOnLaterIn(after, before));
  if (isRemoved && !isAdded) return withGap(before, after, `▼ ${t('removed')}`);
  if (isAdded && !isRemoved) return withGap(after, before, `▼ ${t('added')}`).reverse() as Pair<MarkedText>;
  return fitOnScreen(...atFirstDifference(before, after));
}

/** Whether the lines at the mark of `short` come further down in `long`, which then only has more lines in between. */
function goesOnLaterIn(long: LocatedDocument, short: LocatedDocument): boolean {
  if (long.found === 'nothing' || short.found === 'nothing') return false;
  const isBlock = long.found === 'block';
  const linesFromMark = ({ text, mark, block }: LocatedDocument): string[] =>
    text.slice(lineStart(text, mark.start), block.end).split('\n', isBlock ? 2 : 3);
  const [own, sought] = [linesFromMark(long), linesFromMark(short)];
  const isOneLineEdit = own.slice(1).join('\n') === sought.slice(1).join('\n') && own[1] !== sought[0];
  if (!isBlock && (isOneLineEdit || sought.join('').length < MIN_TELLING_LENGTH)) return false;
  return long.text.slice(long.mark.start, isBlock ? undefined : long.block.end).includes(`\n${sought.join('\n')}`);
}

/**
 * For lines that only one side has. Both sides get a line with `label` above that place. It gives the other side
 * something to mark that is not unchanged text, and it stops the diff editor from starting the change further up.
 */
function withGap(has: LocatedDocument, lacks: LocatedDocument, label: string): Pair<MarkedText> {
  const start = lineStart(has.text, has.mark.start);
  const lead = has.text.slice(has.block.start, start);
  const shared = sharedStart(lead, lacks.text.slice(lacks.block.start));
  const gap =
    lacks.found === 'nothing'
      ? lineEnd(lacks.text, lacks.block.start + shared - 1) + 1
      : lineStart(lacks.text, lacks.mark.start);
  return [
    withInsertion({ ...has, mark: (lacks.found === 'nothing' && has.key) || has.mark }, start, `${label}\n`),
    { ...withInsertion(lacks, gap, `${label}\n`), mark: { start: gap, end: gap + label.length } },
  ];
}

/** A position names a whole number or a whole block, of which the start may be the same on both sides. */
function atFirstDifference(before: LocatedDocument, after: LocatedDocument): Pair<MarkedText> {
  const [old, fresh] = [before, after].map(({ text, mark, block, found }) =>
    text.slice(mark.start, found === 'block' ? block.end : lineEnd(text, mark.start)),
  ) as Pair<string>;
  const same = sharedStart(old, fresh);
  const namesDiffer = before.found !== 'value' && same < Math.max(...[before, after].map(markLength));
  if (old === fresh || namesDiffer) return [before, after];
  const moved = (side: MarkedText): MarkedText => ({ ...side, mark: characterAt(side.text, side.mark.start + same) });
  return [moved(before), moved(after)];
}

function markLength({ mark }: MarkedText): number {
  return mark.end - mark.start;
}
