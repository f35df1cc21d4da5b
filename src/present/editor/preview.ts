import { t } from '@vscode/l10n';
import type { Request } from '../../analysis/model';
import { FileFault } from '../../log/faults';
import { textOfDocument } from '../body-document';
import { previewOf } from '../fix-preview';
import { characterAt, lineEnd, lineStart, type MarkedText, sharedStart } from '../marked-text';
import { sourceWordsOfItem } from '../source-words';
import type { Catalogue } from '../view/catalogue';
import { withoutBackticks } from '../visible-text';
import type { DocumentSpec, ShownDocument } from './document-spec';

/** One side of a step's preview. Throws FileFault('changed') if the plan no longer has that step. */
export function previewDocument(
  fix: NonNullable<DocumentSpec['fix']>,
  request: Request,
  catalogue: Catalogue,
): ShownDocument {
  const { reading } = catalogue;
  const line = catalogue.stepFor(request.line, fix.changes);
  const step = line?.item.step && { ...line.item.step, exampleLine: request.line };
  const preview = line && previewOf({ ...line.item, step }, reading);
  if (!line || !preview) throw new FileFault('changed');

  const [before, after] = markedSides(textOfDocument(preview.before), textOfDocument(preview.after));
  const { text, mark } = fix.isApplied ? after : before;
  return {
    text,
    headings: [],
    mark,
    note: { heading: t('Preview of the fix'), story: [line.summary, line.advice].map(withoutBackticks) },
    sourceWords: sourceWordsOfItem(line.item, reading),
  };
}

/**
 * Both sides, marked at their first difference. Where lines are taken out, a divider above them is marked. A mark on the
 * text below them would push their start, which names them, off the screen.
 */
function markedSides(before: string, after: string): [MarkedText, MarkedText] {
  const at = sharedStart(before, after);
  const start = lineStart(after, at);
  const isTakenOut = before.includes(`\n${after.slice(start, lineEnd(after, at))}\n`, at);
  const divider = `┄┄ ${t('the fix starts here')} ┄┄`;
  const marked = (text: string): MarkedText =>
    isTakenOut
      ? {
          text: `${text.slice(0, start)}${divider}\n${text.slice(start)}`,
          headings: [],
          mark: { start, end: start + divider.length },
        }
      : { text, headings: [], mark: characterAt(text, at) };
  return [marked(before), marked(after)];
}
