import { firstPassOf, promptTokensOf, type Usage } from '../../apis/outcome';
import { HOUR } from '../../log/durations';
import { costAboveRead, costOf } from '../../providers/cost';
import type { PriceList } from '../../providers/rates';
import type { Comparer } from '../divergences/comparer';
import type { Journal } from '../journal';
import type { Break, Cached, Cause, LinkedRequest, Metering, Request, Verdict } from '../model';
import { cachedLength, sharedLength } from '../prefix';
import { cachedTokensBy, CacheModel, type CacheVisit } from './cache-model';
import { explain, outOfReach } from './explain';
import { paybackOf } from './payback';
import { recoverableTokens } from './recovery';

/** Causes that name no fault. They explain a measured miss, and never predict one. */
const NO_FAULT: readonly Cause[] = ['unexplained', 'not-visible'];

/** Gives each request its usage, cost and verdict. Requests must come in order of start time. */
export class Judge {
  private readonly cache: CacheModel;
  private readonly learnt = { billingIsIgnored: false };

  constructor(
    private readonly prices: PriceList,
    private readonly comparer: Comparer,
    private readonly journal: Journal,
  ) {
    this.cache = new CacheModel(journal);
  }

  judge(request: LinkedRequest, previous: Request | undefined, tokensPerByte: number): Request {
    const { exchange, failed } = request;
    const visit = this.cache.visit(request, previous, tokensPerByte);
    let metering = this.meter(request, visit, tokensPerByte);
    const found = previous && !failed ? this.findBreak(request, metering, previous, visit) : undefined;
    if (found === 'no-ground' && !exchange.usage) metering = { ...metering, usage: undefined };
    const broke = found === 'no-ground' ? undefined : found;
    const { usage, blocksRead, rates } = metering;
    const verdict = verdictOf(request, usage, broke);

    const billingChanged = previous?.outline && previous.outline.billingKey !== request.outline?.billingKey;
    if (billingChanged && exchange.usage && exchange.usage.cacheRead > 0 && verdict === 'hit') {
      this.journal.assign(this.learnt, 'billingIsIgnored', true);
    }
    return {
      ...request,
      tokensPerByte,
      usage,
      blocksRead,
      rates,
      previous,
      readFrom: usage && visit?.writerAt(blocksRead ?? 0),
      cached: this.leaveEntries(request, metering, previous, visit),
      cost: costOf(usage, rates),
      verdict,
      break: broke,
    };
  }

  private meter({ exchange, failed }: LinkedRequest, visit: CacheVisit | undefined, tokensPerByte: number): Metering {
    const measured = exchange.usage;
    const usage = measured ? (visit?.complete(measured) ?? measured) : failed ? undefined : visit?.estimateUsage();
    return {
      tokensPerByte,
      usage,
      blocksRead: measured ? visit?.blocksReadBy(firstPassOf(measured).cacheRead) : visit?.predictedRead,
      rates:
        usage &&
        this.prices.ratesFor(exchange.model, exchange.time, promptTokensOf(firstPassOf(usage)), usage.priceFactor),
    };
  }

  /** `no-ground` if the prompts differ only where the log hides them, so that an estimate of a miss has no ground. */
  private findBreak(
    request: LinkedRequest,
    metering: Metering,
    previous: Request,
    visit: CacheVisit | undefined,
  ): Break | 'no-ground' | undefined {
    const { outline, exchange, rules } = request;
    const { usage, rates, blocksRead } = metering;
    const { cached } = previous;
    const counts = usage && firstPassOf(usage);
    const lostTokens = counts && cached && Math.min(cached.tokens - counts.cacheRead, counts.cacheWrite + counts.input);
    if (cached?.tokens === 0 || (lostTokens !== undefined && lostTokens <= rules.step)) return undefined;

    const entryEnd = previous.outline ? cachedLength(previous.outline) : 0;
    const certain = exchange.usage !== undefined && cached?.measured === true;
    // Estimates are too rough to find a break by their difference. Without both figures, the rules decide.
    const readNothing = exchange.usage?.cacheRead === 0 && cached !== undefined;
    const intact = visit && outline && previous.outline && sharedLength(previous.outline, outline) >= entryEnd;
    if (!certain && !readNothing && intact && visit.predictedRead >= entryEnd) return undefined;

    const touched = this.cache.lastTouched(previous);
    const found = this.comparer.divergences(previous, request, entryEnd);
    const idle = exchange.time === undefined || touched === undefined ? undefined : exchange.time - touched;
    const miss = { request, metering, previous, divergences: found, idle, comparer: this.comparer, ...this.learnt };
    const { cause, circumstance, divergences = found } = explain(miss);
    if (!certain && !readNothing && NO_FAULT.includes(cause)) return 'no-ground';

    const alsoOutOfReach = cause !== 'out-of-reach' && outOfReach(miss) !== undefined;
    const dollarsFor = (tokens: number | undefined): number | undefined =>
      tokens === undefined ? undefined : usage && rates && costAboveRead(tokens, usage, rates);
    const isRecoverable = lostTokens !== undefined && !NO_FAULT.includes(cause);
    const recoverable = isRecoverable
      ? recoverableTokens(miss, { cause, divergences, alsoOutOfReach }, lostTokens)
      : undefined;
    return {
      cause,
      circumstance,
      evidence: exchange.usage && cached ? 'confirmed' : 'predicted',
      estimated: !certain,
      lostTokens,
      wasted: dollarsFor(lostTokens),
      alsoOutOfReach,
      recoverableTokens: recoverable,
      saving: dollarsFor(recoverable),
      divergences,
      readEndedAt: blocksRead ? this.comparer.pathOfBlock(request, blocksRead - 1) : undefined,
      payback: divergences.length > 0 ? paybackOf(miss, cause, dollarsFor(lostTokens)) : undefined,
    };
  }

  private leaveEntries(
    { outline, rules }: LinkedRequest,
    { usage, blocksRead }: Metering,
    previous: Request | undefined,
    visit: CacheVisit | undefined,
  ): Cached | undefined {
    if (!usage) return undefined;
    const byUsage = cachedTokensBy(usage, rules);
    const tokens = byUsage ?? (outline && visit?.tokensBetween(0, cachedLength(outline)));
    if (tokens === undefined) return undefined;

    // With the breakpoints out of sight, the kind of write tells the lifetime. A pure read keeps it.
    const wroteHours =
      usage.cacheWrite > 0 ? usage.cacheWrite1h === usage.cacheWrite : previous?.cached?.lifetime === HOUR;
    const asksHour = wroteHours || outline?.entryEnds.at(-1)?.ttl === '1h';
    const lifetime = asksHour ? HOUR : rules.lifetime;
    const entry = visit?.store(blocksRead ?? 0, tokens, lifetime);
    return {
      tokens,
      measured: usage.source !== 'estimated' && byUsage !== undefined,
      key: entry?.key,
      lifetime: entry?.lifetime ?? lifetime,
    };
  }
}

function verdictOf(
  { failed, previousNumber }: LinkedRequest,
  usage: Usage | undefined,
  broke: Break | undefined,
): Verdict {
  if (failed) return 'failed';
  if (broke) return 'break';
  if (usage && usage.cacheRead + usage.cacheWrite === 0) return 'uncached';
  if (previousNumber === undefined) return 'first';
  return usage ? 'hit' : 'unknown';
}
