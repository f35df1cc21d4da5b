import { t } from '@vscode/l10n';
import { type Broken, type Divergence, isBroken, type Request } from '../../analysis/model';
import { SEGMENTS } from '../../apis/terms';
import { costOfRequest } from '../figures';
import { hasPreview } from '../fix-preview';
import { turnIdOf } from '../grouping';
import { hashOf } from '../hashes';
import { withoutBackticks } from '../visible-text';
import { breakClause, labelOf, lossOf } from '../words/breaks';
import { CAUSES } from '../words/causes';
import { divergenceClause, placeOf } from '../words/divergences';
import { leadOf } from '../words/list';
import { caveatOf, titleOf } from '../words/requests';
import type { Catalogue } from './catalogue';
import { matcherFor } from './filter';
import { partsOf, rowId } from './row-id';
import { NO_FILTER } from './state';

/** A longer list would hold up the extension host. Typing searches all of the log. */
const MAX_PICKS = 500;

/** An entry of a quick pick. */
export interface PickItem {
  value: string;
  label: string;
  description: string;
  detail?: string;
}

function search(catalogue: Catalogue, text: string, breaksOnly: boolean): Request[] {
  return catalogue.reading.requests.filter(matcherFor({ ...NO_FILTER, text, breaksOnly }, catalogue));
}

export function breakPick(request: Broken, part = partsOf(request)[0]): PickItem {
  const broke = request.break;
  const divergence = typeof part === 'number' ? broke.divergences[part] : undefined;
  const isFirst = part === partsOf(request)[0];
  const cause = isFirst || !divergence ? labelOf(broke) : CAUSES[divergence.cause].label();
  const cost = isFirst ? t('{0} lost', lossOf(broke)) : t('same break');
  return {
    value: rowId(request.line, part),
    label: `#${request.number}  ${cause}`,
    description: divergence ? `${placeOf(divergence)} · ${cost}` : cost,
    detail: withoutBackticks(divergence ? divergenceClause(divergence) : breakClause(broke)),
  };
}

/** In the order of the log. Where there are too many, the costliest. */
export function divergencePicks(catalogue: Catalogue, text: string): PickItem[] {
  const weight = ({ break: { wasted, lostTokens } }: Broken): number => wasted ?? (lostTokens ?? 0) / 1e9;
  return search(catalogue, text, true)
    .filter(isBroken)
    .sort((a, b) => weight(b) - weight(a))
    .slice(0, MAX_PICKS)
    .sort((a, b) => a.number - b.number)
    .flatMap((request) => partsOf(request).map((part) => breakPick(request, part)));
}

/**
 * The requests whose prompts are in the log. If `other` is given, its predecessor comes first, then the requests
 * nearest to it.
 */
export function requestPicks(catalogue: Catalogue, text: string, other?: Request): PickItem[] {
  const distance = (request: Request): number =>
    request === other?.previous ? 0 : Math.abs(request.number - (other?.number ?? 0));
  return search(catalogue, text, false)
    .filter((request) => request.outline && request !== other)
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MAX_PICKS)
    .map((request) => ({
      value: rowId(request.line),
      label: titleOf(request),
      description: [
        catalogue.timeOf(request),
        costOfRequest(request),
        request.break ? labelOf(request.break) : caveatOf(request),
        request === other?.previous ? t('predecessor') : '',
      ]
        .filter(Boolean)
        .join(' · '),
      detail: catalogue.group(turnIdOf(request))?.text,
    }));
}

export function hashPicks(request: Request): PickItem[] {
  return SEGMENTS.flatMap((segment) => {
    const hash = hashOf(request, segment);
    return hash === undefined ? [] : [{ value: hash, label: segment, description: hash }];
  });
}

/** The path of one divergence, or those of all. */
export function pathPicks(divergences: Divergence[], part: number | 'why' | undefined): PickItem[] {
  return divergences
    .filter((_, index) => typeof part !== 'number' || index === part)
    .map((divergence) => ({ value: divergence.path, label: placeOf(divergence), description: '' }));
}

/** The break after or before a row. After the last break comes the first. */
export function neighbourBreak(catalogue: Catalogue, from: string, direction: 1 | -1): string | undefined {
  const { broken } = catalogue.reading;
  const groupStart = catalogue.group(from)?.requests[0]?.number;
  // A group's row counts as just before its first request.
  const number = catalogue.requestOf(from)?.number ?? (groupStart ?? 0) - 0.5;
  const found =
    direction === 1
      ? (broken.find((request) => request.number > number) ?? broken[0])
      : (broken.findLast((request) => request.number < number) ?? broken.at(-1));
  return found && rowId(found.line);
}

/** The lines of the list. */
export function fixPicks({ lines }: Catalogue, needsPreview: boolean): PickItem[] {
  return lines
    .filter(({ item }) => (needsPreview ? hasPreview(item) : !item.isMinor))
    .slice(0, MAX_PICKS)
    .map((line) => ({
      value: line.item.id,
      label: `${line.times}  ${withoutBackticks(leadOf(line))}`,
      description: line.amount,
      detail: withoutBackticks(line.advice),
    }));
}
