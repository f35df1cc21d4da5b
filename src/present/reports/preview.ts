import { t } from '@vscode/l10n';
import type { Reading } from '../../reading/reading';
import { groupBy } from '../../util/maps';
import { diffLegend, diffLinesOf, previewHeading } from '../fix-diff';
import { applicationOf, changesBody, type Preview, previewOf, previewOfAll } from '../fix-preview';
import { healthSentence } from '../words/health';
import { linesOfReading } from '../words/list';
import { type Line, page } from './layout';
import type { Screen } from './screen';
import { listLines } from './terminal';

const COLOURS: Partial<Record<string, 'green' | 'red' | 'dim'>> = { '+': 'green', '-': 'red', '@': 'dim' };

/** One step with its diff. Without `step`, each application's steps with one diff for all of them. */
export function terminalPreview(reading: Reading, step: number | undefined, screen: Screen): string {
  const steps = linesOfReading(reading).filter(({ item, number }) => item.step && (!step || number === step));
  if (steps.length === 0)
    return page([[healthSentence(reading), t('This log has no fix that changes a request.')]], screen);

  const shown = [...groupBy(steps, ({ item }) => applicationOf(item, reading))].map(([application, rows]) => ({
    rows,
    preview: step ? previewOf(rows[0].item, reading) : application && previewOfAll(application, reading),
  }));
  const sections = shown.flatMap(({ rows, preview }) => [
    listLines({ rows, unlisted: 0 }, screen, () => []),
    preview ? changeLines(preview, screen) : [t('The log lacks the prompts, so no request can be shown.')],
  ]);
  const hasDiff = shown.some(({ preview }) => preview && changesBody(preview));
  return page([...sections, hasDiff ? [screen.style('dim', diffLegend())] : []], screen);
}

function changeLines(preview: Preview, { style }: Screen): Line[] {
  const { request, delay } = preview;
  const later = delay > 0 ? [t('Request #{0} is sent {1} s later.', request.number, Math.ceil(delay / 100) / 10)] : [];
  if (!changesBody(preview)) return [...later, t('What the requests hold stays the same.')];
  const lines = diffLinesOf(preview).map((line): Line => {
    const colour = COLOURS[line.charAt(0)];
    return { lead: '', text: { whole: colour ? style(colour, line) : line } };
  });
  return [...later, style('bold', previewHeading(preview)), ...lines];
}
