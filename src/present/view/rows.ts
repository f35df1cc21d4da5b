import { t } from '@vscode/l10n';
import { isBroken, type Request, type Verdict } from '../../analysis/model';
import { totalsOf } from '../../analysis/totals';
import { SEGMENTS } from '../../apis/terms';
import { costOfAll, costOfRequest, count, loss, roughCount, UNKNOWN, withPlus } from '../figures';
import { type Group, userWordsOf } from '../grouping';
import { hasChanged, hashOf } from '../hashes';
import { breakClause, labelOf, lossOf } from '../words/breaks';
import * as counted from '../words/counts';
import { divergenceClause, itemOf, placeOf } from '../words/divergences';
import { type ShownChange, shownChange } from '../words/excerpts';
import { caveatOf } from '../words/requests';
import type { Catalogue, Repeat } from './catalogue';
import { partsOf } from './row-id';

/** Larger sums are rounded, as in 1.2M, to fit their column when the view has half of the window. */
const MAX_EXACT_SUM = 1e6;

export interface TreePosition {
  id: string;
  parent: string;
  level: number;
  /** From 1, among `siblings`. */
  position: number;
  siblings: number;
}

export interface UsageFigures {
  cacheWrite: string;
  cacheRead: string;
  cost: string;
}

export interface GroupRow extends UsageFigures {
  kind: 'conversation' | 'turn';
  title: string;
  text: string;
  open: boolean;
  breaks: number;
  breaksInWords: string;
  /** How many of its requests the figures are for, where the filter leaves some out. */
  share: string | undefined;
}

export interface RequestRow extends UsageFigures {
  kind: 'request';
  number: number;
  time: string;
  verdict: Verdict;
  label: string;
  /** The user's words, for a request with no turn above it. */
  text: string;
  hashes: { text: string; changed: boolean }[];
  messages: string;
}

export interface BreakRow {
  kind: 'break';
  /** The path of the change, or a sentence if there is no change to quote. */
  text: string;
  /** `item` is the first step of the path, which a narrow view shows instead of the whole. */
  change: (ShownChange & { item: string }) | undefined;
  /** On the first row of a break. */
  loss: string | undefined;
}

export type Row = TreePosition & (GroupRow | (RequestRow & { isMatch: boolean }) | BreakRow);

export function groupRow({ title, text, requests }: Group, matching: Request[]): Omit<GroupRow, 'kind' | 'open'> {
  const totals = totalsOf(matching);
  const sum = (tokens: number | undefined): string =>
    tokens === undefined
      ? UNKNOWN
      : withPlus((tokens < MAX_EXACT_SUM ? count : roughCount)(tokens, totals.estimated > 0), totals.unknown > 0);
  return {
    title,
    text,
    breaks: totals.breaks,
    breaksInWords: counted.breaks(totals.breaks),
    share:
      matching.length < requests.length ? t('{0} of {1}', count(matching.length), count(requests.length)) : undefined,
    cacheWrite: sum(totals.cacheWrite),
    cacheRead: sum(totals.cacheRead),
    cost: costOfAll(totals),
  };
}

export function requestRow(request: Request, catalogue: Catalogue): RequestRow {
  const { number, outline, usage, verdict } = request;
  const estimated = usage?.source === 'estimated';
  return {
    kind: 'request',
    number,
    time: catalogue.timeOf(request),
    verdict,
    label: request.break ? labelOf(request.break) : caveatOf(request),
    text: catalogue.standsAlone(request) ? userWordsOf(request) : '',
    hashes: SEGMENTS.map((segment) => ({
      text: hashOf(request, segment) ?? UNKNOWN,
      changed: hasChanged(request, segment),
    })),
    messages: count(outline?.messageCount),
    cacheWrite: count(usage?.cacheWrite, estimated),
    cacheRead: count(usage?.cacheRead, estimated),
    cost: costOfRequest(request),
  };
}

/** The rows under a request: those of its break, or one for what it could have read from another conversation. */
export function partsUnder(request: Request, catalogue: Catalogue): (number | 'why')[] {
  return isBroken(request) ? partsOf(request) : catalogue.repeatOf(request) ? [0] : [];
}

function repeatRow({ earlier, lostTokens = 0, wasted }: Repeat): BreakRow {
  const text = t('Could have read {0} tokens that #{1} had sent', roughCount(lostTokens, true), earlier.number);
  return { kind: 'break', text, change: undefined, loss: loss(wasted, lostTokens, true) };
}

export function breakRow(request: Request, part: number | 'why', catalogue: Catalogue): BreakRow {
  if (!isBroken(request)) return repeatRow(catalogue.repeatOf(request) as Repeat);
  const lost = part === partsOf(request)[0] ? lossOf(request.break) : undefined;
  const divergence = part === 'why' ? undefined : request.break.divergences[part];
  if (!divergence) return { kind: 'break', text: breakClause(request.break), change: undefined, loss: lost };
  const change = shownChange(divergence);
  return change
    ? { kind: 'break', text: placeOf(divergence), change: { ...change, item: itemOf(divergence) }, loss: lost }
    : { kind: 'break', text: divergenceClause(divergence), change, loss: lost };
}
