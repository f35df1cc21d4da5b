import { LRUCache } from 'lru-cache';
import type { HistoryLink, Section, Sections } from '../apis/api';
import type { Outcome } from '../apis/outcome';
import { replyIn } from '../apis/response';
import { itemsOf } from '../apis/sections';
import type { Segment } from '../apis/terms';
import type { Exchange } from '../formats/exchange';
import type { Json, JsonObject } from '../util/json';
import { remembered } from '../util/maps';
import { LEFT_OUT } from '../log/placeholders';
import type { HeldPrefix, PromptOutline } from './outline';

/** Reads a call's text from disk again. It throws if the log no longer holds it. */
export interface CallSource {
  bodyOf(exchange: Exchange): JsonObject;
  responseOf(exchange: Exchange): Json | undefined;
  /** To be called when the text is not what was read before. */
  changed(): never;
}

/** A call whose prompt and reply the server keeps, so that a later request can go on from them. */
interface KeptCall {
  readonly exchange: Exchange;
  readonly outline: PromptOutline;
  /** The model answered it. If the log then shows no reply, the log has left that out. */
  readonly hasReply: boolean;
  /** The call that it went on from, `outside` if the log lacks that, or undefined if its body is whole. */
  readonly parent: KeptCall | 'outside' | undefined;
  /** The first call of its chain, whose body is whole. Undefined if the chain leaves the log. */
  readonly root: Exchange | undefined;
}

const UNKNOWN_SECTION: Section = { field: 'history', items: [LEFT_OUT], firstIndex: undefined };
const RECENT_ROOTS = 64;

/**
 * Follows the history that a server holds. A request's outline builds on that of the one before it, so the work
 * grows with the log. The whole text of a chain is put together only when a diff needs it.
 */
export class HeldHistory {
  private readonly byId = new Map<string, KeptCall>();
  /** A conversation's id names ever later calls, so what it named for each request is noted. */
  private readonly parents = new Map<Exchange, KeptCall | 'outside'>();
  private readonly roots = new LRUCache<Exchange, Sections>({
    max: RECENT_ROOTS,
    memoMethod: (root) => {
      const sections = root.api.sections(this.source.bodyOf(root));
      return { ...sections, messages: sections.messages.map((section) => ({ ...section, items: [] })) };
    },
  });

  constructor(private readonly source: CallSource) {}

  /** Undefined for a request whose body is whole. */
  prefixOf(exchange: Exchange, body: JsonObject): HeldPrefix | undefined {
    const link = exchange.api.history?.linkOf(body);
    if (!link) return undefined;
    const parent = remembered(this.parents, exchange, () => this.byId.get(link.id) ?? 'outside');
    const known = parent === 'outside' ? undefined : parent;
    return {
      previousLine: known?.exchange.onlyStores ? undefined : known?.exchange.span.line,
      startsOutside: known?.root === undefined,
      outline: known?.outline,
      reply: this.itemsAfter(parent),
      sections: this.withInherited(exchange.api.sections(body), known?.root, link),
    };
  }

  /** Notes a call that later requests may go on from. */
  add(exchange: Exchange, body: JsonObject, outline: PromptOutline, { responseId, failed }: Outcome): void {
    const { api, onlyStores } = exchange;
    if (!api.history || failed || !(onlyStores || api.history.isKept(body))) return;
    const parent = this.parents.get(exchange);
    const call = {
      exchange,
      outline,
      hasReply: !onlyStores && !api.history.isWarmUp?.(body),
      parent,
      root: parent === 'outside' ? undefined : parent ? parent.root : exchange,
    };
    const link = api.history.linkOf(body);
    if (responseId !== undefined) this.byId.set(responseId, call);
    if (link?.grows) this.byId.set(link.id, call);
  }

  /** All the messages that the server puts before a request's own. */
  messagesBefore(exchange: Exchange): Json[] {
    const steps: (readonly Json[])[] = [];
    for (let call = this.parents.get(exchange); call; call = call === 'outside' ? undefined : call.parent) {
      steps.push(this.itemsAfter(call));
      if (call !== 'outside')
        steps.push(itemsOf(call.exchange.api.sections(this.source.bodyOf(call.exchange)).messages));
    }
    return steps.reverse().flat();
  }

  private itemsAfter(call: KeptCall | 'outside'): readonly Json[] {
    if (call === 'outside') return [LEFT_OUT];
    const { exchange, hasReply } = call;
    if (!hasReply) return [];
    const reply = replyIn(this.source.responseOf(exchange), exchange.api);
    return reply.length > 0 ? reply : [LEFT_OUT];
  }

  private withInherited(own: Sections, root: Exchange | undefined, { holdsHead }: HistoryLink): Sections {
    const first = root && this.roots.memo(root);
    if (holdsHead) {
      const headOf = (segment: Segment): readonly Section[] =>
        itemsOf(own[segment]).length > 0 ? own[segment] : (first?.[segment] ?? [UNKNOWN_SECTION]);
      return { ...own, tools: headOf('tools'), system: headOf('system') };
    }
    // A system prompt that was sent among the messages is held with them.
    const amongMessages = first?.system.filter(({ field }) => field === first.messages[0]?.field) ?? [];
    return { ...own, system: [...own.system, ...amongMessages] };
  }
}
