import { t } from '@vscode/l10n';
import type { Divergence } from '../analysis/model';
import type { Segment } from '../apis/terms';
import type { Prompt } from '../prompt/prompt';
import { fitOnScreen } from './diff-lines';
import { characterAt, lineEnd, lineStart, type MarkedText, sharedStart, withInsertion } from './marked-text';
import { type LocatedDocument, promptDocumentAt } from './prompt-document';

type Pair<T> = [before: T, after: T];

/** Fewer characters than this could turn up again further down by chance. */
const MIN_DISTINCTIVE_LENGTH = 20;

/** Both sides of a diff, each marked where it differs from the other and nowhere else. */
export function diffDocuments(
  prompts: Pair<Prompt>,
  order: readonly Segment[],
  positions: NonNullable<Divergence['positions']>,
  change: Divergence['change'],
): Pair<MarkedText> {
  const before = promptDocumentAt(prompts[0], order, positions.before);
  const after = promptDocumentAt(prompts[1], order, positions.after);
  if (before.found === 'nothing' && after.found === 'nothing') return [before, after];
  const isReordered = change === 'reordered' || (before.found === 'key' && after.found === 'key');
  if (isReordered) return fitOnScreen(...atFirstDifference(before, after));

  const isRemoved = after.found === 'nothing' || (change !== 'added' && hasExtraLines(before, after));
  const isAdded = before.found === 'nothing' || (change !== 'removed' && hasExtraLines(after, before));
  if (isRemoved && !isAdded) return withLabelledGap(before, after, `▼ ${t('removed')}`);
  if (isAdded && !isRemoved) return withLabelledGap(after, before, `▼ ${t('added')}`).reverse() as Pair<MarkedText>;
  return fitOnScreen(...atFirstDifference(before, after));
}

/**
 * Whether the difference is that `long` has lines which `short` lacks. That is so if the text at the mark of `short`
 * turns up further down in `long`.
 */
function hasExtraLines(long: LocatedDocument, short: LocatedDocument): boolean {
  if (long.found === 'nothing' || short.found === 'nothing') return false;
  if (long.found === 'block') {
    const headingAndFirstLine = linesFromMark(short, 2).join('\n');
    return long.text.includes(`\n${headingAndFirstLine}`, long.mark.start);
  }
  const [own, sought] = [linesFromMark(long, 3), linesFromMark(short, 3)];
  const isOneLineEdit = own.slice(1).join('\n') === sought.slice(1).join('\n') && own[1] !== sought[0];
  if (isOneLineEdit || sought.join('').length < MIN_DISTINCTIVE_LENGTH) return false;
  return long.text.slice(long.mark.start, long.block.end).includes(`\n${sought.join('\n')}`);
}

/** The marked line and those after it, within its block. */
function linesFromMark({ text, mark, block }: LocatedDocument, count: number): string[] {
  return text.slice(lineStart(text, mark.start), block.end).split('\n', count);
}

/**
 * Marks lines that only one side has, by putting a line with `label` at that place on both sides. The side without the
 * lines then has something to mark other than unchanged text. It also keeps VS Code's diff from starting the change on
 * an earlier line.
 */
function withLabelledGap(has: LocatedDocument, lacks: LocatedDocument, label: string): Pair<MarkedText> {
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

/**
 * Moves both marks to the first character that differs. A position may point at a whole number or block, whose start
 * can be the same on both sides, as in 12847 and 12848.
 */
function atFirstDifference(before: LocatedDocument, after: LocatedDocument): Pair<MarkedText> {
  const [old, fresh] = [before, after].map(({ text, mark, block, found }) =>
    text.slice(mark.start, found === 'block' ? block.end : lineEnd(text, mark.start)),
  ) as Pair<string>;
  const same = sharedStart(old, fresh);
  const namesDiffer = before.found !== 'value' && same < Math.max(markLength(before), markLength(after));
  if (old === fresh || namesDiffer) return [before, after];
  const moved = (side: MarkedText): MarkedText => ({ ...side, mark: characterAt(side.text, side.mark.start + same) });
  return [moved(before), moved(after)];
}

function markLength({ mark }: MarkedText): number {
  return mark.end - mark.start;
}
