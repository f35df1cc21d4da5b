import { firstPassOf, promptTokensOf, type Usage } from '../../apis/outcome';
import { costOf, lossOn } from '../../providers/cost';
import type { PriceList } from '../../providers/rates';
import type { Comparer } from '../divergences/comparer';
import { type Hindsight, neverReads } from '../hindsight';
import type { Journal } from '../journal';
import type { Break, Cause, LinkedRequest, Request, Verdict } from '../model';
import { cachedLength } from '../prefix';
import { CacheModel } from './cache-model';
import { leaveEntries } from './entries-left';
import { explain, type Miss, outOfReach } from './explain';
import { meter } from './metering';
import { occasionOf } from './occasion';
import { paybackOf } from './payback';
import { missingBreakpointOf, recoverableTokens } from './recovery';
import { type Pair, type Shortfall, shortfallOf } from './shortfall';

/** Causes that name no fault. They explain a measured miss, and never predict one. */
const NO_FAULT: readonly Cause[] = ['unexplained', 'not-visible'];

/** Gives each request its usage, cost and verdict. Requests must come in order of start time. */
export class Judge {
  private readonly cache: CacheModel;
  private readonly learnt = { billingIsIgnored: false };

  constructor(
    private readonly prices: PriceList,
    private readonly hindsight: Hindsight,
    private readonly comparer: Comparer,
    private readonly journal: Journal,
  ) {
    this.cache = new CacheModel(journal, hindsight);
  }

  judge(request: LinkedRequest, previous: Request | undefined, tokensPerByte: number): Request {
    const { exchange, failed } = request;
    const seen = this.hindsight.usageByModel.get(exchange.model);
    const visit = this.cache.visit(request, previous, tokensPerByte);
    const metering = meter(request, visit, tokensPerByte, seen, this.prices);
    const touched = previous && this.cache.lastTouched(previous);
    const idle = exchange.time === undefined || touched === undefined ? undefined : exchange.time - touched;

    const pair = previous && !failed ? { request, metering, previous, visit } : undefined;
    const shortfall = pair && shortfallOf(pair);
    const broke = shortfall && this.breakFor(pair, shortfall, idle);
    // The estimate assumed a miss, for which no cause was found: the prompts differ only where the log hides them.
    const isGroundless = shortfall !== undefined && !broke && !metering.measured;
    const usage = isGroundless && !exchange.partialUsage ? undefined : metering.usage;
    const isTooShort = usage !== undefined && promptTokensOf(usage) < request.rules.minimumTokens;
    const isPredicted = visit !== undefined && request.rules.isPredictable && !isGroundless;
    const isKnown = metering.measured !== undefined || isPredicted || isTooShort;
    const verdict = verdictOf(request, isKnown ? usage : undefined, broke, shortfall);

    const billingChanged = previous?.outline && previous.outline.billingKey !== request.outline?.billingKey;
    if (billingChanged && verdict === 'hit' && request.rules.slack === 0 && metering.measured?.cacheRead) {
      this.journal.assign(this.learnt, 'billingIsIgnored', true);
    }
    const inSameTurn = previous?.turnLine === request.turnLine ? previous : undefined;
    return {
      exchange,
      rules: request.rules,
      outline: request.outline,
      number: request.number,
      line: request.line,
      revision: request.revision,
      failed,
      previousNumber: request.previousNumber,
      conversationLine: request.conversationLine,
      turnLine: request.turnLine,
      turnStart: request.turnStart,
      measuredScale: request.measuredScale,
      tokensPerByte,
      measured: metering.measured,
      usage,
      blocksRead: metering.blocksRead,
      rates: metering.rates,
      extraPasses: metering.extraPasses,
      previous,
      idle,
      readFrom: usage && visit?.writerAt(metering.blocksRead ?? 0),
      cached: (failed && !usage) || isGroundless ? undefined : leaveEntries(request, metering, previous, visit, seen),
      turnOpeningTokens: inSameTurn ? inSameTurn.turnOpeningTokens : usage && promptTokensOf(firstPassOf(usage)),
      followsReasoning:
        inSameTurn !== undefined && (inSameTurn.followsReasoning || inSameTurn.exchange.reasoned === true),
      cost: costOf(usage, metering.rates, metering.extraPasses),
      verdict,
      break: broke,
    };
  }

  /** Undefined where the shortfall turns out to be no break. */
  private breakFor(
    { request, metering, previous }: Pair,
    shortfall: Shortfall,
    idle: number | undefined,
  ): Break | undefined {
    const { comparer, hindsight } = this;
    const { usage, rates, blocksRead, measured } = metering;
    const found = comparer.divergences(previous, request, previous.outline ? cachedLength(previous.outline) : 0);
    const isMeasured = shortfall.basis !== 'predicted';
    const miss: Miss = {
      request,
      metering,
      previous,
      divergences: found,
      idle,
      isMeasured,
      hindsight,
      comparer,
      ...this.learnt,
    };
    const { cause, circumstance, divergences = found } = explain(miss);
    if (!isMeasured && NO_FAULT.includes(cause)) return undefined;
    // Where a model never reads, one finding says so. Its misses are breaks only if something changed.
    const seen = hindsight.usageByModel.get(request.exchange.model);
    if (
      neverReads(seen) &&
      (cause === 'unexplained' || (!seen?.writes && (cause === 'not-visible' || cause === 'expired')))
    )
      return undefined;

    const alsoOutOfReach = cause !== 'out-of-reach' && outOfReach(miss) !== undefined;
    const lostTokens = shortfall.tokens;
    const wasted = lossOn(lostTokens, usage, rates);
    const canRecover = lostTokens !== undefined && !NO_FAULT.includes(cause);
    const recoverable = canRecover
      ? recoverableTokens(miss, { cause, divergences, alsoOutOfReach }, lostTokens)
      : undefined;
    return {
      cause,
      circumstance,
      evidence: measured && previous.cached ? 'confirmed' : 'predicted',
      estimated: shortfall.basis !== 'counted',
      lostTokens,
      wasted,
      alsoOutOfReach,
      hadTimeLeft: idle !== undefined && request.rules.isPredictable && idle <= (previous.cached?.lifetime ?? 0),
      recoverableTokens: recoverable,
      saving: lossOn(recoverable, usage, rates),
      divergences,
      readEndedAt:
        blocksRead && !request.rules.storesUnasked ? comparer.pathOfBlock(request, blocksRead - 1) : undefined,
      occasion: occasionOf(miss, cause, divergences),
      missingBreakpoint: missingBreakpointOf(miss, cause, divergences[0], lostTokens),
      payback: divergences.length > 0 ? paybackOf(miss, cause, wasted) : undefined,
    };
  }
}

function verdictOf(
  { failed, previousNumber }: LinkedRequest,
  usage: Usage | undefined,
  broke: Break | undefined,
  shortfall: Shortfall | undefined,
): Verdict {
  if (failed) return 'failed';
  if (broke) return 'break';
  if (usage && usage.cacheRead + usage.cacheWrite === 0) return 'uncached';
  if (previousNumber === undefined) return 'first';
  // A measured miss that is no break belongs to a model that never reads.
  if (shortfall && shortfall.basis !== 'predicted') return 'uncached';
  return usage ? 'hit' : 'unknown';
}
