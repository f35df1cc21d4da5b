import { LRUCache } from 'lru-cache';
import { promptTokensOf } from '../../apis/outcome';
import type { Exchange } from '../exchange';
import type { TraceSpan } from './span';
import type { SpanUsage } from './usage';

/** What one span says of a model call, without its text. */
export interface Sighting extends Omit<TraceSpan, 'attributes' | 'lacksAttributes'>, SpanUsage {
  model: string | undefined;
  responseId: string | undefined;
  /** 2 for the call's own arguments, 1 for a retelling, and 0 for no prompt. */
  promptQuality: number;
}

/** A framework, the SDK within it and a gateway may each record a span for the same call. */
export interface SightedCall {
  sightings: Sighting[];
  /** The sighting that `exchange` was made from. */
  best: Sighting;
  exchange: Exchange;
}

/** Exporters write in batches, so the spans of one call lie within this many calls, and traces, of each other. */
const REACH = { calls: 1000, traces: 10_000 };

export class RecentCalls {
  private readonly byTrace = new LRUCache<string, SightedCall[]>({ max: REACH.traces, memoMethod: () => [] });

  /** The call that an earlier span has shown too. */
  find(sighting: Sighting): SightedCall | undefined {
    const calls = this.byTrace.memo(sighting.traceId ?? '');
    return (
      calls.findLast(({ sightings }) => sightings.some((other) => isRepeat(sighting, other))) ??
      calls.findLast(({ sightings }) => isAnotherLayer(sighting, sightings))
    );
  }

  add(call: SightedCall): void {
    const calls = this.byTrace.memo(call.best.traceId ?? '');
    if (calls.push(call) > REACH.calls) calls.shift();
  }
}

const durationOf = ({ start = 0, end = start }: Sighting): number => end - start;

/** The innermost span is nearest to what was sent. The choice must not depend on the order of the log. */
export function isBetter(a: Sighting, b: Sighting): boolean {
  if (a.promptQuality !== b.promptQuality) return a.promptQuality > b.promptQuality;
  return a.promptQuality > 0 && durationOf(a) < durationOf(b);
}

/** That of the innermost span which counts the cached tokens, or else of the innermost with any counts. */
export function usageOf(sightings: readonly Sighting[]): SpanUsage {
  const innerFirst = sightings.toSorted((a, b) => durationOf(a) - durationOf(b));
  const { usage, partialUsage } =
    innerFirst.find((one) => one.usage) ?? innerFirst.find((one) => one.partialUsage) ?? {};
  return { usage, partialUsage };
}

function isNested(a: Sighting, b: Sighting): boolean {
  if (a.start === undefined || b.start === undefined) return false;
  const [aEnd, bEnd] = [a.end ?? a.start, b.end ?? b.start];
  return (a.start <= b.start && bEnd <= aEnd) || (b.start <= a.start && aEnd <= bEnd);
}

/** A mock gives every response the same id, so an id proves nothing of calls that follow each other. */
function isRepeat(a: Sighting, b: Sighting): boolean {
  if (a.id !== undefined && a.id === b.id && a.start === b.start) return true;
  return a.responseId !== undefined && a.responseId === b.responseId && (isNested(a, b) || isParentOrChild(a, b));
}

const isParentOrChild = (a: Sighting, b: Sighting): boolean =>
  (a.id !== undefined && a.id === b.parentId) || (b.id !== undefined && b.id === a.parentId);

/** Each layer has one span for a call, under a name of its own. Two of one name are calls that ran side by side. */
function isAnotherLayer(span: Sighting, others: readonly Sighting[]): boolean {
  const isLinked = (other: Sighting): boolean =>
    isParentOrChild(span, other) || (isNested(span, other) && haveOneModel(span, other) && haveOneSize(span, other));
  const rulesOut = (other: Sighting): boolean =>
    span.failed !== other.failed ||
    (span.name === other.name && !isParentOrChild(span, other)) ||
    (span.responseId !== undefined && other.responseId !== undefined && span.responseId !== other.responseId);
  return others.some(isLinked) && !others.some(rulesOut);
}

/** One may add a date, or a gateway's prefix. */
function haveOneModel({ model: a = '' }: Sighting, { model: b = '' }: Sighting): boolean {
  const stemOf = (model: string): string => model.replace(/^.*\/|-[\d-]{8,10}$/g, '');
  return stemOf(a) === stemOf(b);
}

/** A layer that does not know of the cache may count the prompt with the cached tokens, or without. */
function haveOneSize(a: Sighting, b: Sighting): boolean {
  const sizesOf = ({ usage, partialUsage }: Sighting): number[] =>
    usage ? [promptTokensOf(usage), usage.input] : [partialUsage?.prompt ?? []].flat();
  const [ofA, ofB] = [sizesOf(a), sizesOf(b)];
  if (a.usage && b.usage) return ofA[0] === ofB[0];
  return ofA.length === 0 || ofB.length === 0 || ofA.some((size) => ofB.includes(size));
}
