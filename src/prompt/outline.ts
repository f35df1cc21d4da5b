import type { Api, Sections } from '../apis/api';
import { askIn } from '../apis/ask';
import { isBillingBlock } from '../apis/billing-header';
import { canonical, ttlOf } from '../apis/canonical';
import { itemsOf } from '../apis/sections';
import type { Segment, Ttl } from '../apis/terms';
import type { Exchange } from '../formats/exchange';
import type { Json, JsonObject } from '../util/json';
import { remembered } from '../util/maps';
import { LEFT_OUT_BLOCK } from './block';
import { blockAt, type BlockList } from './block-list';
import { fingerprint } from './fingerprint';
import { SegmentOutliner } from './segment-outliner';

export interface Breakpoint {
  /** The number of blocks up to and including the marked one, counted through all segments. */
  readonly end: number;
  readonly ttl: Ttl | undefined;
  /** A field at the top of the request sets it, and no marker on a block. */
  readonly isTopLevel?: boolean;
}

/** A prompt without its text, whichever provider it went to. */
export interface PromptOutline extends Readonly<Record<Segment, BlockList>> {
  /** Those that the request sets. */
  readonly breakpoints: readonly Breakpoint[];
  readonly billingKey: number | undefined;
  readonly size: number;
  readonly cut: boolean;
  readonly messageCount: number | undefined;
  /** The number of message blocks before the assistant's last reply. Undefined if there is none. */
  readonly blocksBeforeReply: number | undefined;
  readonly replyKey: string | undefined;
  /** What the user said since that reply. */
  readonly ask: string | undefined;
  readonly hasMedia: boolean;
  readonly hasCitations: boolean;
  /** Only where the server holds the start of the prompt. */
  readonly held: HeldPlace | undefined;
}

export interface HeldPlace {
  /** The line of the request that this one goes on from, if the log has it. */
  readonly previousLine: number | undefined;
  /** The chain leaves the log, so its start is unknown. */
  readonly startsOutside: boolean;
}

/** What the server puts before a request's own messages. */
export interface HeldPrefix extends HeldPlace {
  /** The earlier prompt, if the log has it. */
  readonly outline: PromptOutline | undefined;
  /** The items after it: its reply, or a placeholder for what the log lacks. */
  readonly reply: readonly Json[];
  /** The request's sections, with the tools and the system prompt that it inherits. */
  readonly sections: Sections;
}

/** OpenClaw ends an array here, with no sign that there was more. */
const CUT_ARRAY_LENGTH = 64;

type SegmentOutliners = Record<Segment, SegmentOutliner>;

/** Turns bodies into outlines. */
export class Outliner {
  private readonly segmentOutliners = {
    whole: new Map<Api, SegmentOutliners>(),
    masked: new Map<Api, SegmentOutliners>(),
  };

  outline(body: JsonObject, { api, masked = false, conversationId, side }: Exchange, held?: HeldPrefix): PromptOutline {
    const outliners = this.outlinersFor(api, masked || held !== undefined);
    const sections = held?.sections ?? api.sections(body);
    const systemItems = itemsOf(sections.system);
    const items = held ? [...held.reply, ...itemsOf(sections.messages)] : itemsOf(sections.messages);
    const tools = outliners.tools.outline(itemsOf(sections.tools));
    const system = outliners.system.outline(systemItems);
    const messages = held
      ? outliners.messages.outlineAfter(held.outline, items)
      : outliners.messages.outline(items, side ? undefined : conversationId);
    const totals = [tools.total, system.total, messages.total];

    const breakpoints: Breakpoint[] = [];
    let end = 0;
    for (const sums of totals) {
      for (const breakpoint of sums.breakpoints) breakpoints.push({ end: end + breakpoint.end, ttl: breakpoint.ttl });
      end += sums.blocks;
    }
    // Where the end of the prompt is left out, so is its breakpoint.
    const endIsLeftOut = blockAt(messages.list, messages.list.length - 1) === LEFT_OUT_BLOCK;
    const { lastBreakpoint } = api.cacheOptionsOf(body);
    if ((lastBreakpoint || endIsLeftOut) && breakpoints.at(-1)?.end !== end) {
      breakpoints.push({ end, ttl: ttlOf(lastBreakpoint), isTopLevel: Boolean(lastBreakpoint) });
    }

    const header = systemItems[0];
    const { start: replyStart, end: replyEnd } = lastReplyIn(items, api);
    const firstIndex = sections.messages[0]?.firstIndex;
    const countIsCut = held
      ? messages.list.cut
      : endIsLeftOut && (items.length === CUT_ARRAY_LENGTH || firstIndex === undefined);
    return {
      tools: tools.list,
      system: system.list,
      messages: messages.list,
      breakpoints: withKnownTtl(breakpoints),
      billingKey: header && isBillingBlock(header) ? fingerprint(canonical(header, api.spelling)).key : undefined,
      size: totals.reduce((sum, { size }) => sum + size, 0),
      cut: tools.list.cut || system.list.cut || messages.list.cut,
      messageCount: countIsCut ? undefined : (held?.outline?.messageCount ?? firstIndex ?? 0) + items.length,
      blocksBeforeReply: replyEnd === 0 ? undefined : messages.sumsOf(replyStart).blocks,
      replyKey: api.replyKeyOf(items.slice(replyStart, replyEnd)),
      ask: endIsLeftOut && replyEnd > 0 ? undefined : askIn(items.slice(replyEnd), api),
      hasMedia: totals.some((sums) => sums.hasMedia),
      hasCitations: totals.some((sums) => sums.hasCitations),
      held: held && { previousLine: held.previousLine, startsOutside: held.startsOutside },
    };
  }

  /** The system prompt's blocks, with the same small block in place of whatever a field of plain text says. */
  systemWithoutTextField({ system }: Sections, { api, masked = false }: Exchange): BlockList {
    const items = system.flatMap(({ items, isTextField }) => (isTextField ? items.map(() => ' ') : items));
    return this.outlinersFor(api, masked).system.outline(items).list;
  }

  /** The hash that these would have as the messages of a request. */
  hashOfMessages(items: readonly Json[], api: Api): string {
    return this.outlinersFor(api, true).messages.outlineAfter(undefined, items).list.hash;
  }

  private outlinersFor(api: Api, masked: boolean): SegmentOutliners {
    const of = (segment: Segment): SegmentOutliner => new SegmentOutliner(segment, api, masked);
    return remembered(this.segmentOutliners[masked ? 'masked' : 'whole'], api, () => ({
      tools: of('tools'),
      system: of('system'),
      messages: of('messages'),
    }));
  }
}

/** The indexes at which the assistant's last reply starts and ends. Both are 0 if there is none. */
function lastReplyIn(items: readonly Json[], api: Api): { start: number; end: number } {
  const isAssistant = (item: Json): boolean => api.roleOf(item, 'messages') === 'assistant';
  const end = items.findLastIndex(isAssistant) + 1;
  let start = Math.max(0, end - 1);
  while (api.replySpansItems && start > 0 && isAssistant(items[start - 1] as Json)) start--;
  return { start, end };
}

/** A masked breakpoint is the same object as the one that the log does show. */
function withKnownTtl(breakpoints: Breakpoint[]): Breakpoint[] {
  const shown = breakpoints.find((breakpoint) => breakpoint.ttl)?.ttl;
  return breakpoints.map((one) => (one.ttl || !shown ? one : { ...one, ttl: shown }));
}
