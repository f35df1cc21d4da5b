import { askIn } from '../formats/ask';
import type { Exchange } from '../formats/exchange';
import { holdsPlaceholder, isPlaceholder } from '../formats/redaction';
import { replyKeyOf } from '../formats/reply-key';
import { type JsonObject, sortedJson } from '../log/json';
import { type Block, isBillingBlock, keyOf, LEFT_OUT_BLOCK, roleOf, type Ttl, ttlOf } from './block';
import { type BlockList, BlockLists } from './block-list';
import type { CacheRules } from './cache-rules';
import { canonical } from './canonical';
import { type Dialect, type Segment, settingsOf } from './dialect';
import { dialectOf } from './dialects';
import { Memo } from './memo';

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

/** OpenClaw ends an array here, with no sign that there was more. */
const CUT_ARRAY_LENGTH = 64;

/** Turns bodies into outlines. An item that the parser hands back again is not digested again. */
export class Outliner {
  private readonly lists = new BlockLists();
  private readonly memos = new Map<string, Memo>();

  outline(body: JsonObject, { model, redacted = false }: Exchange): Outline {
    const dialect = dialectOf(body, model);
    const memo = this.memoFor(dialect, redacted);
    const sections = dialect.sections(body);
    const messages = sections.messages.items;
    const lastAssistant = messages.findLastIndex((message) => roleOf(message) === 'assistant');

    const breakpoints: Breakpoint[] = [];
    let end = 0;
    let size = 0;
    let stem: number | undefined;
    let hasMedia = false;
    let hasCitations = false;
    const listOf = (segment: Segment): BlockList => {
      const blocks: Block[] = [];
      sections[segment].items.forEach((item, index) => {
        if (segment === 'messages' && index === lastAssistant) stem = blocks.length;
        const digested = memo.digest(item, segment);
        for (const marker of digested.markers) breakpoints.push({ end: end + marker.index + 1, ttl: marker.ttl });
        for (const block of digested.blocks) {
          blocks.push(block);
          size += block.size;
        }
        end += digested.blocks.length;
        hasMedia ||= digested.hasMedia;
        hasCitations ||= digested.hasCitations;
      });
      return memo.share(segment, this.lists.of(blocks));
    };
    const lists = { tools: listOf('tools'), system: listOf('system'), messages: listOf('messages') };

    const rules = memo.rulesFor(model, body.prompt_cache_retention === '24h');
    const last = messages.at(-1);
    // Where the end of the prompt is left out, so is its marker.
    const endIsLeftOut = last !== undefined && memo.digest(last, 'messages').blocks.includes(LEFT_OUT_BLOCK);
    if ((body.cache_control || rules.automatic || endIsLeftOut) && breakpoints.at(-1)?.end !== end) {
      breakpoints.push({ end, ttl: rules.automatic ? '5m' : ttlOf(body.cache_control) });
    }

    const settings = sortedJson(settingsOf(body, dialect));
    const header = sections.system.items[0];
    const countIsCut = endIsLeftOut && (messages.length === CUT_ARRAY_LENGTH || isPlaceholder(body.messages));
    return {
      tools: lists.tools,
      system: lists.system,
      messages: lists.messages,
      rules,
      breakpoints: withKnownTtl(breakpoints),
      settingsKey: redacted && holdsPlaceholder(settings) ? undefined : memo.settingsKey(settings),
      billingKey: header && isBillingBlock(header) ? keyOf(JSON.stringify(canonical(header))) : undefined,
      size,
      cut: lists.tools.cut || lists.system.cut || lists.messages.cut,
      messageCount: countIsCut ? undefined : (sections.messages.firstIndex ?? 0) + messages.length,
      stem,
      replyKey: replyKeyOf(messages[lastAssistant]),
      ask: endIsLeftOut && lastAssistant >= 0 ? undefined : askIn(messages.slice(lastAssistant + 1)),
      hasMedia,
      hasCitations,
    };
  }

  private memoFor(dialect: Dialect, redacted: boolean): Memo {
    const key = dialect.name + String(redacted);
    const memo = this.memos.get(key) ?? new Memo(dialect, redacted);
    this.memos.set(key, memo);
    return memo;
  }
}

/** A masked marker is the same object as the one that the log does show. */
function withKnownTtl(breakpoints: Breakpoint[]): Breakpoint[] {
  const shown = breakpoints.find((breakpoint) => breakpoint.ttl)?.ttl;
  return breakpoints.map(({ end, ttl }) => ({ end, ttl: ttl ?? shown }));
}
