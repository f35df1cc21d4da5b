import { firstPassOf } from '../../apis/outcome';
import { lossOn } from '../../providers/cost';
import { MINOR_TOKENS } from '../blame';
import type { HabitFinding, Request } from '../model';
import { findingKey } from './key';

/**
 * A fork's first request goes on from its parent's last, which is in another log. So it has no predecessor and cannot
 * be a break, even if it pays again for the whole history.
 */
export function findingsOfForks(requests: readonly Request[]): HabitFinding[] {
  const request = requests.find(({ exchange, previous, failed }) => exchange.inheritedTokens && !previous && !failed);
  if (!request?.measured) return [];
  const { exchange, measured, rates, rules } = request;
  const { cacheRead, cacheWrite, input } = firstPassOf(measured);
  const lostTokens = Math.min((exchange.inheritedTokens ?? 0) - cacheRead, cacheWrite + input);
  if (lostTokens <= Math.max(rules.slack, rules.minimumTokens, MINOR_TOKENS)) return [];

  const wasted = lossOn(lostTokens, measured, rates);
  return [
    {
      kind: 'habit',
      key: findingKey('fork-missed'),
      cause: 'fork-missed',
      requests: [request],
      example: { earlier: request, request, divergence: undefined },
      lostTokens,
      wasted,
      saving: wasted,
      estimated: true,
      isMinor: false,
    },
  ];
}
