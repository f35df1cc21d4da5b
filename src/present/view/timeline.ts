import type { Request } from '../../analysis/model';
import { costliestBreakIn } from '../../analysis/ranking';
import type { Counts } from '../../apis/outcome';
import { MINUTE } from '../../util/durations';
import { duration } from '../figures';
import type { Catalogue } from './catalogue';
import { matcherFor } from './filter';
import { rowId } from './row-id';
import type { Filter } from './state';

/** A longer pause gets a dashed line. No provider's entries expire sooner. */
const IDLE_GAP = 5 * MINUTE;
/** With more dashed lines than one in this many places, only the longest pauses get one. */
const PLACES_PER_LINE = 8;

export interface Bar {
  row: string;
  /** Undefined where usage is unknown. */
  tokens: Counts | undefined;
  isBreak: boolean;
  matches: boolean;
  idleBefore: string | undefined;
  hasDashedLine: boolean;
}

export interface Timeline {
  bars: Bar[];
  requestsPerBar: number;
  /** A dashed line stands for a pause longer than this. */
  dashedAbove: string;
}

/**
 * If there are more requests than bars, each bar shows the costliest break among its requests, or else the costliest
 * one.
 */
export function timelineOf(catalogue: Catalogue, filter: Filter, maxBars: number): Timeline {
  const { requests } = catalogue.reading;
  const matches = matcherFor(filter, catalogue);
  const requestsPerBar = Math.max(1, Math.ceil(requests.length / Math.max(1, maxBars)));
  const gapBefore = ({ number, exchange }: Request): number =>
    (exchange.time ?? -Infinity) - (requests[number - 2]?.exchange.time ?? Infinity);

  const slices = Array.from({ length: Math.ceil(requests.length / requestsPerBar) }, (_, index) => {
    const members = requests.slice(index * requestsPerBar, (index + 1) * requestsPerBar);
    return { members, gap: members.reduce((longest, request) => Math.max(longest, gapBefore(request)), 0) };
  });
  const longestFirst = slices.map(({ gap }) => gap).sort((a, b) => b - a);
  const dashedAbove = Math.max(IDLE_GAP, longestFirst[Math.ceil(maxBars / PLACES_PER_LINE)] ?? 0);

  const bars = slices.map(({ members, gap }): Bar => {
    const matching = members.filter(matches);
    const { line, usage, break: broke } = representativeOf(matching.length > 0 ? matching : members);
    return {
      row: rowId(line),
      tokens: usage && { input: usage.input, cacheWrite: usage.cacheWrite, cacheRead: usage.cacheRead },
      isBreak: broke !== undefined,
      matches: matching.length > 0,
      idleBefore: gap > IDLE_GAP ? duration(gap) : undefined,
      hasDashedLine: gap > dashedAbove,
    };
  });
  return { bars, requestsPerBar, dashedAbove: duration(dashedAbove) };
}

function representativeOf(requests: Request[]): Request {
  return (
    costliestBreakIn(requests) ??
    requests.reduce((best, request) => ((request.cost ?? 0) > (best.cost ?? 0) ? request : best))
  );
}
