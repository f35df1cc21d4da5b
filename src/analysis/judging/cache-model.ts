import type { Counts, Usage } from '../../apis/outcome';
import type { Outline } from '../../providers/outlined-request';
import { countsUnder, type Entry, longestInReach, type Prefixes, PromptCache } from '../cache';
import type { CachedPrefix, LinkedRequest, Request } from '../model';
import { blocksWithin, cachedLength, prefixesOf, sharedLength, sizeBetween, wholeLength } from '../prefix';
import type { UndoLog } from '../undo-log';
import type { WholeLogFacts } from '../whole-log-facts';

/** What the log tells of an entry. */
interface Logged {
  tokens: number;
  /** Whether `tokens` is a logged count. */
  measured: boolean;
  /** The number of the request that stored it, if it was that request's last entry. */
  writer: number | undefined;
}

/** One request's use of the cache: first what it can read there, and then what it stores. */
export class CacheAccess {
  /** The number of blocks that the rules say it reads. */
  readonly predictedRead: number;
  private readonly prefixes: Prefixes;

  constructor(
    private readonly cache: PromptCache<Logged>,
    private readonly request: LinkedRequest,
    private readonly outline: Outline,
    private readonly previous: Request | undefined,
    private readonly tokensPerByte: number,
  ) {
    this.prefixes = prefixesOf(outline, request.exchange.model);
    const { end: found } = cache.longestIn(this.prefixes, request.rules, (entry) => this.isLive(entry));
    this.predictedRead = Math.max(found, this.sharedStartRead());
  }

  /** What the rules say that it read, wrote and left uncached. */
  predictCounts(): Counts & { cacheWrite1h: number } {
    const cachedEnd = cachedLength(this.outline);
    const found = this.entryAt(this.predictedRead)?.note.tokens ?? this.tokensBetween(0, this.predictedRead);
    const cached = found + this.tokensBetween(this.predictedRead, cachedEnd);
    const counts = countsUnder(
      this.request.rules,
      found,
      cached,
      cached + this.tokensBetween(cachedEnd, wholeLength(this.outline)),
    );
    return {
      ...counts,
      cacheWrite1h: counts.cacheWrite > 0 ? this.tokensBetween(this.predictedRead, this.oneHourEnd()) : 0,
    };
  }

  /** Adds what logged usage may lack and the breakpoints tell: the size of the write, and its one-hour part. */
  complete(logged: Usage): Usage {
    const { rules } = this.request;
    const cachedEnd = cachedLength(this.outline);
    const isInInput = logged.unloggedWrite === 'in-input';
    const unread = isInInput
      ? logged.input - this.tokensBetween(cachedEnd, wholeLength(this.outline))
      : this.tokensBetween(0, cachedEnd) - logged.cacheRead;
    // No write is assumed for a cache that stores unasked, since some of those, such as Codex's, do not bill for it.
    const hasUnloggedWrite =
      logged.unloggedWrite &&
      !rules.storesUnasked &&
      rules.reportsWrites &&
      unread > 0 &&
      logged.cacheRead + unread >= rules.minimumTokens;
    const usage: Usage = hasUnloggedWrite
      ? { ...logged, input: logged.input - (isInInput ? unread : 0), cacheWrite: unread, source: 'estimated' }
      : logged;
    const oneHour = usage.cacheWrite1h ?? this.oneHourPartOf(usage);
    return oneHour && usage.cacheWrite1h === undefined ? { ...usage, cacheWrite1h: oneHour } : usage;
  }

  /** Whether the size of the entry that ends here comes from logged usage. */
  isMeasuredAt(end: number): boolean {
    return end === 0 || this.entryAt(end)?.note.measured === true;
  }

  /** The breakpoint, of this request or an earlier one, on which a read of this many tokens most likely ended. */
  blocksReadBy(tokens: number): number {
    if (tokens === 0) return 0;
    if (this.entryAt(this.predictedRead)?.note.tokens === tokens) return this.predictedRead;
    if (this.request.rules.storesUnasked) return blocksWithin(this.outline, tokens / this.tokensPerByte);
    const marked = new Set(this.outline.entryEnds.map((breakpoint) => breakpoint.end));
    let best = { end: 0, error: Infinity };
    // Accepting no prefix makes this go through all that are in reach.
    longestInReach(this.prefixes, this.request.rules.lookback, (end) => {
      const entry = this.entryAt(end);
      // Estimates are wrong by a factor, so sizes are compared by their ratio. The predicted end is given an advantage.
      const distance = Math.abs(Math.log((entry?.note.tokens ?? this.tokensBetween(0, end)) / tokens));
      const error = end === this.predictedRead ? distance / 2 : distance;
      if ((entry || marked.has(end)) && error < best.error) best = { end, error };
      return false;
    });
    return best.end;
  }

  /** The number of the request whose last entry ends here. */
  writerAt(end: number): number | undefined {
    return this.entryAt(end)?.note.writer;
  }

  /** Refreshes the entry that was read, and writes one at each breakpoint. Returns the last one's key and lifetime. */
  store(
    blocksRead: number,
    { tokens: cachedTokens, measured, lifetime }: Omit<CachedPrefix, 'key'>,
  ): { key: number | undefined; lifetime: number } {
    const { request, outline } = this;
    const lastUsed = request.exchange.time;
    const read = this.entryAt(blocksRead);
    if (read) this.cache.renew(read, lastUsed);
    let last = { key: undefined as number | undefined, lifetime };
    for (const breakpoint of cachedTokens > 0 ? outline.entryEnds : []) {
      const known = this.entryAt(breakpoint.end);
      const isLast = breakpoint.end === cachedLength(outline);
      const tokens = isLast
        ? cachedTokens
        : Math.min(cachedTokens, known?.note.tokens ?? this.tokensBetween(0, breakpoint.end));
      if (!isLast && tokens < request.rules.minimumTokens) continue;
      const key = this.prefixes.keyAt(breakpoint.end);
      const alive = known === read || this.isLive(known) ? known : undefined;
      const note = {
        tokens,
        measured: isLast ? measured : known?.note.measured === true,
        writer: isLast ? request.number : undefined,
      };
      last = {
        key,
        lifetime: this.cache.store(key, breakpoint, request.rules, lastUsed, alive, note).lifetime,
      };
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
    const marked = this.entryAt(oneHourEnd)?.note.tokens ?? this.tokensBetween(0, oneHourEnd);
    return oneHourEnd <= this.blocksReadBy(cacheRead) ? 0 : Math.min(cacheWrite, Math.max(0, marked - cacheRead));
  }

  private oneHourEnd(): number {
    const longer = this.request.rules.longerLifetime;
    return (longer && this.outline.entryEnds.findLast(({ ttl }) => ttl === longer.ttl)?.end) ?? 0;
  }

  /** The blocks read from a cache that can read any start shared with the predecessor, even where no entry ends. */
  private sharedStartRead(): number {
    const { previous } = this;
    const { exchange } = this.request;
    if (!this.request.rules.readsAnyPrefix || !previous?.outline || previous.exchange.model !== exchange.model)
      return 0;
    const shared = sharedLength(previous.outline, this.outline);
    const usable = this.isLive(this.cache.get(previous.cached?.key));
    return usable && this.tokensBetween(0, shared) >= this.request.rules.minimumTokens ? shared : 0;
  }

  private entryAt(end: number): Entry<Logged> | undefined {
    return end > 0 ? this.cache.get(this.prefixes.keyAt(end)) : undefined;
  }

  /** A miss is predicted only where the entry has no chance. */
  private isLive(entry: Entry<Logged> | undefined): boolean {
    return this.cache.chanceOf(entry, this.request, this.request.exchange.time) !== 'none';
  }
}

/** The provider's cache, as far as this log shows it. */
export class LoggedCache {
  private readonly cache: PromptCache<Logged>;

  constructor(undoLog: UndoLog, facts: WholeLogFacts) {
    this.cache = new PromptCache(facts.survivedPauses, undoLog);
  }

  /** Undefined if the log lacks some of the prompt, so that its entries cannot be looked up. */
  access(request: LinkedRequest, previous: Request | undefined, tokensPerByte: number): CacheAccess | undefined {
    const { outline } = request;
    return outline && !outline.cut ? new CacheAccess(this.cache, request, outline, previous, tokensPerByte) : undefined;
  }

  /** When the entry that a request left was last written or read. */
  lastUsedOf({ cached, exchange }: Request): number | undefined {
    return this.cache.get(cached?.key)?.lastUsed ?? exchange.time;
  }
}
