import type { Counts, Usage } from '../formats/exchange';
import { promptTokensOf } from '../formats/exchange';
import { HOUR } from '../prompt/cache-rules';
import type { Breakpoint, Outline } from '../prompt/outline';
import type { Journal } from './journal';
import type { Request } from './model';
import { cachedLength, longestInReach, prefixKeys, sharedLength, sizeBetween, wholeLength } from './prefix';

interface Entry {
  tokens: number;
  lifetime: number;
  touched: number | undefined;
  writer: Request;
}

/** One request's view of the provider's cache, before its own entries are stored. */
export class CacheVisit {
  /** The number of blocks that the rules say it reads. */
  readonly predictedRead: number;
  private readonly keyAt: (end: number) => number;

  constructor(
    private readonly entries: Map<number | undefined, Entry>,
    private readonly journal: Journal,
    private readonly request: Request,
    private readonly outline: Outline,
  ) {
    this.keyAt = prefixKeys(outline, request.exchange.model);
    const found = longestInReach(outline, (end) => this.isLive(this.entryAt(end)));
    this.predictedRead = Math.max(found, this.automaticRead());
  }

  estimateUsage(): Usage {
    const { rules } = this.outline;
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
      output: this.request.exchange.sizes?.output,
      source: 'estimated',
    };
  }

  /** Logged usage, with what the markers tell of a write that it leaves out or does not split. */
  complete(logged: Usage): Usage {
    const { rules } = this.outline;
    const tail = this.tokensBetween(cachedLength(this.outline), wholeLength(this.outline));
    const unread = Math.max(0, logged.input - tail);
    const hidesWrite =
      logged.lacksWrite && rules.reportsWrites && unread > 0 && logged.cacheRead + unread >= rules.minimumTokens;
    const usage: Usage = hidesWrite
      ? { ...logged, input: logged.input - unread, cacheWrite: unread, source: 'estimated' }
      : logged;
    const oneHour = usage.cacheWrite1h ?? this.oneHourPartOf(usage);
    return oneHour && usage.cacheWrite1h === undefined ? { ...usage, cacheWrite1h: oneHour } : usage;
  }

  /** The breakpoint, of this request or an earlier one, on which a read of this many tokens most likely ended. */
  blocksReadBy(tokens: number): number {
    if (tokens === 0) return 0;
    if (this.entryAt(this.predictedRead)?.tokens === tokens) return this.predictedRead;
    const marked = new Set(this.outline.breakpoints.map((breakpoint) => breakpoint.end));
    let best = { end: 0, miss: Infinity };
    longestInReach(this.outline, (end) => {
      const entry = this.entryAt(end);
      // Estimates err by a factor, and the place that the rules predict is the likelier one.
      const factor = Math.abs(Math.log((entry?.tokens ?? this.tokensBetween(0, end)) / tokens));
      const miss = end === this.predictedRead ? factor / 2 : factor;
      if ((entry || marked.has(end) || this.outline.rules.automatic) && miss < best.miss) best = { end, miss };
      return false;
    });
    return best.end;
  }

  /** Refreshes the entry that was read, and writes one at each breakpoint. Returns the last one's key and lifetime. */
  store(blocksRead: number, cachedTokens: number, lifetime: number): { key: number | undefined; lifetime: number } {
    const { request, outline } = this;
    const touched = request.exchange.time;
    const read = this.entryAt(blocksRead);
    if (read) {
      this.journal.assign(read, 'touched', touched);
      this.journal.assign(read.writer, 'reused', true);
    }
    let last = { key: undefined as number | undefined, lifetime };
    for (const breakpoint of cachedTokens > 0 ? outline.breakpoints : []) {
      const known = this.entryAt(breakpoint.end);
      const isLast = breakpoint.end === cachedLength(outline);
      const tokens = isLast
        ? cachedTokens
        : Math.min(cachedTokens, known?.tokens ?? this.tokensBetween(0, breakpoint.end));
      if (!isLast && tokens < outline.rules.minimumTokens) continue;
      // A five-minute read does not shorten a one-hour entry.
      const kept = known && (known === read || this.isLive(known)) ? known.lifetime : 0;
      last = { key: this.keyAt(breakpoint.end), lifetime: Math.max(kept, this.lifetimeOf(breakpoint)) };
      this.journal.put(this.entries, last.key, { tokens, lifetime: last.lifetime, touched, writer: request });
    }
    return last;
  }

  tokensBetween(from: number, to: number): number {
    return Math.round(sizeBetween(this.outline, from, to) * this.request.tokensPerByte);
  }

  /** The part of a logged write that the markers send to one-hour entries. */
  private oneHourPartOf({ cacheWrite, cacheRead }: Counts): number {
    const oneHourEnd = this.oneHourEnd();
    if (oneHourEnd === 0) return 0;
    if (oneHourEnd === cachedLength(this.outline)) return cacheWrite;
    const marked = this.entryAt(oneHourEnd)?.tokens ?? this.tokensBetween(0, oneHourEnd);
    return oneHourEnd <= this.blocksReadBy(cacheRead) ? 0 : Math.min(cacheWrite, Math.max(0, marked - cacheRead));
  }

  private oneHourEnd(): number {
    return this.outline.breakpoints.findLast((breakpoint) => breakpoint.ttl === '1h')?.end ?? 0;
  }

  private lifetimeOf({ ttl }: Breakpoint): number {
    return ttl === '1h' ? HOUR : this.outline.rules.lifetime;
  }

  /** An automatic cache gives back any shared start, whether or not a request ended there. */
  private automaticRead(): number {
    const { previous, exchange } = this.request;
    if (!this.outline.rules.automatic || !previous?.outline || previous.exchange.model !== exchange.model) return 0;
    const shared = sharedLength(previous.outline, this.outline);
    const usable = this.isLive(this.entries.get(previous.cached?.key));
    return usable && this.tokensBetween(0, shared) >= this.outline.rules.minimumTokens ? shared : 0;
  }

  private entryAt(end: number): Entry | undefined {
    return end > 0 ? this.entries.get(this.keyAt(end)) : undefined;
  }

  private isLive(entry: Entry | undefined): boolean {
    const { time } = this.request.exchange;
    if (!entry || time === undefined || entry.touched === undefined) return entry !== undefined;
    // An automatic entry often outlives its promise, so its loss is predicted only after an hour.
    return time - entry.touched <= Math.max(this.outline.rules.automatic ? HOUR : 0, entry.lifetime);
  }
}

/** The provider's cache, as far as this log shows it. */
export class CacheModel {
  private readonly entries = new Map<number | undefined, Entry>();

  constructor(private readonly journal: Journal) {}

  visit(request: Request): CacheVisit | undefined {
    const { outline } = request;
    return outline && !outline.cut ? new CacheVisit(this.entries, this.journal, request, outline) : undefined;
  }

  /** When the entry that a request left was last written or read. */
  lastTouched({ cached, exchange }: Request): number | undefined {
    return this.entries.get(cached?.key)?.touched ?? exchange.time;
  }
}

/** The size of the entry that a request leaves, by its usage. Undefined where server tools have blurred it. */
export function cachedTokensBy(usage: Usage, outline: Outline | undefined): number | undefined {
  if (usage.passes === 'not-itemised') return undefined;
  const counts = usage.passes?.last ?? usage;
  if (outline?.rules.reportsWrites !== false) return counts.cacheRead + counts.cacheWrite;
  const prompt = promptTokensOf(counts);
  return prompt >= outline.rules.minimumTokens ? prompt : 0;
}
