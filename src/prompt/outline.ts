import { LRUCache } from 'lru-cache';
import { askIn } from '../formats/ask';
import type { Exchange } from '../formats/exchange';
import { isPlaceholder } from '../formats/redaction';
import { replyKeyOf } from '../formats/reply-key';
import { type Json, type JsonObject, sortedJson } from '../log/json';
import { remembered } from '../log/maps';
import { isBillingBlock, LEFT_OUT_BLOCK, roleOf, type Ttl, ttlOf } from './block';
import { blockAt, type BlockList } from './block-list';
import { type CacheRules, cacheRulesFor } from './cache-rules';
import { canonical } from './canonical';
import { type Dialect, type Segment, SEGMENTS, settingsOf } from './dialect';
import { dialectOf } from './dialects';
import { type Fingerprint, fingerprint } from './fingerprint';
import { SegmentOutliner } from './segment-outliner';

export interface Breakpoint {
  /** The number of blocks up to and including the marked one, counted through all segments. */
  readonly end: number;
  readonly ttl: Ttl | undefined;
}

/** A prompt as the cache sees it, without its text. */
export interface Outline extends Readonly<Record<Segment, BlockList>> {
  readonly rules: CacheRules;
  readonly breakpoints: readonly Breakpoint[];
  /** Undefined where the log leaves a setting out. */
  readonly settingsKey: number | undefined;
  readonly billingKey: number | undefined;
  readonly size: number;
  readonly cut: boolean;
  readonly messageCount: number | undefined;
  /** The number of message blocks before the last assistant message. Undefined if there is none. */
  readonly stem: number | undefined;
  readonly replyKey: string | undefined;
  /** What the user said since the last assistant message. */
  readonly ask: string | undefined;
  readonly hasMedia: boolean;
  readonly hasCitations: boolean;
}

export function isSamePrompt(a: Outline, b: Outline): boolean {
  const sameSegments = SEGMENTS.every((segment) => a[segment].hash === b[segment].hash);
  return sameSegments && a.settingsKey === b.settingsKey && a.billingKey === b.billingKey;
}

/** OpenClaw ends an array here, with no sign that there was more. */
const CUT_ARRAY_LENGTH = 64;

/** Turns bodies into outlines. */
export class Outliner {
  private readonly segmentOutliners = new Map<string, Record<Segment, SegmentOutliner>>();
  private readonly rules = new Map<string, CacheRules>();
  private readonly settings = new LRUCache<string, Fingerprint>({
    max: 64,
    memoMethod: (json) => fingerprint(JSON.parse(json) as Json),
  });

  outline(body: JsonObject, { model, redacted = false }: Exchange): Outline {
    const dialect = dialectOf(body, model);
    const outliners = this.outlinersFor(dialect, redacted);
    const sections = dialect.sections(body);
    const { items } = sections.messages;
    const tools = outliners.tools.outline(sections.tools.items);
    const system = outliners.system.outline(sections.system.items);
    const messages = outliners.messages.outline(items);
    const totals = [tools.total, system.total, messages.total];

    const breakpoints: Breakpoint[] = [];
    let end = 0;
    for (const { blocks, markers } of totals) {
      for (const marker of markers) breakpoints.push({ end: end + marker.end, ttl: marker.ttl });
      end += blocks;
    }
    const rules = this.rulesFor(model, dialect, body.prompt_cache_retention === '24h');
    // Where the end of the prompt is left out, so is its marker.
    const endIsLeftOut = blockAt(messages.list, messages.list.length - 1) === LEFT_OUT_BLOCK;
    if ((body.cache_control || rules.automatic || endIsLeftOut) && breakpoints.at(-1)?.end !== end) {
      breakpoints.push({ end, ttl: rules.automatic ? '5m' : ttlOf(body.cache_control) });
    }

    const settings = this.settings.memo(sortedJson(settingsOf(body, dialect)));
    const header = sections.system.items[0];
    const lastAssistant = items.findLastIndex((message) => roleOf(message) === 'assistant');
    const countIsCut = endIsLeftOut && (items.length === CUT_ARRAY_LENGTH || isPlaceholder(body.messages));
    return {
      tools: tools.list,
      system: system.list,
      messages: messages.list,
      rules,
      breakpoints: withKnownTtl(breakpoints),
      settingsKey: redacted && settings.hasPlaceholder ? undefined : settings.key,
      billingKey: header && isBillingBlock(header) ? fingerprint(canonical(header)).key : undefined,
      size: totals.reduce((sum, { size }) => sum + size, 0),
      cut: tools.list.cut || system.list.cut || messages.list.cut,
      messageCount: countIsCut ? undefined : (sections.messages.firstIndex ?? 0) + items.length,
      stem: lastAssistant < 0 ? undefined : messages.sumsOf(lastAssistant).blocks,
      replyKey: replyKeyOf(items[lastAssistant]),
      ask: endIsLeftOut && lastAssistant >= 0 ? undefined : askIn(items.slice(lastAssistant + 1)),
      hasMedia: totals.some((sums) => sums.hasMedia),
      hasCitations: totals.some((sums) => sums.hasCitations),
    };
  }

  private outlinersFor(dialect: Dialect, redacted: boolean): Record<Segment, SegmentOutliner> {
    const of = (segment: Segment): SegmentOutliner => new SegmentOutliner(segment, dialect, redacted);
    return remembered(this.segmentOutliners, `${dialect.name} ${redacted}`, () => ({
      tools: of('tools'),
      system: of('system'),
      messages: of('messages'),
    }));
  }

  private rulesFor(model: string | undefined, dialect: Dialect, asksForDay: boolean): CacheRules {
    return remembered(this.rules, `${dialect.name} ${asksForDay} ${model}`, () =>
      cacheRulesFor(model, dialect, asksForDay),
    );
  }
}

/** A masked marker is the same object as the one that the log does show. */
function withKnownTtl(breakpoints: Breakpoint[]): Breakpoint[] {
  const shown = breakpoints.find((breakpoint) => breakpoint.ttl)?.ttl;
  return Array.from(breakpoints, ({ end, ttl }) => ({ end, ttl: ttl ?? shown }));
}
