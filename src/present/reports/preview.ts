import { t } from '@vscode/l10n';
import type { Reading } from '../../reading/reading';
import { groupBy } from '../../util/maps';
import { diffLegend, diffLinesOf, previewHeading } from '../fix-diff';
import { applicationOf, changesBody, type Preview, previewOf, previewOfAll } from '../fix-preview';
import { healthSentence } from '../words/health';
import { linesOfReading } from '../words/list';
import { notes, OWNER, type Page, type Section, type Text, type Tone, toned } from './page';
import { itemSections } from './sections';

const TONES: Partial<Record<string, Tone>> = { '+': 'good', '-': 'bad', '@': 'aside' };

const sectionOf = (texts: Text[]): Section => ({ blocks: texts.map((text) => ({ text })) });

/** One step with its diff. Without `step`, each application's steps with one diff for all of them. */
export function previewPage(reading: Reading, step: number | undefined): Page {
  const steps = linesOfReading(reading).filter(({ item, number }) => item.step && (!step || number === step));
  if (steps.length === 0)
    return { sections: [sectionOf([healthSentence(reading), t('This log has no fix that changes a request.')])] };

  const shown = [...groupBy(steps, ({ item }) => applicationOf(item, reading))].map(([application, rows]) => ({
    rows,
    preview: step ? previewOf(rows[0].item, reading) : application && previewOfAll(application, reading),
  }));
  const sections = shown.flatMap(({ rows, preview }) => [
    ...itemSections({ rows, unlisted: 0 }, OWNER),
    sectionOf(preview ? changeTexts(preview) : [t('The log lacks the prompts, so no request can be shown.')]),
  ]);
  const hasDiff = shown.some(({ preview }) => preview && changesBody(preview));
  return { sections: [...sections, { blocks: notes(hasDiff && diffLegend()) }] };
}

function changeTexts(preview: Preview): Text[] {
  const { request, delay } = preview;
  const later = delay > 0 ? [t('Request #{0} is sent {1} s later.', request.number, Math.ceil(delay / 100) / 10)] : [];
  if (!changesBody(preview)) return [...later, t('What the requests hold stays the same.')];
  const lines = diffLinesOf(preview).map((text): Text => ({ text, tone: TONES[text.charAt(0)], fit: 'whole' }));
  return [...later, toned('strong', previewHeading(preview)), ...lines];
}
