import { t } from '@vscode/l10n';
import type { Reading } from '../../reading/reading';
import { groupBy } from '../../util/maps';
import { applicationOf, diffLinesOf, type Preview, previewOf } from '../fix-preview';
import { healthSentence } from '../words/health';
import { linesOfReading, type ListLine } from '../words/list';
import { type Line, page } from './layout';
import type { Screen } from './screen';
import { listLines } from './terminal';

/** One step with its diff. Without `step`, each application's steps with one diff for all of them. */
export function terminalPreview(reading: Reading, step: number | undefined, screen: Screen): string {
  const lines = linesOfReading(reading).filter(({ item, number }) => item.step && (!step || number === step));
  if (lines.length === 0)
    return page([[healthSentence(reading), t('This log has no fix that changes a request.')]], screen);
  const sections = [...groupBy(lines, ({ item }) => applicationOf(item, reading)).values()].flatMap((own) => [
    stepLines(own, screen),
    diffSection(previewOf(own[0].item, reading, !step), screen),
  ]);
  return page(sections, screen);
}

const stepLines = (rows: ListLine[], screen: Screen): Line[] => listLines({ rows, unlisted: 0 }, screen, () => []);

function diffSection(preview: Preview | undefined, { style }: Screen): Line[] {
  if (!preview) return [t('The log lacks the prompts, so no request can be shown.')];
  const { request, followsOtherFixes } = preview;
  const heading = followsOtherFixes
    ? t('This is how request #{0} changes, once the fixes before this one are made:', request.number)
    : t('This is how request #{0} changes:', request.number);
  const colours = { '+': 'green', '-': 'red', '@': 'dim' } as const;
  const lines = diffLinesOf(preview).map((line): Line => {
    const colour = colours[line.charAt(0) as keyof typeof colours] as (typeof colours)['+'] | undefined;
    return { lead: '', text: { whole: colour ? style(colour, line) : line } };
  });
  return [style('bold', heading), ...lines];
}
