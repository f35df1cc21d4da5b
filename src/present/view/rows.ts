import type { Broken, Request, Verdict } from '../../analysis/model';
import { totalsOf } from '../../analysis/totals';
import { SEGMENTS } from '../../prompt/dialect';
import { clock, costOfAll, costOfRequest, count, roughCount, UNKNOWN } from '../figures';
import type { Group } from '../grouping';
import { hasChanged, hashOf } from '../hashes';
import { breakClause, labelOf, lossOf } from '../words/breaks';
import * as counted from '../words/counts';
import { divergenceClause, placeOf } from '../words/divergences';
import { type ShownChange, shownChange } from '../words/excerpts';
import { standingOf } from '../words/requests';
import { idOf, partsOf, type Place, type TreeNode } from './tree';

/** More digits would not fit a column at half width. */
const MAX_EXACT_SUM = 1e6;

export interface Figures {
  cacheWrite: string;
  cacheRead: string;
  cost: string;
}

export interface GroupRow extends Figures {
  kind: 'conversation' | 'turn';
  title: string;
  text: string;
  open: boolean;
  breaks: number;
  breaksInWords: string;
}

export interface RequestRow extends Figures {
  kind: 'request';
  number: number;
  time: string;
  verdict: Verdict;
  label: string;
  hashes: { text: string; changed: boolean }[];
  messages: string;
}

export interface BreakRow {
  kind: 'break';
  /** A place, or a sentence where there is no text to show. */
  text: string;
  change: ShownChange | undefined;
  /** On the first row of a break. */
  loss: string | undefined;
}

export type Row = Place & (GroupRow | RequestRow | BreakRow);

export function rowOf({ content, parent, ...rank }: TreeNode): Row {
  const place = { id: idOf(content), parent: parent ? idOf(parent) : '', ...rank };
  if (content.kind === 'request') return { ...place, ...requestRow(content.request) };
  if (content.kind === 'break') return { ...place, ...breakRow(content.request, content.part) };
  return { ...place, kind: content.kind, open: content.open, ...groupRow(content.group) };
}

function groupRow({ title, text, requests }: Group): Omit<GroupRow, 'kind' | 'open'> {
  const totals = totalsOf(requests);
  const sum = (tokens: number | undefined): string =>
    tokens === undefined
      ? UNKNOWN
      : (tokens < MAX_EXACT_SUM ? count : roughCount)(tokens, totals.estimated > 0) + (totals.unknown > 0 ? '+' : '');
  return {
    title,
    text,
    breaks: totals.breaks,
    breaksInWords: counted.breaks(totals.breaks),
    cacheWrite: sum(totals.cacheWrite),
    cacheRead: sum(totals.cacheRead),
    cost: costOfAll(totals),
  };
}

function requestRow(request: Request): RequestRow {
  const { number, exchange, outline, usage, verdict } = request;
  const estimated = usage?.source === 'estimated';
  return {
    kind: 'request',
    number,
    time: clock(exchange.time),
    verdict,
    label: request.break ? labelOf(request.break) : standingOf(request),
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

function breakRow(request: Broken, part: number | 'why'): BreakRow {
  const loss = part === partsOf(request)[0] ? lossOf(request.break) : undefined;
  const divergence = part === 'why' ? undefined : request.break.divergences[part];
  if (!divergence) return { kind: 'break', text: breakClause(request.break), change: undefined, loss };
  const change = shownChange(divergence);
  return { kind: 'break', text: change ? placeOf(divergence) : divergenceClause(divergence), change, loss };
}
