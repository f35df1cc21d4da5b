import type { Usage } from '../apis/outcome';
import { isLifetimePromised } from '../analysis/judging/expiry';
import type { Request } from '../analysis/model';
import type { Description } from '../formats/description';
import { dollars, lossOn } from '../providers/cost';
import type { Reading } from '../reading/reading';
import { HOUR, MINUTE } from '../util/durations';

/** A smaller loss is not worth a look. The tokens decide where the model has no price. */
const LEAST_LOSS = { dollars: 0.1, tokens: 20_000 };
/** A warning starts when this share of the lifetime is left, and no earlier than `longest` before its end. */
const WARNING = { share: 0.4, longest: 5 * MINUTE };
/** An entry that outlasts its minimum is seldom there after this long. */
const LONGEST_HOPE = HOUR;
/** pi renews an entry when a tenth of its lifetime is left. Only after that is it clear that it has stopped. */
const SHARE_LEFT_AFTER_RENEWAL = 0.08;

/** The entry that a session's next request would read. Times are in epoch milliseconds. */
export interface EntryAtStake {
  /** The line of the latest request that was answered. */
  line: number;
  usedAt: number;
  warnAt: number;
  endsAt: number;
  /** What the provider states of the lifetime that ends at `endsAt`. */
  promise: 'exact' | 'minimum' | 'none';
  /** From here on a miss is likely. An entry often outlasts a minimum. */
  likelyGoneAt: number;
  tokens: number;
  estimated: boolean;
  /** In dollars: what it costs to send those tokens again, and the part of that which a read would save. */
  cost: number | undefined;
  loss: number | undefined;
}

/** Undefined if there is none, as after a compaction, which leaves the next request nothing to read. */
export function entryAtStakeIn({ requests, description }: Reading): EntryAtStake | undefined {
  const last = requests.findLast(({ exchange, failed, measured }) => !exchange.side && !failed && measured);
  const { sentAt = 0, compacted } = description?.sinceLastReply ?? {};
  if (!last?.cached || last.exchange.time === undefined || compacted) return undefined;
  // A session that has never read or written shows no sign of a cache.
  if (last.previous && !requests.some(({ usage }) => usage && usage.cacheRead + usage.cacheWrite > 0)) return undefined;

  const { exchange, cached, rules } = last;
  const lifetime = exchange.history?.likelyLifetime ?? cached.lifetime;
  const usedAt = Math.max(last.exchange.time, sentAt);
  const share = description?.keepsWarm ? SHARE_LEFT_AFTER_RENEWAL : WARNING.share;
  const stated = rules.longestLifetime > 0 ? 'minimum' : 'exact';
  const promise = isLifetimePromised(last) ? stated : 'none';
  return {
    line: last.line,
    usedAt,
    warnAt: usedAt + lifetime - Math.min(lifetime * share, WARNING.longest),
    endsAt: usedAt + lifetime,
    promise,
    likelyGoneAt: usedAt + (promise === 'minimum' ? Math.max(lifetime, LONGEST_HOPE) : lifetime),
    tokens: cached.tokens,
    estimated: !cached.measured,
    ...priceOfMissing(last, cached.tokens, lifetime),
  };
}

/** The tokens would be billed as the last request's new ones were: as a write of the same lifetime, or as plain input. */
function priceOfMissing(
  { rules, usage, rates }: Request,
  tokens: number,
  lifetime: number,
): Pick<EntryAtStake, 'cost' | 'loss'> {
  const cacheWrite = !rules.storesUnasked || usage?.cacheWrite ? tokens : 0;
  const cacheWrite1h = lifetime === HOUR ? cacheWrite : 0;
  const missed: Usage = { input: tokens - cacheWrite, cacheWrite, cacheWrite1h, cacheRead: 0, source: 'estimated' };
  const loss = lossOn(tokens, missed, rates);
  return rates ? { loss: loss ?? 0, cost: (loss ?? 0) + dollars(tokens, rates.cacheRead) } : { loss, cost: undefined };
}

/**
 * Leaves out the sessions that the user has cleared, and has not gone back to. An agent may note that only in the file
 * of the next session, without naming the old one. It is taken to be the one that was last used in the same folder.
 */
export function withoutCleared<Session extends { description: Description; requestTimes: number[] }>(
  sessions: readonly Session[],
): Session[] {
  const cleared = sessions.flatMap(({ description: { agent, project, clearedAt } }) => {
    if (clearedAt === undefined) return [];
    const lastUse = ({ requestTimes }: Session): number => requestTimes.findLast((time) => time <= clearedAt) ?? 0;
    const [latest] = sessions
      .filter(({ description }) => description.agent === agent && description.project === project)
      .sort((a, b) => lastUse(b) - lastUse(a));
    return latest?.requestTimes.every((time) => time <= clearedAt) ? [latest] : [];
  });
  return sessions.filter((session) => !cleared.includes(session));
}

/**
 * The session to warn of: the costliest whose entry is about to end, else the costliest whose entry has gone. One that has gone is
 * dropped once the user has worked in another session since, and so has moved on.
 */
export function mostUrgent<Session extends { entry: EntryAtStake }>(
  sessions: readonly Session[],
  now: number,
): Session | undefined {
  const due = sessions
    .filter(({ entry }) => now >= entry.warnAt && weightOf(entry) >= 1)
    .sort((a, b) => weightOf(b.entry) - weightOf(a.entry) || a.entry.endsAt - b.entry.endsAt);
  return (
    due.find(({ entry }) => now < entry.endsAt) ??
    due.find(({ entry }) => sessions.every((other) => other.entry.usedAt < entry.endsAt))
  );
}

/** In multiples of the least loss that is worth a warning, so that entries with and without a price compare. */
function weightOf({ loss, tokens }: EntryAtStake): number {
  return loss === undefined ? tokens / LEAST_LOSS.tokens : loss / LEAST_LOSS.dollars;
}
