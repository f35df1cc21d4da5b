import type { Break } from '../model';
import { cachedLength, sizeBetween } from '../prefix';
import type { Miss } from './explain';

/**
 * The lost tokens that fixing the cause alone would win back. The read would go on only to the last
 * breakpoint before the next divergence, or before an entry that is out of reach.
 */
export function recoverableTokens(
  { request, metering, previous }: Miss,
  broke: Pick<Break, 'cause' | 'divergences' | 'alsoOutOfReach'>,
  lostTokens: number,
): number {
  const [first, second] = broke.divergences;
  const { outline } = previous;
  const change = broke.cause === 'expired' ? first?.blocksBefore : (first?.blocksBeforeNext ?? second?.blocksBefore);
  const marked = request.outline?.entryEnds.length !== 0;
  const reach = outline && broke.alsoOutOfReach ? (marked ? cachedLength(outline) - 1 : 0) : undefined;
  const obstacle = marked ? (change ?? reach) : (reach ?? change);
  if (obstacle === undefined) return lostTokens;
  if (!outline || outline.cut || broke.cause === 'expired') return 0;

  const reached = previous.rules.readsAnyPrefix
    ? obstacle
    : (outline.entryEnds.findLast(({ end }) => end <= obstacle)?.end ?? 0);
  const gained = sizeBetween(outline, metering.blocksRead ?? 0, reached) * previous.tokensPerByte;
  return Math.min(lostTokens, Math.round(gained));
}
