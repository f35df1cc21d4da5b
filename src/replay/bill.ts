import { isUnknownCause } from '../analysis/judging/miss';
import type { Request } from '../analysis/model';
import { SCALING_ERROR } from '../analysis/token-scale';
import { firstPassOf, promptTokensOf } from '../apis/outcome';
import { dollars, listCost } from '../providers/cost';
import type { Rates } from '../providers/rates';
import { type Draft, isWhole } from './draft';
import type { Application } from './drafting/applications';
import { type HostBehaviour, MAX_OVERESTIMATE, replay, type Use } from './replay';

/** For a plan in tokens: what each kind of token usually costs, in tokens of plain input. */
const RATES_IN_TOKENS: Rates = { input: 1e6, cacheWrite5m: 1.25e6, cacheWrite1h: 2e6, cacheRead: 0.1e6, output: 0 };
/** The replay does not fit a host if, over at least `reads` requests, usage confirms under `share` of what it reads. */
const LEAST_DELIVERED = { share: 0.5, reads: 2 };
/** A replayed read counts as the logged one if it is off by no more than this share of the prompt. */
const REPRODUCED_WITHIN = 0.05;
/** A cache such as llama.cpp's does not go back to an older entry for less than this share of a prompt. */
const SMALL_START = 0.25;

export type Unit = 'dollars' | 'tokens';

/** What the cache does with a prompt, in shares of its tokens. `writtenLonger` is a part of `written`. */
export interface Shares {
  read: number;
  written: number;
  writtenLonger: number;
}

/** What changes do to one replayed request. */
export interface Effect {
  readonly saving: number;
  /** The tokens that it reads more than it did. */
  readonly regained: number;
}

/**
 * The bill of an application under any changes. It starts from the logged usage, and applies only the difference that
 * the changes make in the replay. So a miss by the provider stays a miss, and a read from before the log is no saving.
 */
export class Bill {
  readonly unchanged: readonly Use[];
  /** For each draft: how many requests' worth it stands for. */
  readonly weights: readonly number[];
  /** What the prompts cost, without the output. */
  readonly cost: number;
  readonly usageContradictsReplay: boolean;
  private readonly drafts: readonly Draft[];
  private readonly logged: readonly Use[];
  /** The share of the reads in the unchanged replay that the usage bears out. */
  private readonly delivered: number;
  private readonly billsWrites: boolean;
  private readonly costs: readonly number[];

  /** With `isCold`, the usage is set aside, and the bill is that of an empty cache. */
  constructor(
    { drafts, standIns }: Application,
    readonly host: HostBehaviour,
    readonly unit: Unit,
    isCold = false,
  ) {
    const weights = drafts.map(() => 0);
    for (const { index, factor } of standIns.values()) weights[index] = (weights[index] as number) + factor;
    [this.drafts, this.weights, this.unchanged] = [drafts, weights, replay(drafts, host)];
    this.logged = this.unchanged.map((use, index) => (isCold ? use : loggedUse(this.requestAt(index), use)));
    // Some hosts of a provider that bills for writes, such as Codex's, do not.
    this.billsWrites = drafts.some(
      ({ request: { rules, usage } }) => rules.reportsWrites && (!rules.storesUnasked || usage?.cacheWrite),
    );
    this.costs = this.logged.map((use, index) => this.costOf(this.requestAt(index), use));
    this.cost = this.total(this.costs);

    let [predicted, read, reads] = [0, 0, 0];
    this.unchanged.forEach(({ read: expected }, index) => {
      const request = this.requestAt(index);
      // A break with a known cause is no failure of the provider's.
      if (!request.measured || expected === 0 || hasKnownBreak(request)) return;
      const isExcused = this.mayBeMisjudged(index);
      if (isExcused && this.readAt(index) === 0) return;
      predicted += expected;
      read += isExcused ? expected : Math.min(expected, this.readAt(index));
      reads++;
    });
    this.delivered = predicted > 0 ? read / predicted : 1;
    this.usageContradictsReplay = this.delivered < LEAST_DELIVERED.share && reads >= LEAST_DELIVERED.reads;
  }

  /** Its first request read nearly all that it marked, so an earlier run had sent the same. */
  get followsEarlierRun(): boolean {
    const [replayed, logged] = [this.unchanged[0], this.logged[0]];
    return !!replayed?.cached && (logged?.read ?? 0) * SCALING_ERROR >= replayed.cached;
  }

  /** It read text that no request of the log had cached. */
  get isWarm(): boolean {
    // Where the replay lacks some requests, their prompts or their breakpoints, only the first request tells.
    const isSample = this.weights.some((weight) => weight !== 1);
    return this.drafts.some(({ request: { measured, rules, exchange }, ttlWithoutPrompt }, index) => {
      const expected = (this.unchanged[index] as Use).read;
      const tells = index === 0 || (!isSample && !ttlWithoutPrompt && !exchange.normalised);
      return tells && (measured?.cacheRead ?? 0) > (expected && expected * MAX_OVERESTIMATE + rules.slack);
    });
  }

  /** What the replay in an empty cache costs more than the log. A miss by the provider stays a miss. */
  get extraIfCold(): number {
    return this.total(
      this.unchanged.map((use, index) => {
        const request = this.requestAt(index);
        const isMiss = this.unreadAt(index) > 0 && !hasKnownBreak(request);
        return isMiss ? 0 : this.costOf(request, use) - (this.costs[index] as number);
      }),
    );
  }

  /** Of the replayed requests that have usage: how many there are, and for how many the replay gave the logged read. */
  get reproduction(): { reproduced: number; of: number } {
    const checked = [...this.drafts.keys()].filter((index) => {
      const { request, previous, ttlWithoutPrompt } = this.drafts[index] as Draft;
      return request.measured && !ttlWithoutPrompt && (previous !== undefined || !request.previous);
    });
    const isClose = (index: number): boolean => {
      const { read, whole } = this.unchanged[index] as Use;
      return (
        Math.abs(read - this.readAt(index)) <= Math.max(whole * REPRODUCED_WITHIN, this.requestAt(index).rules.step)
      );
    };
    return { reproduced: checked.filter(isClose).length, of: checked.length };
  }

  /** What figures of the drafts add up to over all requests of the application. */
  total(figures: readonly number[]): number {
    return figures.reduce((sum, figure, index) => sum + figure * (this.weights[index] as number), 0);
  }

  /** Undefined unless the replay's estimate replaces the judge's. */
  betterEstimateAt(index: number): Shares | undefined {
    const [use, request] = [this.unchanged[index] as Use, this.requestAt(index)];
    if (!isEstimatedBetter(request, use)) return undefined;
    const writtenUpTo = (end: number): number =>
      request.rules.reportsWrites ? Math.max(0, end - use.read) / use.whole : 0;
    return {
      read: use.read / use.whole,
      written: writtenUpTo(use.cached),
      writtenLonger: writtenUpTo(use.cachedLonger),
    };
  }

  /** By the log. */
  readAt(index: number): number {
    return (this.logged[index] as Use).read;
  }

  /** The tokens that the unchanged replay reads and the usage shows unread, where that is more than an estimate's error. */
  unreadAt(index: number): number {
    const [{ read: expected }, read] = [this.unchanged[index] as Use, this.readAt(index)];
    const { measured, rules } = this.requestAt(index);
    const isShort = read * SCALING_ERROR + (read > 0 ? rules.slack : 0) < expected;
    // A read that was only estimated says nothing of what the host did.
    return measured && isShort && !this.mayBeMisjudged(index) ? expected - read : 0;
  }

  /** `changed` are the application's drafts after some changes. */
  effectsOf(changed: readonly Draft[]): Effect[] {
    return replay(changed, this.host).map((use, index) => {
      const [before, logged] = [this.unchanged[index] as Use, this.logged[index] as Use];
      const whole = Math.max(0, logged.whole + use.whole - before.whole);
      const read = Math.max(0, Math.min(whole, logged.read + this.extraRead(index, use)));
      const stored = use.cached === 0 && before.cached > 0 ? 0 : logged.cached + use.cached - before.cached;
      const cached = Math.max(read, Math.min(whole, stored));
      const cost = this.costOf(this.requestAt(index), {
        ...use,
        read,
        cached,
        cachedLonger: longerPart(use, cached),
        whole,
      });
      return { saving: (this.costs[index] as number) - cost, regained: read - logged.read };
    });
  }

  /** The value of so many tokens of plain input, at the mean rate of these requests. */
  costOfInputTokens(tokens: number): number {
    const rates = this.drafts.map(({ request }) => this.ratesOf(request)?.input ?? 0);
    return dollars(tokens, rates.reduce((sum, rate) => sum + rate, 0) / Math.max(1, rates.length));
  }

  private requestAt(index: number): Request {
    return (this.drafts[index] as Draft).request;
  }

  /**
   * The replay reads a small part of the prompt, whose size is only a rough estimate. That part may be what the usage
   * shows read, or with nothing read, it may be under the minimum.
   */
  private mayBeMisjudged(index: number): boolean {
    const { read, whole } = this.unchanged[index] as Use;
    return (
      this.readsOnlySmallStart(index) ||
      read < Math.min(whole / 2, (this.readAt(index) || this.requestAt(index).rules.minimumTokens) * MAX_OVERESTIMATE)
    );
  }

  /** The cache works, and the replay finds so little that it tells nothing of whether the host would deliver more. */
  private readsOnlySmallStart(index: number): boolean {
    const [{ read, whole }, logged] = [this.unchanged[index] as Use, this.readAt(index)];
    return this.requestAt(index).rules.readsAnyPrefix && logged > 0 && logged < read && read < whole * SMALL_START;
  }

  private extraRead(index: number, use: Use): number {
    const [before, logged] = [this.unchanged[index] as Use, this.logged[index] as Use];
    const extra = use.read - before.read;
    if (extra <= 0) return extra;
    if (this.readsOnlySmallStart(index) && use.read >= use.whole * SMALL_START) return use.read - logged.read;
    // A miss stays a miss, unless a change in the prompt explains it. Some caches read no part of a changed message.
    if (this.unreadAt(index) > 0) return hasKnownBreak(this.requestAt(index)) ? extra * this.delivered : 0;
    const readAlready = Math.max(0, logged.read - before.read);
    // A request that the replay expected to read nothing does not show whether the provider would have delivered.
    return Math.max(0, extra - readAlready) * (before.read > 0 ? 1 : this.delivered);
  }

  private costOf(request: Request, { read, cached, cachedLonger, whole }: Use): number {
    const rates = this.ratesOf(request);
    if (!rates) return 0;
    const cacheWrite = this.billsWrites ? cached - read : 0;
    const cacheWrite1h = Math.max(0, cachedLonger - read);
    const cost = listCost({ cacheRead: read, cacheWrite, cacheWrite1h, input: whole - read - cacheWrite }, rates);
    const { usage } = request;
    // A gateway's charge moves in proportion to the list price.
    const isCharged = this.unit === 'dollars' && usage?.billed !== undefined;
    return isCharged ? (cost * (usage.billed as number)) / (listCost(usage, rates) || 1) : cost;
  }

  private ratesOf({ rates }: Request): Rates | undefined {
    return this.unit === 'tokens' ? RATES_IN_TOKENS : rates;
  }
}

const hasKnownBreak = (request: Request): boolean => !!request.break && !isUnknownCause(request.break.cause);

/** If the replay gives all that it stores the longer lifetime, all of `cached` has it. Otherwise the replay's count holds. */
const longerPart = (replayed: Use, cached: number): number =>
  replayed.cached > 0 && replayed.cachedLonger >= replayed.cached ? cached : replayed.cachedLonger;

/** The first request of a conversation, of whose read and write the log says nothing. */
export const isEstimatedOpening = (request: Request): boolean =>
  !request.measured &&
  !request.previous &&
  isWhole(request) &&
  request.rules.isPredictable &&
  (request.exchange.partialUsage?.cacheWrite ?? request.exchange.partialUsage?.input) === undefined;

/** The judge goes by whole blocks. The replay also sees a shared start within one, cache keys, and calls sent at once. */
const isEstimatedBetter = (request: Request, { read, whole }: Use): boolean =>
  isEstimatedOpening(request) && Math.abs(read - (request.usage?.cacheRead ?? read)) > whole * REPRODUCED_WITHIN;

/** By the log. Where that says nothing of the cache and the rules promise nothing either, the replay stands in. */
function loggedUse(request: Request, replayed: Use): Use {
  const { usage, measured, rules } = request;
  if (!usage || !(measured ?? rules.isPredictable) || isEstimatedBetter(request, replayed)) return replayed;
  const counts = firstPassOf(usage);
  const cached = counts.cacheRead + counts.cacheWrite;
  const [read, whole] = [counts.cacheRead, promptTokensOf(counts)];
  return { read, cached, cachedLonger: longerPart(replayed, cached), whole, writer: undefined };
}
