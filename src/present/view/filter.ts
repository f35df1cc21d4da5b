import { t } from '@vscode/l10n';
import type { Request } from '../../analysis/model';
import { masked } from '../../secrets/outgoing';
import { conversationIdOf } from '../grouping';
import { withoutBackticks } from '../visible-text';
import { VERDICTS } from '../words/causes';
import { sidesOf } from '../words/excerpts';
import type { Catalogue } from './catalogue';
import { applicationIdOf } from './row-id';
import { breakRow, partsUnder, requestRow } from './rows';
import type { Filter } from './state';

type Matcher = (request: Request) => boolean;

/**
 * The text that the filter searches, for each request in order. It is built once for a reading, not at every keystroke.
 */
const searchedTexts = new WeakMap<Catalogue, string[]>();

export function matcherFor(filter: Filter, catalogue: Catalogue): Matcher {
  const chosen = catalogue.line(filter.finding);
  const found = chosen && new Set(chosen.item.lines);
  const hasText = textMatcherFor(filter.text, catalogue);
  // The view knows a model by its masked name.
  const models = new Set(catalogue.reading.models.filter((model) => [model, masked(model)].includes(filter.model)));
  const application =
    catalogue.reading.plan?.applications.findIndex((one) => applicationIdOf(one) === filter.application) ?? -1;
  return (request) =>
    (application < 0 || catalogue.applicationIndexOf(request) === application) &&
    (!filter.breaksOnly || request.break !== undefined) &&
    (!filter.model || models.has(request.exchange.model ?? '')) &&
    (!filter.conversation || conversationIdOf(request) === filter.conversation) &&
    (!filter.cause || request.break?.cause === filter.cause) &&
    (!found || found.has(request.line)) &&
    hasText(request);
}

/** Several words are matched as a phrase if any request has that phrase, such as "Turn 3". Otherwise all must occur. */
function textMatcherFor(sought: string, catalogue: Catalogue): Matcher {
  const words = sought.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return () => true;
  const texts = searchedTexts.get(catalogue) ?? catalogue.reading.requests.map((one) => textOf(one, catalogue));
  searchedTexts.set(catalogue, texts);

  // The lookahead keeps "Turn 3" from matching "Turn 30".
  const phrase = new RegExp(words.join(' ').replace(/[^\p{L}\p{N} ]/gu, escaped) + '(?!(?<=\\d)\\d)', 'u');
  const isPhrase = words.length > 1 && texts.some((text) => phrase.test(text));
  return ({ number }) => {
    const text = texts[number - 1] ?? '';
    return isPhrase ? phrase.test(text) : words.every((word) => text.includes(word));
  };
}

function escaped(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

/** What the tree shows of a request, and its model. The prompts themselves stay on disk, and are not searched. */
function textOf(request: Request, catalogue: Catalogue): string {
  const { number, time, label, text: words, hashes, cacheWrite, cacheRead, cost } = requestRow(request, catalogue);
  const breakRows = partsUnder(request, catalogue).map((part) => breakRow(request, part, catalogue));
  return [
    ...catalogue.groupsOf(request).map(({ title, text }) => `${title} ${text}`),
    `#${number} ${time} ${label} ${words}`,
    ...hashes.map(({ text }) => text),
    ...[cacheWrite, cacheRead, cost, request.exchange.model, VERDICTS[request.verdict](), request.break?.cause],
    ...(request.break?.divergences ?? []).map(({ name }) => name),
    ...breakRows.flatMap(({ text, change, loss }) => [
      withoutBackticks(text),
      ...(change ? sidesOf(change) : []),
      loss && t('{0} lost', loss),
    ]),
  ]
    .join('\n')
    .toLowerCase();
}
