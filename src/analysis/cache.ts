import type { Counts } from '../apis/outcome';
import type { Breakpoint } from '../prompt/outline';
import { type CacheRules, dependableLifetimeOf, lifetimeOfTtl } from '../providers/cache-rules';
import type { OutlinedRequest } from '../providers/outlined-request';
import { UndoLog } from './undo-log';

/** A prompt as a cache sees it: a row of places at which an entry can end, counted from 1. */
export interface Prefixes {
  /** The places at which it asks for an entry. */
  readonly entryEnds: readonly Breakpoint[];
  /** Equal for prompts that are equal up to there. */
  keyAt(end: number): number;
  /** How much of a breakpoint's reach it takes to step back from this place to the one before. */
  positionsAt(end: number): number;
}

/** `note` is what the user of the cache wants to remember of it. */
export interface Entry<Note> {
  lifetime: number;
  /** When it was last written or read. */
  lastUsed: number | undefined;
  note: Note;
}

/** By `pauseKey`: the longest pause past an entry's lifetime that was still followed by a hit. */
export type SurvivedPauses = ReadonlyMap<string, number>;

/** A pause that one entry survived says something only of entries with the same lifetime, host and model. */
export function pauseKey({ exchange }: OutlinedRequest, lifetime: number): string {
  return `${lifetime} ${exchange.host} ${exchange.model}`;
}

/** The model of a provider's cache. The verdicts and the replay both read and store through it. */
export class PromptCache<Note> {
  private readonly entries = new Map<number | undefined, Entry<Note>>();

  constructor(
    private readonly survivedPauses: SurvivedPauses,
    private readonly undoLog = new UndoLog(),
  ) {}

  get(key: number | undefined): Entry<Note> | undefined {
    return this.entries.get(key);
  }

  /**
   * Whether an entry is still there for a request. It is `sure` to be within its lifetime, and for as long as the log
   * shows that this host keeps one. It is `likely` to be for as long as such a host often does.
   */
  chanceOf(
    entry: Entry<Note> | undefined,
    request: OutlinedRequest,
    time: number | undefined,
  ): 'sure' | 'likely' | 'none' {
    if (!entry) return 'none';
    const idle = time === undefined || entry.lastUsed === undefined ? 0 : time - entry.lastUsed;
    const sureFor = request.rules.promisesLifetime ? entry.lifetime : dependableLifetimeOf(request.rules);
    if (idle <= sureFor || idle <= (this.survivedPauses.get(pauseKey(request, entry.lifetime)) ?? 0)) return 'sure';
    return idle <= Math.max(entry.lifetime, request.rules.longestLifetime) ? 'likely' : 'none';
  }

  /** The longest readable entry that the prompt's breakpoints reach. `end` is 0 if there is none. */
  longestIn(
    prompt: Prefixes,
    { lookback }: CacheRules,
    isReadable: (entry: Entry<Note>) => boolean,
  ): { end: number; entry: Entry<Note> | undefined } {
    const end = longestInReach(prompt, lookback, (at) => {
      const entry = this.get(prompt.keyAt(at));
      return entry !== undefined && isReadable(entry);
    });
    return { end, entry: end > 0 ? this.get(prompt.keyAt(end)) : undefined };
  }

  /** A read starts an entry's lifetime again. */
  renew(entry: Entry<Note>, time: number | undefined): void {
    this.undoLog.assign(entry, 'lastUsed', time);
  }

  /** `alive` is the entry that is there already. A breakpoint with the usual lifetime does not shorten a longer one. */
  store(
    key: number,
    { ttl }: Breakpoint,
    rules: CacheRules,
    time: number | undefined,
    alive: Entry<Note> | undefined,
    note: Note,
  ): Entry<Note> {
    const entry = { lifetime: Math.max(alive?.lifetime ?? 0, lifetimeOfTtl(rules, ttl)), lastUsed: time, note };
    this.undoLog.put(this.entries, key, entry);
    return entry;
  }
}

/** Tries each prefix that the breakpoints look back to, from the last one on. Returns the first accepted end, or 0. */
export function longestInReach(prompt: Prefixes, lookback: number, accept: (end: number) => boolean): number {
  let end = Infinity;
  for (let index = prompt.entryEnds.length - 1; index >= 0; index--) {
    const breakpoint = prompt.entryEnds[index] as Breakpoint;
    // What a later breakpoint has tried need not be tried again.
    const tried = end;
    let positions = 0;
    for (end = breakpoint.end; end > 0 && positions < lookback; positions += prompt.positionsAt(end--)) {
      if (end <= tried && accept(end)) return end;
    }
  }
  return 0;
}

/** The usage of a request that finds `found` tokens in the cache, and asks to have `cached` of its `whole` stored. */
export function countsUnder(rules: CacheRules, found: number, cached: number, whole: number): Counts {
  const cacheRead = Math.min(found - (rules.step > 0 ? found % rules.step : 0), rules.maximumTokens);
  const isWritten = rules.reportsWrites && cached >= rules.minimumTokens;
  const cacheWrite = isWritten ? Math.max(0, Math.min(cached, rules.maximumTokens) - cacheRead) : 0;
  return { cacheRead, cacheWrite, input: Math.max(0, whole - cacheRead - cacheWrite) };
}
