import { t } from '@vscode/l10n';
import { lineEnd, lineStart, type MarkedText, withInsertion } from './marked-text';

/** About four lines of a narrow pane. */
const MAX_LENGTH = 200;
const MAX_LINES = 4;
/** What stays on the mark's line, on each side of the difference, when that line is broken. */
const CONTEXT = 40;
const LINE_BREAK = '↩\n';
/** How far down the new text is searched for the line on which the two sides agree again. */
const SEARCHED_LINES = 200;

/**
 * Adds line breaks so that both marks fit on one screen. An inline diff shows all old lines of a change above all its
 * new lines, and a side-by-side diff wraps each side separately. Either way, a long line or a long change would put the
 * two marks far apart.
 */
export function fitOnScreen(before: MarkedText, after: MarkedText): [MarkedText, MarkedText] {
  const tail = sharedTail(before, after);
  const [old, fresh] = [withShortLine(before, tail), withShortLine(after, tail)];
  return isShortChange(old, fresh) ? [old, fresh] : [withDivider(old), withDivider(fresh)];
}

function restOfLine({ text, mark }: MarkedText): string {
  return text.slice(mark.end, lineEnd(text, mark.end));
}

/** How many characters the two marked lines have in common at their ends. */
function sharedTail(before: MarkedText, after: MarkedText): number {
  const [a, b] = [restOfLine(before), restOfLine(after)];
  let length = 0;
  while (length < a.length && a.at(-1 - length) === b.at(-1 - length)) length++;
  return length;
}

function withShortLine(side: MarkedText, tail: number): MarkedText {
  const { text, mark } = side;
  const breaks = [
    tail > MAX_LENGTH && breakNear(text, lineEnd(text, mark.end) - tail + CONTEXT),
    mark.start - lineStart(text, mark.start) > MAX_LENGTH && breakNear(text, mark.start - CONTEXT),
  ];
  return breaks.filter((at) => at !== false).reduce((broken, at) => withInsertion(broken, at, LINE_BREAK), side);
}

/** After the next space if one is close, and never within a surrogate pair. */
function breakNear(text: string, offset: number): number {
  const space = text.slice(offset, offset + CONTEXT / 2).indexOf(' ');
  return space >= 0 ? offset + space + 1 : offset + Number((text.codePointAt(offset - 1) ?? 0) > 0xffff);
}

/** Whether the change ends within a few lines, at a line that both texts have or at the end of the old text. */
function isShortChange(old: MarkedText, fresh: MarkedText): boolean {
  const freshLines = new Set(fresh.text.slice(fresh.mark.start).split('\n', SEARCHED_LINES).slice(1));
  const lines = old.text.slice(old.mark.start).split('\n', MAX_LINES + 1);
  // The diff editor does not end a change at a line as short as a bracket.
  const agreed = lines.findIndex((line, index) => index > 0 && line.trim().length > 4 && freshLines.has(line));
  const changed = agreed < 0 ? lines : lines.slice(0, agreed);
  return changed.length <= MAX_LINES && changed.join('').length <= MAX_LENGTH;
}

/**
 * Adds a divider after the marked line. Both sides get it, so VS Code's diff sees two changes, of which the first is
 * short.
 */
function withDivider(side: MarkedText): MarkedText {
  const { text, mark } = side;
  const divider = `┄┄ ${t('the change goes on')} ┄┄`;
  return restOfLine(side).length > MAX_LENGTH
    ? withInsertion(side, breakNear(text, mark.end + MAX_LENGTH / 2), `${LINE_BREAK}${divider}\n`)
    : withInsertion(side, lineEnd(text, mark.end), `\n${divider}`);
}
