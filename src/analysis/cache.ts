import type { Counts } from '../apis/outcome';
import type { Breakpoint } from '../prompt/outline';
import { type CacheRules, lifetimeOfTtl } from '../providers/cache-rules';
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

/** The model of a provider's cache. Both the verdicts and the replay rest on it. */
export class PromptCache<Note> {
  private readonly entries = new Map<number | undefined, Entry<Note>>();

  constructor(private readonly undoLog = new UndoLog()) {}

  get(key: number | undefined): Entry<Note> | undefined {
    return this.entries.get(key);
  }

  /** A read starts an entry's lifetime again. */
  renew(entry: Entry<Note>, time: number | undefined): void {
    this.undoLog.assign(entry, 'lastUsed', time);
  }

  /** `alive` is the entry that is there already. A five-minute breakpoint does not shorten a one-hour entry. */
  store(
    key: number,
    lifetime: number,
    time: number | undefined,
    alive: Entry<Note> | undefined,
    note: Note,
  ): Entry<Note> {
    const entry = { lifetime: Math.max(alive?.lifetime ?? 0, lifetime), lastUsed: time, note };
    this.undoLog.put(this.entries, key, entry);
    return entry;
  }
}

/** With no times in the log, it may be. */
export function isAlive({ lastUsed, lifetime }: Entry<unknown>, time: number | undefined, atLeast = 0): boolean {
  return time === undefined || lastUsed === undefined || time - lastUsed <= Math.max(lifetime, atLeast);
}

export function lifetimeOf({ ttl }: Pick<Breakpoint, 'ttl'>, rules: CacheRules): number {
  return lifetimeOfTtl(rules, ttl);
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
