import { t } from '@vscode/l10n';
import { isPromised } from '../../account/item';
import { type Divergence, isBroken, type Request, withFurther } from '../../analysis/model';
import { stampOf } from '../../analysis/prefix';
import { withMediaDigests } from '../../apis/media';
import { FileFault } from '../../log/faults';
import { segmentsUnder } from '../../providers/cache-rules';
import type { Log } from '../../reading/log';
import type { Reading } from '../../reading/reading';
import { jsonWithoutSecrets, withoutSecrets } from '../../secrets/secrets';
import { diffDocuments } from '../diff-documents';
import { lineStart, type MarkedText, type PromptText, type TextRange } from '../marked-text';
import { promptDocument } from '../prompt-document';
import { sourceWordsOf } from '../source-words';
import type { Catalogue } from '../view/catalogue';
import { withoutBackticks } from '../visible-text';
import { adviceFor } from '../words/advice';
import { explanationOf } from '../words/breaks';
import { CAUSES } from '../words/causes';
import * as counted from '../words/counts';
import { divergenceClause, placeOf } from '../words/divergences';
import { itemWords } from '../words/items';
import { leadOf, type ListLine } from '../words/list';
import { titleOf, verdictSentence } from '../words/requests';
import type { DocumentSpec, RequestRef, ShownDocument } from './document-spec';
import { previewDocument } from './preview';
import { divergencesBetween, isSamePlace } from './tabs';

/** Throws FileFault('changed') if the log no longer holds the requests that the spec names. */
export function documentFor(spec: DocumentSpec, log: Log, catalogue: Catalogue): ShownDocument {
  const find = ({ line, stamp }: RequestRef): Request => {
    const found = catalogue.requestAt(line);
    if (!found || stampOf(found) !== stamp) throw new FileFault('changed');
    return found;
  };
  const request = find(spec.request);
  if (spec.fix) return previewDocument(spec.fix, request, catalogue);
  if (spec.form === 'explanation') {
    const { reading } = catalogue;
    const line = spec.finding === undefined ? undefined : catalogue.lineAt(request.line, spec.finding);
    const text = line ? itemText(line, request) : explanationText(request, reading);
    return { text: withoutBackticks(text), headings: [] };
  }
  if (spec.form === 'json') {
    const body = jsonWithoutSecrets(withMediaDigests(log.promptOf(request).body));
    const text = JSON.stringify(body, null, 2).replace(/^ *"[^"\n]*":/gm, (name) => withoutSecrets(name));
    return { text: `${text}\n`, headings: [] };
  }
  if (!spec.diff) {
    const document = promptDocument(log.promptOf(request), segmentsUnder(request.rules));
    const end = spec.block === undefined ? undefined : document.headings[spec.block]?.offset;
    return withHints(request, document, end === undefined ? undefined : { start: lineStart(document.text, end), end });
  }

  const other = find(spec.diff.other);
  return diffSideFor(spec.diff, request, other, log, catalogue.reading);
}

/** The document of `request`, as one side of its diff against `other`. */
function diffSideFor(
  diff: NonNullable<DocumentSpec['diff']>,
  request: Request,
  other: Request,
  log: Log,
  reading: Reading,
): ShownDocument {
  const isBefore = diff.side === 'before';
  const [before, after] = isBefore ? [request, other] : [other, request];
  const divergence = divergencesBetween(log, before, after)[diff.divergence];
  const order = segmentsUnder(before.rules);
  if (!divergence?.positions) return withHints(request, promptDocument(log.promptOf(request), order), undefined);
  const { positions, change } = divergence;
  const side = sideOfDiff(divergence, isBefore ? 0 : 1, () =>
    diffDocuments([log.promptOf(before), log.promptOf(after)], order, positions, change),
  );
  return {
    ...withHints(request, side, side.mark),
    note: noteOn(divergence, after, reading),
    sourceWords: sourceWordsOf(divergence, reading),
  };
}

/** Both sides of a diff are made at once, but VS Code asks for them one by one. The second waits here. */
const otherSides = new WeakMap<Divergence, { index: number; side: MarkedText }>();

function sideOfDiff(divergence: Divergence, index: 0 | 1, make: () => [MarkedText, MarkedText]): MarkedText {
  const kept = otherSides.get(divergence);
  otherSides.delete(divergence);
  if (kept?.index === index) return kept.side;
  const sides = make();
  otherSides.set(divergence, { index: 1 - index, side: sides[index === 0 ? 1 : 0] });
  return sides[index];
}

function withHints(
  { outline, rules }: Request,
  { text, headings }: PromptText,
  mark: TextRange | undefined,
): ShownDocument {
  const breakpoints = rules.honoursBreakpoints ? (outline?.breakpoints ?? []) : [];
  return {
    text,
    mark,
    headings: headings.map(({ offset, path }, index) => {
      const breakpoint = breakpoints.find(({ end }) => end === index + 1);
      return { offset, hint: breakpoint ? `${path} ▼ ${t('Breakpoint')} ${breakpoint.ttl ?? ''}`.trimEnd() : path };
    }),
  };
}

function noteOn(divergence: Divergence, request: Request, reading: Reading): ShownDocument['note'] {
  const here = [placeOf(divergence), withoutBackticks(divergenceClause(divergence))];
  if (!isBroken(request) || !withFurther(request.break.divergences).includes(divergence)) {
    const item = reading.items.find(
      ({ example, story }) => example.line === request.line && isSamePlace(divergence, story.divergence),
    );
    if (!item) return { heading: t('First difference'), story: here.slice(0, 1) };
    const { summary, remarks, advice, label } = itemWords(item);
    const story = [placeOf(divergence), ...[summary, ...remarks, advice].map(withoutBackticks)];
    return { heading: label || t('What to fix'), story };
  }
  const { heading, sentences } = explanationOf(request);
  const isTheCause = divergence === request.break.divergences[0] && !request.break.circumstance;
  return isTheCause
    ? { heading, story: [placeOf(divergence), ...[...sentences, adviceFor(request, reading)].map(withoutBackticks)] }
    : {
        heading: t('{0}, after an earlier change: {1}', CAUSES[divergence.cause].label(), heading),
        story: here,
        advice: t('This would still break the cache once the first cause is fixed.'),
      };
}

function explanationText(request: Request, reading: Reading): string {
  if (!isBroken(request)) return `${titleOf(request)}\n\n${verdictSentence(request)}\n`;
  const { heading, sentences } = explanationOf(request);
  const title = t('Request {0} after {1}', request.number, request.previous.number);
  return `${[`${title}\n${heading}`, ...sentences, adviceFor(request, reading)].join('\n\n')}\n`;
}

function itemText(line: ListLine, request: Request): string {
  const { item, amount, remarks, advice } = line;
  const extent = `${counted.requests(item.count)} · ${isPromised(item) ? amount : t('{0} lost', amount)}`;
  return `${[`${titleOf(request)}\n${extent}`, leadOf(line), ...remarks, advice].join('\n\n')}\n`;
}
