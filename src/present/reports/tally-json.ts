import type { Loss } from '../../account/loss';
import type { Tally } from '../../assessment/tally';

/** 0 if nothing was lost, and null if something was but the amount is unknown. */
const known = ({ count }: Loss, value: number | undefined): number | null => (count === 0 ? 0 : (value ?? null));

export const wastedField = (loss: Loss): number | null => known(loss, loss.wasted);

/** The fields mean what they do in a report's totals. */
export function tallyFields(tally: Tally): object {
  const { requests, cost, broken, unread, prompt, read } = tally;
  return {
    requests,
    breaks: broken.count,
    cost: requests === 0 ? 0 : (cost ?? null),
    planSaving: tally.saving ?? null,
    wasted: wastedField(broken),
    wastedUnread: wastedField(unread),
    lostTokens: known(broken, broken.lostTokens),
    shareRead: prompt > 0 ? read / prompt : null,
    estimatedRequests: tally.estimated,
    unknownRequests: tally.unknown,
    unpricedRequests: tally.unpriced,
  };
}
