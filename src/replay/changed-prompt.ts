import type { Prefixes } from '../analysis/cache';
import { headLength } from '../analysis/prefix';
import { firstPassOf, promptTokensOf } from '../apis/outcome';
import type { Ttl } from '../apis/terms';
import { EMPTY_KEY, fold } from '../prompt/fold';
import type { Breakpoint } from '../prompt/outline';
import { HOUR } from '../util/durations';
import { type ChangedHistory, changedHistory, historyByUsage } from './changed-history';
import type { Changes } from './changes';
import type { Stop } from './layout';
import type { Sent, SentPrompt, SharedLayout } from './sent';
import { settingsKeyOf } from './settings';

/** The providers that take breakpoints allow this many. */
const MAX_BREAKPOINTS = 4;
/** A breakpoint this few tokens after the one before it is not worth its place. */
const MIN_TOKENS_APART = 128;

/** What stands before the history: the tools, the system prompt, and the shared start of the first message. */
export interface Front {
  readonly layout: SharedLayout | undefined;
  readonly stops: readonly Stop[];
  /** The indexes in `stops` at which the system prompt and the message begin. */
  readonly systemStart: number;
  readonly messageStart: number;
  readonly key: number;
  readonly size: number;
}

const NO_FRONT: Front = { layout: undefined, stops: [], systemStart: 0, messageStart: 0, key: EMPTY_KEY, size: 0 };

/** A request's prompt with the changes applied. Sizes are in bytes. */
export class ChangedPrompt implements Prefixes {
  readonly front: Front;
  readonly history: ChangedHistory;
  readonly entryEnds: readonly Breakpoint[];
  readonly size: number;
  /** Text that is sent after the history, and never again. */
  private readonly passing: Stop | undefined;

  /** `before` is the predecessor's. */
  constructor(
    private readonly sent: Sent,
    private readonly changes: Changes,
    before: ChangedPrompt | undefined,
  ) {
    const { prompt, request } = sent;
    const earlier = (sent.previous?.prompt === undefined) === (prompt === undefined) ? before?.history : undefined;
    if (!prompt) {
      this.front = NO_FRONT;
      this.history = historyByUsage(sent, earlier);
      this.size = request.usage ? promptTokensOf(firstPassOf(request.usage)) / request.tokensPerByte : 0;
      this.entryEnds = [
        { end: this.history.stops.length, ttl: this.ttlFor(request.cached?.lifetime === HOUR ? '1h' : '5m', false) },
      ];
      return;
    }
    const head = changes.system ? prompt.keptHead : prompt.head;
    const layout = changes.move ? head.moved : head.logged;
    const isNews = layout !== before?.front.layout || request.turnLine === request.line;
    const marks = this.historyMarks(prompt);
    const noteSize = changes.move === 'kept' && isNews ? layout.movedOut : 0;
    this.history = changedHistory(
      sent,
      prompt,
      earlier,
      changes,
      noteSize,
      marks.map(({ end }) => end),
    );
    this.front = this.frontOf(prompt, layout, before?.front);

    const passingSize = changes.move === 'passing' ? layout.movedOut : 0;
    const historySize = (this.history.stops.at(-1)?.size ?? 0) + passingSize;
    this.size = this.front.size + historySize;
    if (passingSize > 0)
      this.passing = { key: fold(EMPTY_KEY, request.number), size: historySize, positions: 1, blocks: undefined };
    this.entryEnds = this.breakpoints(prompt, marks);
  }

  get length(): number {
    return this.front.stops.length + this.history.stops.length + (this.passing ? 1 : 0);
  }

  keyAt(end: number): number {
    const { key } = this.stopAt(end);
    return end > this.front.stops.length ? fold(this.front.key, key) : key;
  }

  sizeAt(end: number): number {
    if (end === 0) return 0;
    return Math.min(this.size, this.stopAt(end).size + (end > this.front.stops.length ? this.front.size : 0));
  }

  positionsAt(end: number): number {
    return this.stopAt(end).positions;
  }

  private stopAt(end: number): Stop {
    const { stops } = this.front;
    return (
      end <= stops.length ? stops[end - 1] : (this.history.stops[end - 1 - stops.length] ?? this.passing)
    ) as Stop;
  }

  private frontOf(prompt: SentPrompt, layout: SharedLayout, before: Front | undefined): Front {
    const { changes } = this;
    const tools = prompt.tools[changes.tools ?? 'logged'];
    const cacheKey = changes.cacheKey ? 0 : (prompt.outline.cacheKey?.name ?? 0);
    const settings = { logged: settingsKeyOf(prompt.outline), held: prompt.firstSettingsKey, one: 0 }[
      changes.settings ?? 'logged'
    ];
    const route = fold(fold(prompt.modelKey, changes.host ? 0 : prompt.hostKey), cacheKey);
    const withSettings = fold(fold(route, tools.key), settings);
    const start = prompt.settingsComeFirst ? withSettings : fold(route, tools.key);
    const key = fold(withSettings, layout.key);
    const message = prompt.hasOpening || this.history.held.key !== 0 ? layout.message : [];
    if (before?.key === key && before.layout === layout && before.stops.length - before.messageStart === message.length)
      return before;

    const after = (earlierKey: number, stop: Stop): Stop => ({
      key: fold(earlierKey, stop.key),
      size: tools.size + stop.size,
      positions: stop.positions,
      blocks: stop.blocks,
    });
    const stops: Stop[] =
      tools.length > 0 ? [{ key: start, size: tools.size, positions: tools.length, blocks: tools.length }] : [];
    const systemStart = stops.length;
    for (const stop of layout.system) stops.push(after(start, stop));
    for (const stop of message) stops.push(after(withSettings, stop));
    return {
      layout,
      stops,
      systemStart,
      messageStart: stops.length - message.length,
      key,
      size: tools.size + layout.size,
    };
  }

  /** The breakpoints among the messages, with `end` counted in message blocks. */
  private historyMarks({ outline, replyStart, replyEnd }: SentPrompt): Breakpoint[] {
    const { rules } = this.sent.request;
    if (!rules.honoursBreakpoints) return [];
    const [head, { length }] = [headLength(outline), outline.messages];
    const logged = outline.breakpoints
      .filter(({ end }) => end > head)
      .map(({ end, ttl }) => ({ end: end - head, ttl }));
    if (!this.changes.markHistory) return logged;
    const end = { newest: length, 'before-last-block': length - 1, 'last-reply': replyEnd, none: 0 }[
      this.changes.markHistory
    ];
    // After many new blocks, only a second breakpoint reaches the predecessor's entry.
    const isOutOfReach = end - replyStart >= rules.lookback && replyStart > 0;
    return (isOutOfReach ? [replyStart, end] : end > 0 ? [end] : []).map((at) => ({
      end: at,
      ttl: logged.at(-1)?.ttl ?? '5m',
    }));
  }

  private breakpoints(prompt: SentPrompt, inHistory: readonly Breakpoint[]): Breakpoint[] {
    const { front, history, changes } = this;
    const { rules } = this.sent.request;
    const inFront = !rules.honoursBreakpoints
      ? []
      : changes.markShared
        ? this.sharedMarks(prompt)
        : this.loggedFrontMarks(prompt);
    const marks = inFront.slice(0, Math.max(1, MAX_BREAKPOINTS - inHistory.length)).map(({ end, ttl }): Breakpoint => {
      const isShared = end <= front.systemStart || front.layout?.isSharedAt[end - 1 - front.systemStart] === true;
      return { end, ttl: this.ttlFor(ttl, isShared) };
    });
    for (const { end, ttl } of inHistory) {
      const index = history.stops.findLastIndex(({ blocks = 0 }) => blocks <= end + history.held.blocks);
      if (index >= 0) marks.push({ end: front.stops.length + index + 1, ttl: this.ttlFor(ttl, false) });
    }
    // Choosing the breakpoint among the messages turns off the one that such a provider would set by itself.
    const storesEnd = rules.storesUnasked && !(rules.honoursBreakpoints && changes.markHistory);
    if (storesEnd && this.length > (marks.at(-1)?.end ?? 0)) marks.push({ end: this.length, ttl: '5m' });
    return marks;
  }

  private loggedFrontMarks({ outline }: SentPrompt): Breakpoint[] {
    const { stops, systemStart, messageStart, layout } = this.front;
    const head = headLength(outline);
    const marks: Breakpoint[] = [];
    for (const { end, ttl } of outline.breakpoints) {
      const blocks = end - outline.tools.length;
      if (end > head || layout?.goneBlocks.includes(blocks - 1)) continue;
      const index = stops.findIndex((stop, at) => at >= systemStart && at < messageStart && stop.blocks === blocks);
      // A move takes a breakpoint along to the end of the system prompt, if its block has no end of its own any more.
      const place = blocks <= 0 ? systemStart : index < 0 ? messageStart : index + 1;
      if (place > 0) marks.push({ end: place, ttl });
    }
    return marks;
  }

  /** Where requests part, as far as a provider would store it. */
  private sharedMarks({ outline }: SentPrompt): Breakpoint[] {
    const { stops, systemStart, layout } = this.front;
    const { tokensPerByte } = this.sent.request;
    const marks: Breakpoint[] = [];
    let least = this.sent.minimumTokens;
    stops.forEach(({ size }, index) => {
      const isParting = index < systemStart ? layout?.partsAtStart : layout?.partsAt[index - systemStart];
      if (!isParting || size * tokensPerByte < least) return;
      marks.push({ end: index + 1, ttl: outline.breakpoints[0]?.ttl ?? '5m' });
      least = size * tokensPerByte + MIN_TOKENS_APART;
    });
    return marks;
  }

  private ttlFor(logged: Ttl | undefined, isShared: boolean): Ttl | undefined {
    const { lifetime } = this.changes;
    if (!lifetime || this.sent.request.rules.longerLifetime?.ttl !== '1h') return logged;
    if (lifetime === 'hour-for-shared') return isShared ? '1h' : '5m';
    return lifetime === 'hour' ? '1h' : '5m';
  }
}
