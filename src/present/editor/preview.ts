import { t } from '@vscode/l10n';
import type { Request } from '../../analysis/model';
import { FileFault } from '../../log/faults';
import { textOfDocument } from '../body-document';
import { previewOf } from '../fix-preview';
import { characterAt, sharedStart } from '../marked-text';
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

  const [before, after] = [textOfDocument(preview.before), textOfDocument(preview.after)];
  const text = fix.isApplied ? after : before;
  return {
    text,
    headings: [],
    mark: characterAt(text, sharedStart(before, after)),
    note: { heading: t('Preview of the fix'), story: [line.summary, line.advice].map(withoutBackticks) },
    sourceWords: sourceWordsOfItem(line.item, reading),
  };
}
