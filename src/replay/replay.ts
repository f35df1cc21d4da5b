import { countsUnder, type Entry, PromptCache, type SurvivedPauses } from '../analysis/cache';
import type { Request } from '../analysis/model';
import { sizeBetween } from '../analysis/prefix';
import { USUAL_TTL } from '../apis/terms';
import type { Draft } from './draft';
import { prefixesOfDraft } from './prefixes';

/** A part of a prompt can have this many times fewer tokens a byte than the whole, as where scripts are mixed. */
export const MAX_OVERESTIMATE = 1.5;

/** What the log shows of how an application's host behaves, beyond its rules. */
export interface HostBehaviour {
  readonly survivedPauses: SurvivedPauses;
  /** Other settings lose the whole prompt, and not only its messages. */
  readonly settingsComeFirst: boolean;
  /** Another conversation can read an entry only once its writer's answer has started, after so many milliseconds. */
  readonly answerDelay: number;
}

/** What one request does with the cache, in tokens from the start of its prompt. */
export interface Use {
  readonly read: number;
  readonly cached: number;
  /** The end of its last breakpoint that asks for the longer lifetime. */
  readonly cachedLonger: number;
  readonly whole: number;
  /** The draft that first wrote the entry that it read. */
  readonly writer: Draft | undefined;
}

/** Sends the drafts to a cache that starts empty, and gives what each of them does with it. */
export function replay(drafts: readonly Draft[], host: HostBehaviour): Use[] {
  const cache = new PromptCache<Draft>(host.survivedPauses);
  const uses: Use[] = [];
  // A draft with no time stays behind the one before it.
  let latest = 0;
  const times = drafts.map(({ time }) => (latest = time ?? latest));
  const byTime = [...drafts.keys()].sort((a, b) => (times[a] as number) - (times[b] as number));
  for (const index of byTime) uses[index] = send(drafts[index] as Draft, cache, host);
  return uses;
}

function send(draft: Draft, cache: PromptCache<Draft>, { settingsComeFirst, answerDelay }: HostBehaviour): Use {
  const { request, time, conversation } = draft;
  const { rules } = request;
  const prompt = prefixesOfDraft(draft, settingsComeFirst);
  // A promise counts only on entries that are sure to be there.
  const isAlive = (entry: Entry<Draft> | undefined): boolean => cache.chanceOf(entry, request, time) === 'sure';
  const isReadable = (entry: Entry<Draft>): boolean =>
    isAlive(entry) &&
    (entry.note.conversation === conversation || (time ?? Infinity) - (entry.note.time ?? 0) >= answerDelay);

  const { end: readEnd, entry: found } = cache.longestIn(prompt, rules, isReadable);
  if (found) cache.renew(found, time);

  const minimum = minimumFor(request);
  const storesEveryPrefix = rules.readsAnyPrefix && rules.storesUnasked;
  const ends = storesEveryPrefix
    ? Array.from({ length: prompt.length }, (_, at) => ({ end: at + 1, ttl: USUAL_TTL }))
    : prompt.entryEnds;
  let [cached, cachedLonger] = [0, 0];
  for (const breakpoint of ends) {
    const [tokens, key] = [prompt.tokensAt(breakpoint.end), prompt.keyAt(breakpoint.end)];
    if (tokens < minimum) continue;
    const known = cache.get(key);
    const alive = isAlive(known) ? known : undefined;
    cache.store(key, breakpoint, rules, time, alive, alive?.note ?? draft);
    cached = tokens;
    if (breakpoint.ttl === rules.longerLifetime?.ttl) cachedLonger = tokens;
  }

  const { cacheRead: read, cacheWrite } = countsUnder(rules, prompt.tokensAt(readEnd), cached, prompt.tokens);
  return {
    read,
    cached: rules.reportsWrites ? read + cacheWrite : cached,
    cachedLonger,
    whole: prompt.tokens,
    writer: found?.note,
  };
}

/** The least that is cached. Near the minimum, the usage tells better than an estimate whether a breakpoint fell short. */
export function minimumFor({ rules, measured, outline, tokensPerByte }: Request): number {
  const { minimumTokens } = rules;
  if (!outline || rules.storesUnasked || measured?.cacheRead !== 0 || measured.cacheWrite > 0) return minimumTokens;
  const marked = Math.round(sizeBetween(outline, 0, outline.breakpoints.at(-1)?.end ?? 0) * tokensPerByte);
  return marked < minimumTokens * MAX_OVERESTIMATE ? Math.max(minimumTokens, marked + 1) : minimumTokens;
}
