import type { Counts, Usage } from '../../apis/outcome';
import { HOUR } from '../../log/durations';
import type { Breakpoint } from '../../prompt/outline';
import type { Outline } from '../../providers/outlined-request';
import { type Hindsight, pauseKey } from '../hindsight';
import type { Journal } from '../journal';
import type { Cached, LinkedRequest, Request } from '../model';
import {
  blocksWithin,
  cachedLength,
  longestInReach,
  prefixKeys,
  sharedLength,
  sizeBetween,
  wholeLength,
} from '../prefix';

interface Entry {
  tokens: number;
  /** Whether `tokens` is a logged count. */
  measured: boolean;
  lifetime: number;
  touched: number | undefined;
  /** The number of the request that stored it, if it was that request's last entry. */
  writer: number | undefined;
}

/** One request's view of the provider's cache, before its own entries are stored. */
export class CacheVisit {
  /** The number of blocks that the rules say it reads. */
  readonly predictedRead: number;
  private readonly keyAt: (end: number) => number;

  constructor(
    private readonly entries: Map<number | undefined, Entry>,
    private readonly journal: Journal,
    private readonly request: LinkedRequest,
    private readonly outline: Outline,
    private readonly previous: Request | undefined,
    private readonly tokensPerByte: number,
    private readonly hindsight: Hindsight,
  ) {
    this.keyAt = prefixKeys(outline, request.exchange.model);
    const found = longestInReach(outline, request.rules.lookback, (end) => this.isLive(this.entryAt(end)));
    this.predictedRead = Math.max(found, this.sharedStartRead());
  }

  /** What the rules say that it read, wrote and left uncached. */
  predictCounts(): Counts & { cacheWrite1h: number } {
    const { rules } = this.request;
    const cachedEnd = cachedLength(this.outline);
    const wholeRead = this.entryAt(this.predictedRead)?.tokens ?? this.tokensBetween(0, this.predictedRead);
    const cacheRead = wholeRead - (rules.step > 0 ? wholeRead % rules.step : 0);
    const unread = wholeRead - cacheRead + this.tokensBetween(this.predictedRead, cachedEnd);
    const isWritten = rules.reportsWrites && cacheRead + unread >= rules.minimumTokens;
    return {
      input: (isWritten ? 0 : unread) + this.tokensBetween(cachedEnd, wholeLength(this.outline)),
      cacheWrite: isWritten ? unread : 0,
      cacheWrite1h: isWritten ? this.tokensBetween(this.predictedRead, this.oneHourEnd()) : 0,
      cacheRead,
    };
  }

  /** Logged usage, with what the breakpoints tell of a write that it leaves out or does not split. */
  complete(logged: Usage): Usage {
    const { rules } = this.request;
    const cachedEnd = cachedLength(this.outline);
    const isInInput = logged.unloggedWrite === 'in-input';
    const unread = isInInput
      ? logged.input - this.tokensBetween(cachedEnd, wholeLength(this.outline))
      : this.tokensBetween(0, cachedEnd) - logged.cacheRead;
    // A cache that stores unasked may not bill for it, as with Codex's backend.
    const hidesWrite =
      logged.unloggedWrite &&
      !rules.storesUnasked &&
      rules.reportsWrites &&
      unread > 0 &&
      logged.cacheRead + unread >= rules.minimumTokens;
    const usage: Usage = hidesWrite
      ? { ...logged, input: logged.input - (isInInput ? unread : 0), cacheWrite: unread, source: 'estimated' }
      : logged;
    const oneHour = usage.cacheWrite1h ?? this.oneHourPartOf(usage);
    return oneHour && usage.cacheWrite1h === undefined ? { ...usage, cacheWrite1h: oneHour } : usage;
  }

  /** Whether the size of the entry that ends here comes from logged usage. */
  isMeasuredAt(end: number): boolean {
    return end === 0 || this.entryAt(end)?.measured === true;
  }

  /** The breakpoint, of this request or an earlier one, on which a read of this many tokens most likely ended. */
  blocksReadBy(tokens: number): number {
    if (tokens === 0) return 0;
    if (this.entryAt(this.predictedRead)?.tokens === tokens) return this.predictedRead;
    if (this.request.rules.storesUnasked) return blocksWithin(this.outline, tokens / this.tokensPerByte);
    const marked = new Set(this.outline.entryEnds.map((breakpoint) => breakpoint.end));
    let best = { end: 0, miss: Infinity };
    longestInReach(this.outline, this.request.rules.lookback, (end) => {
      const entry = this.entryAt(end);
      // Estimates err by a factor, and the place that the rules predict is the likelier one.
      const factor = Math.abs(Math.log((entry?.tokens ?? this.tokensBetween(0, end)) / tokens));
      const miss = end === this.predictedRead ? factor / 2 : factor;
      if ((entry || marked.has(end)) && miss < best.miss) best = { end, miss };
      return false;
    });
    return best.end;
  }

  /** The number of the request whose last entry ends here. */
  writerAt(end: number): number | undefined {
    return this.entryAt(end)?.writer;
  }

  /** Refreshes the entry that was read, and writes one at each breakpoint. Returns the last one's key and lifetime. */
  store(
    blocksRead: number,
    { tokens: cachedTokens, measured, lifetime }: Omit<Cached, 'key'>,
  ): { key: number | undefined; lifetime: number } {
    const { request, outline } = this;
    const touched = request.exchange.time;
    const read = this.entryAt(blocksRead);
    if (read) this.journal.assign(read, 'touched', touched);
    let last = { key: undefined as number | undefined, lifetime };
    for (const breakpoint of cachedTokens > 0 ? outline.entryEnds : []) {
      const known = this.entryAt(breakpoint.end);
      const isLast = breakpoint.end === cachedLength(outline);
      const tokens = isLast
        ? cachedTokens
        : Math.min(cachedTokens, known?.tokens ?? this.tokensBetween(0, breakpoint.end));
      if (!isLast && tokens < request.rules.minimumTokens) continue;
      // A five-minute read does not shorten a one-hour entry.
      const kept = known && (known === read || this.isLive(known)) ? known.lifetime : 0;
      last = { key: this.keyAt(breakpoint.end), lifetime: Math.max(kept, this.lifetimeOf(breakpoint)) };
      this.journal.put(this.entries, last.key, {
        tokens,
        measured: isLast ? measured : known?.measured === true,
        lifetime: last.lifetime,
        touched,
        writer: isLast ? request.number : undefined,
      });
    }
    return last;
  }

  tokensBetween(from: number, to: number): number {
    return Math.round(sizeBetween(this.outline, from, to) * this.tokensPerByte);
  }

  /** The part of a logged write that the breakpoints send to one-hour entries. */
  private oneHourPartOf({ cacheWrite, cacheRead }: Counts): number {
    const oneHourEnd = this.oneHourEnd();
    if (oneHourEnd === 0) return 0;
    if (oneHourEnd === cachedLength(this.outline)) return cacheWrite;
    const marked = this.entryAt(oneHourEnd)?.tokens ?? this.tokensBetween(0, oneHourEnd);
    return oneHourEnd <= this.blocksReadBy(cacheRead) ? 0 : Math.min(cacheWrite, Math.max(0, marked - cacheRead));
  }

  private oneHourEnd(): number {
    return this.outline.entryEnds.findLast((breakpoint) => breakpoint.ttl === '1h')?.end ?? 0;
  }

  private lifetimeOf({ ttl }: Breakpoint): number {
    return ttl === '1h' && this.request.rules.honoursBreakpoints ? HOUR : this.request.rules.lifetime;
  }

  /** Some caches give back any shared start, whether or not a request ended there. */
  private sharedStartRead(): number {
    const { previous } = this;
    const { exchange } = this.request;
    if (!this.request.rules.readsAnyPrefix || !previous?.outline || previous.exchange.model !== exchange.model)
      return 0;
    const shared = sharedLength(previous.outline, this.outline);
    const usable = this.isLive(this.entries.get(previous.cached?.key));
    return usable && this.tokensBetween(0, shared) >= this.request.rules.minimumTokens ? shared : 0;
  }

  private entryAt(end: number): Entry | undefined {
    return end > 0 ? this.entries.get(this.keyAt(end)) : undefined;
  }

  private isLive(entry: Entry | undefined): boolean {
    const { time } = this.request.exchange;
    if (!entry || time === undefined || entry.touched === undefined) return entry !== undefined;
    const idle = time - entry.touched;
    if (idle <= Math.max(this.request.rules.longestLifetime, entry.lifetime)) return true;
    return idle <= (this.hindsight.survivedPauses.get(pauseKey(this.request, entry.lifetime)) ?? 0);
  }
}

/** The provider's cache, as far as this log shows it. */
export class CacheModel {
  private readonly entries = new Map<number | undefined, Entry>();

  constructor(
    private readonly journal: Journal,
    private readonly hindsight: Hindsight,
  ) {}

  visit(request: LinkedRequest, previous: Request | undefined, tokensPerByte: number): CacheVisit | undefined {
    const { outline } = request;
    return outline && !outline.cut
      ? new CacheVisit(this.entries, this.journal, request, outline, previous, tokensPerByte, this.hindsight)
      : undefined;
  }

  /** When the entry that a request left was last written or read. */
  lastTouched({ cached, exchange }: Request): number | undefined {
    return this.entries.get(cached?.key)?.touched ?? exchange.time;
  }
}
