import { t } from '@vscode/l10n';
import { structuredPatch } from 'diff';
import { pushAll } from '../util/maps';
import { LINE } from '../util/text';
import type { Preview } from './fix-preview';
import { RULE } from './prompt-document';
import { printable } from './visible-text';

const CONTEXT_LINES = 3;
const SHOWN_AT_EACH_END = 8;
/** The search for a diff takes the square of this in time. */
const MAX_CHANGED_LINES = 2000;
const GOES_ON = '↩';

export function previewHeading({ request, followsOtherFixes }: Preview): string {
  return followsOtherFixes
    ? t('This is how request #{0} changes, once the fixes before this one are made:', request.number)
    : t('This is how request #{0} changes:', request.number);
}

export function diffLegend(): string {
  return t(
    '━━ starts a tool, a system block or a message, and ── a further block in it. ▼ is the marker that ends the block above. ↩ stands where a long line goes on.',
  );
}

/** The lines of a unified diff. Each of its parts is headed by the tool or message in which it starts. */
export function diffLinesOf({ before, after }: Preview): string[] {
  // In one diff of the whole, a long text that moves behind a short history would seem to stay, and the history to move.
  return before.flatMap((text, index) => diffBetween(linesIn(text), linesIn(after[index] ?? '')));
}

function diffBetween(before: readonly string[], after: readonly string[]): string[] {
  return hunksBetween(before, after).flatMap(({ start, lines }) => {
    const heading = before.slice(0, start).findLast((line) => line.startsWith(RULE));
    const isInside = heading && !/^.(?:━━ |$)/.test(lines[0] ?? '');
    return [isInside ? `@@ ${heading.slice(RULE.length)}` : '@@', ...shortenedRuns(lines)].map(printable);
  });
}

/** A long line is cut into its sentences, so that the one that changes stands out. */
function linesIn(text: string): string[] {
  return text
    .split('\n')
    .slice(0, -1)
    .flatMap((line) => {
      const parts = line.match(LINE) ?? [''];
      return parts.map((part, index) => (index < parts.length - 1 ? part + GOES_ON : part));
    });
}

/** `start` is the index of a part's first line in `before`. */
function hunksBetween(before: readonly string[], after: readonly string[]): { start: number; lines: string[] }[] {
  const [old = '', fresh = ''] = [before, after].map((lines) => lines.map((line) => `${line}\n`).join(''));
  const patch = structuredPatch('', '', old, fresh, '', '', {
    context: CONTEXT_LINES,
    maxEditLength: MAX_CHANGED_LINES,
  });
  return patch?.hunks.map(({ oldStart, lines }) => ({ start: oldStart - 1, lines })) ?? [asOneChange(before, after)];
}

/** All between the first and the last difference, as when much of a history is dropped or put back. */
function asOneChange(before: readonly string[], after: readonly string[]): { start: number; lines: string[] } {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [start, end] = [Math.max(0, head - CONTEXT_LINES), before.length - tail];
  const signed = (sign: string, lines: readonly string[]): string[] => lines.map((line) => sign + line);
  return {
    start,
    lines: [
      ...signed(' ', before.slice(start, head)),
      ...signed('-', before.slice(head, end)),
      ...signed('+', after.slice(head, after.length - tail)),
      ...signed(' ', before.slice(end, end + CONTEXT_LINES)),
    ],
  };
}

/** Of many added or removed lines in a row, the first and the last few say enough. */
function shortenedRuns(lines: readonly string[]): string[] {
  const shown: string[] = [];
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    const sign = lines[start]?.charAt(0) ?? '';
    while (lines[end]?.startsWith(sign)) end++;
    const left = end - start - 2 * SHOWN_AT_EACH_END;
    const run = lines.slice(start, end);
    pushAll(shown, left > 1 ? run.toSpliced(SHOWN_AT_EACH_END, left, `${sign} ${t('… {0} more lines …', left)}`) : run);
  }
  return shown;
}
