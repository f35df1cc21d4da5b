import type { Request } from '../../analysis/model';
import { SEGMENTS } from '../../prompt/dialect';
import { clock } from '../figures';
import { conversationIdOf, turnIdOf } from '../grouping';
import { hashOf } from '../hashes';
import { labelOf } from '../words/breaks';
import { VERDICTS } from '../words/causes';
import type { Catalogue } from './catalogue';
import type { Filter } from './state';

export function matcherFor(filter: Filter, catalogue: Catalogue): (request: Request) => boolean {
  const words = filter.text.toLowerCase().split(/\s+/).filter(Boolean);
  const finding = catalogue.finding(filter.finding);
  const found = finding && new Set(finding.requests);
  const hasWords = (request: Request): boolean => {
    const text = textOf(request, catalogue).toLowerCase();
    return words.every((word) => text.includes(word));
  };
  return (request) =>
    (!filter.breaksOnly || request.break !== undefined) &&
    (!filter.model || request.exchange.model === filter.model) &&
    (!filter.conversation || conversationIdOf(request) === filter.conversation) &&
    (!filter.cause || request.break?.cause === filter.cause) &&
    (!found || found.has(request)) &&
    (words.length === 0 || hasWords(request));
}

/** What the tree shows of a request. The prompts themselves stay on disk, and are not searched. */
function textOf(request: Request, catalogue: Catalogue): string {
  const broke = request.break;
  return [
    `#${request.number}`,
    clock(request.exchange.time),
    request.exchange.model,
    VERDICTS[request.verdict](),
    catalogue.group(conversationIdOf(request))?.title,
    catalogue.group(turnIdOf(request))?.text,
    ...SEGMENTS.map((segment) => hashOf(request, segment)),
    broke && `${broke.cause} ${labelOf(broke)}`,
    ...(broke?.divergences ?? []).flatMap(({ path, name, lead, before, after }) => [
      path,
      name,
      lead + before,
      lead + after,
    ]),
  ].join('\n');
}
