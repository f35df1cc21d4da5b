import { type Counts, promptTokensOf, type Usage } from '../formats/exchange';
import { costAboveRead, costOf } from '../pricing/cost';
import type { PriceList } from '../pricing/rates';
import { HOUR, MINUTE } from '../prompt/cache-rules';
import { CacheModel, cachedTokensBy, type CacheVisit } from './cache-model';
import { explain, outOfReach } from './causes/circumstances';
import type { Comparer } from './compare/comparer';
import type { Journal } from './journal';
import type { Break, Cause, Request, Verdict } from './model';
import { cachedLength, sharedLength } from './prefix';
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

  judge(request: Request): void {
    const { exchange, previous } = request;
    const visit = this.cache.visit(request);
    const measured = exchange.usage;
    request.usage = measured
      ? (visit?.complete(measured) ?? measured)
      : request.failed
        ? undefined
        : visit?.estimateUsage();
    request.blocksRead = measured ? visit?.blocksReadBy(firstPassOf(measured).cacheRead) : visit?.predictedRead;
    if (request.usage) {
      const tokens = promptTokensOf(firstPassOf(request.usage));
      request.rates = this.prices.ratesFor(exchange.model, exchange.time, tokens, request.usage.priceFactor);
    }
    if (previous && !request.failed) {
      this.journal.assign(previous, 'reused', true);
      this.findBreak(request, previous, visit);
    }
    request.cost = costOf(request.usage, request.rates);
    request.verdict = verdictOf(request);
    this.leaveEntries(request, visit);

    const billingChanged = previous?.outline && previous.outline.billingKey !== request.outline?.billingKey;
    if (billingChanged && measured && measured.cacheRead > 0 && request.verdict === 'hit') {
      this.journal.assign(this.learnt, 'billingIsIgnored', true);
    }
  }

  private findBreak(request: Request, previous: Request, visit: CacheVisit | undefined): void {
    const { usage, outline, exchange } = request;
    const { cached } = previous;
    const counts = usage && firstPassOf(usage);
    const lostTokens = counts && cached && Math.min(cached.tokens - counts.cacheRead, counts.cacheWrite + counts.input);
    if (cached?.tokens === 0 || (lostTokens !== undefined && lostTokens <= (outline?.rules.step ?? 0))) return;

    const entryEnd = previous.outline ? cachedLength(previous.outline) : 0;
    const certain = exchange.usage !== undefined && cached?.measured === true;
    // Estimates are too rough to find a break by their difference. Without both figures, the rules decide.
    const readNothing = exchange.usage?.cacheRead === 0 && cached !== undefined;
    const intact = visit && outline && previous.outline && sharedLength(previous.outline, outline) >= entryEnd;
    if (!certain && !readNothing && intact && visit.predictedRead >= entryEnd) return;

    const touched = this.cache.lastTouched(previous);
    const found = this.comparer.divergences(previous, request, entryEnd);
    const idle = exchange.time === undefined || touched === undefined ? undefined : exchange.time - touched;
    const miss = { request, previous, divergences: found, idle, comparer: this.comparer, ...this.learnt };
    const { cause, circumstance, divergences = found } = explain(miss);
    if (!certain && !readNothing && NO_FAULT.includes(cause)) {
      // The prompts differ only where the log hides them, so the estimate of a miss has no ground.
      if (!exchange.usage) request.usage = undefined;
      return;
    }

    const broke: Break = {
      cause,
      circumstance,
      evidence: exchange.usage && cached ? 'confirmed' : 'predicted',
      estimated: !certain,
      lostTokens,
      wasted: undefined,
      alsoOutOfReach: cause !== 'out-of-reach' && outOfReach(miss) !== undefined,
      recoverableTokens: undefined,
      saving: undefined,
      divergences,
      readEndedAt: request.blocksRead ? this.comparer.pathOfBlock(request, request.blocksRead - 1) : undefined,
    };
    if (usage && lostTokens !== undefined) {
      broke.recoverableTokens = NO_FAULT.includes(cause)
        ? undefined
        : recoverableTokens(request, previous, broke, lostTokens);
      broke.wasted = request.rates && costAboveRead(lostTokens, usage, request.rates);
      if (broke.recoverableTokens !== undefined) {
        broke.saving = request.rates && costAboveRead(broke.recoverableTokens, usage, request.rates);
      }
    }
    request.break = broke;
  }

  private leaveEntries(request: Request, visit: CacheVisit | undefined): void {
    const { usage, outline, previous } = request;
    if (!usage) return;
    const byUsage = cachedTokensBy(usage, outline);
    const tokens = byUsage ?? (outline && visit?.tokensBetween(0, cachedLength(outline)));
    if (tokens === undefined) return;

    // With the markers out of sight, the kind of write tells the lifetime. A pure read keeps it.
    const wroteHours =
      usage.cacheWrite > 0 ? usage.cacheWrite1h === usage.cacheWrite : previous?.cached?.lifetime === HOUR;
    const asksHour = wroteHours || outline?.breakpoints.at(-1)?.ttl === '1h';
    const lifetime = asksHour ? HOUR : (outline?.rules.lifetime ?? 5 * MINUTE);
    const entry = visit?.store(request.blocksRead ?? 0, tokens, lifetime);
    request.cached = {
      tokens,
      measured: usage.source !== 'estimated' && byUsage !== undefined,
      key: entry?.key,
      lifetime: entry?.lifetime ?? lifetime,
    };
  }
}

/** A later pass of a server-tool loop reads what the first one wrote, which would hide a miss. */
function firstPassOf(usage: Usage): Counts {
  return typeof usage.passes === 'object' ? usage.passes.first : usage;
}

function verdictOf({ failed, break: broke, usage, previous }: Request): Verdict {
  if (failed) return 'failed';
  if (broke) return 'break';
  if (usage && usage.cacheRead + usage.cacheWrite === 0) return 'uncached';
  if (!previous) return 'first';
  return usage ? 'hit' : 'unknown';
}
