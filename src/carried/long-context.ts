import type { Request } from '../analysis/model';
import { firstPassOf } from '../apis/outcome';
import { dollars, lossOn } from '../providers/cost';
import { promptSizeOf } from './growth';

/** In tokens. It is the usual window, so what lies beyond it is carried only because a model allows more. */
export const LONG_CONTEXT = 200_000;

/** A compaction that a log shows. */
export interface Compaction {
  /** The index of the first request after it. */
  request: number;
  /** The tokens of the prompt. */
  before: number;
  after: number;
  /** Until the smaller reads have made up for the summary and the new entry. What the agent fetches again is not counted. */
  requestsToPay: number;
}

/** `start` is the tokens of the conversation's first prompt. All that is left beside those is taken for the summary. */
export function compactionAt(request: Request, index: number, start: number): Compaction | undefined {
  const { exchange, previous, usage, rates } = request;
  const isCompacted = exchange.history?.compacted || request.break?.compactionStage === 'after-compaction';
  if (!isCompacted || !previous || !usage || !rates?.cacheRead) return undefined;
  const [before, after] = [promptSizeOf(previous), promptSizeOf(request)];
  if (!before || !after || after >= before) return undefined;

  const summary = dollars(before, rates.cacheRead) + dollars(Math.max(0, after - start), rates.output);
  const newEntry = lossOn(after - firstPassOf(usage).cacheRead, usage, rates) ?? 0;
  const requestsToPay = Math.ceil((summary + newEntry) / dollars(before - after, rates.cacheRead));
  return { request: index, before, after, requestsToPay };
}

/** The one in the middle, by how soon it pays. */
export function usualCompaction(compactions: readonly Compaction[]): Compaction | undefined {
  return compactions.toSorted((a, b) => a.requestsToPay - b.requestsToPay)[compactions.length >> 1];
}
