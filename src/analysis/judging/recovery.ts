import { lossOn } from '../../providers/cost';
import { MINOR_TOKENS } from '../blame';
import type { Break, Cause, Divergence, MissingBreakpoint } from '../model';
import { cachedLength, headLength, sizeBetween } from '../prefix';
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
  const change =
    broke.cause === 'expired' ? first?.blocksBefore : (first?.further?.blocksBefore ?? second?.blocksBefore);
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

/** Causes whose place moves with every break, so that only a breakpoint before the messages can be planned for. */
const MOVING: readonly Cause[] = ['compaction', 'history-dropped'];

/** A breakpoint that would keep less of the loss than this is not worth a sentence. */
const LEAST_PART_KEPT = 0.1;

/** Where the read fell back much further than the divergence, for want of a breakpoint between the two. */
export function missingBreakpointOf(
  { request, metering, previous }: Miss,
  cause: Cause,
  first: Divergence | undefined,
  lostTokens = 0,
): MissingBreakpoint | undefined {
  const { outline } = previous;
  const { blocksRead, usage, rates } = metering;
  if (request.rules.storesUnasked || !outline || blocksRead === undefined || first?.cause !== cause) return undefined;
  const head = headLength(outline);
  const end = MOVING.includes(cause) ? head : first.blocksBefore;
  // With a breakpoint there already, its entry had run out or was out of reach.
  if (outline.entryEnds.some((entry) => entry.end === end)) return undefined;

  const tokensFrom = (start: number): number => Math.round(sizeBetween(outline, start, end) * previous.tokensPerByte);
  const tokens = tokensFrom(blocksRead);
  if (tokens < Math.max(MINOR_TOKENS, lostTokens * LEAST_PART_KEPT) || tokensFrom(0) < request.rules.minimumTokens)
    return undefined;
  return { place: end === head ? 'after-system' : 'before-divergence', tokens, saving: lossOn(tokens, usage, rates) };
}
