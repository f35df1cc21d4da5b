import { DAY } from '../util/durations';

// This runs in the view too, so that the figures follow what the user types.

export const MONTH = 30 * DAY;
/** Traffic counts as more than the log's from this many times its rate. */
const MORE_TRAFFIC = 2;

/** What a log says of one request, as plain data. */
export interface PerRequest {
  /** The answered requests that the figures are the mean of. */
  requests: number;
  /** From the first of them to the last, in milliseconds. 0 if the log has no times. */
  span: number;
  cost: number;
  steps: StepPerRequest[];
}

export interface StepPerRequest {
  id: string;
  saving: number;
  /** If it, or a part of it, pays only while calls are rare: the requests a month from which they keep the cache warm. */
  needless: { from: number; isWhole: boolean } | undefined;
}

/** A month of requests like those of the log. */
export interface Projection {
  requests: number;
  isOwnRate: boolean;
  cost: number;
  costAfter: number;
  /** In the order of the plan. One that so much traffic makes needless has no `saving`. */
  steps: { id: string; saving: number | undefined; isPartlyNeedless: boolean }[];
}

/** Without `wanted`, only a log of a day or more gives one, at its own rate. */
export function projected(log: PerRequest, wanted: number | undefined): Projection | undefined {
  const ownRate = ((log.requests - 1) * MONTH) / log.span;
  const requests = wanted ?? (log.span >= DAY ? Math.ceil(Number(ownRate.toPrecision(2))) : undefined);
  if (requests === undefined) return undefined;
  const steps = log.steps.map(({ id, saving, needless }) => {
    const isNeedless = needless !== undefined && requests >= Math.max(needless.from, ownRate * MORE_TRAFFIC);
    const isLeftOut = isNeedless && needless.isWhole;
    return { id, saving: isLeftOut ? undefined : saving * requests, isPartlyNeedless: isNeedless && !isLeftOut };
  });
  const cost = log.cost * requests;
  const costAfter = steps.reduce((bill, { saving = 0 }) => bill - saving, cost);
  return { requests, isOwnRate: wanted === undefined, cost, costAfter, steps };
}

/** As people write it: `250000`, `250,000`, `250k` or `1.5M`. Undefined for any other text. */
export function requestsIn(text: string): number | undefined {
  const [, digits = '', unit = ''] = /^(\d{1,3}(?:[,_ ]\d{3})+|\d+|\d*\.\d+(?=[km]))([km]?)$/i.exec(text.trim()) ?? [];
  const requests = Math.round(Number(digits.replace(/[,_ ]/g, '')) * ({ k: 1e3, m: 1e6 }[unit.toLowerCase()] ?? 1));
  return requests >= 1 && Number.isSafeInteger(requests) ? requests : undefined;
}
