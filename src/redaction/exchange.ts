import type { Billing, MissReason } from '../apis/outcome';
import type { Exchange } from '../formats/exchange';
import type { History } from '../formats/history';
import type { StoredExchange } from '../formats/redacted';
import { remembered } from '../util/maps';
import type { BodyRedactor } from './body';
import { redactedHost, redactedModel } from './routes';
import type { Scrambler } from './scrambler';

/** `T` with every field required, so that a new field fails to compile here until someone decides how to redact it. */
type Decided<T> = { [Field in keyof Required<T>]: T[Field] };

function ifSet<T>(value: T | undefined, redact: (value: T) => T): T | undefined {
  return value === undefined ? undefined : redact(value);
}

/** Redacts what a log says about a request, apart from its body. */
export class ExchangeRedactor {
  private readonly hosts = new Map<string, string>();

  constructor(
    private readonly scrambler: Scrambler,
    private readonly bodies: BodyRedactor,
    /** Maps the key of each reply in the log to the key that it has once its words are scrambled. */
    private readonly replyKeys: ReadonlyMap<string, string>,
  ) {}

  exchange(exchange: Exchange): Decided<StoredExchange> {
    const { scrambler } = this;
    const { usage, partialUsage: partial } = exchange;
    return {
      id: this.text(exchange.id),
      model: this.model(exchange.model),
      host: ifSet(exchange.host, (host) => remembered(this.hosts, host, () => redactedHost(host, scrambler))),
      account: this.text(exchange.account),
      service: this.text(exchange.service),
      betas: ifSet(exchange.betas, (betas) => scrambler.parts(betas, ',')),
      sessionId: this.text(exchange.sessionId),
      onlyStores: exchange.onlyStores,
      conversationId: this.text(exchange.conversationId),
      conversationName: this.text(exchange.conversationName),
      turnId: this.text(exchange.turnId),
      side: exchange.side,
      redacted: exchange.masked,
      normalised: exchange.normalised,
      digests: ifSet(exchange.digests, ({ tools, system }) => ({ tools: this.text(tools), system: this.text(system) })),
      history: ifSet(exchange.history, (history) => this.history(history)),
      inheritedTokens: exchange.inheritedTokens,
      usage:
        usage &&
        ({
          input: usage.input,
          cacheWrite: usage.cacheWrite,
          cacheRead: usage.cacheRead,
          cacheWrite1h: usage.cacheWrite1h,
          unloggedWrite: usage.unloggedWrite,
          source: usage.source,
          passes: usage.passes,
          ...this.billing(usage),
        } satisfies Decided<typeof usage>),
      partialUsage:
        partial &&
        ({
          prompt: partial.prompt,
          input: partial.input,
          cacheWrite: partial.cacheWrite,
          cacheRead: partial.cacheRead,
          readIsAbsent: partial.readIsAbsent,
          ...this.billing(partial),
        } satisfies Decided<typeof partial>),
      failed: exchange.failed,
      responseId: this.text(exchange.responseId),
      responseModel: this.model(exchange.responseModel),
      servedBy: this.text(exchange.servedBy),
      replyKey: ifSet(exchange.replyKey, (key) => this.replyKeys.get(key) ?? scrambler.text(key)),
      missReason: ifSet(exchange.missReason, (reason) => this.missReason(reason)),
      clearedByServer: exchange.clearedByServer,
      compactsHistory: exchange.compactsHistory,
      thinkingDroppedByServer: exchange.thinkingDroppedByServer,
      reasoned: exchange.reasoned,
    };
  }

  private history(history: History): Decided<History> {
    const { settings } = history;
    return {
      previousLine: history.previousLine,
      ask: this.text(history.ask),
      compacted: history.compacted,
      resultsCleared: history.resultsCleared,
      edited: history.edited,
      clues: history.clues,
      addedBlocks: history.addedBlocks,
      added: history.added?.map(({ kind, tool, size }) => ({ kind, tool: this.text(tool), size })),
      likelyLifetime: history.likelyLifetime,
      hasGap: history.hasGap,
      settings:
        settings &&
        Object.fromEntries(
          Object.entries(settings).map(([name, value]) => [name, ifSet(value, (word) => this.bodies.choice(word))]),
        ),
    };
  }

  private billing({ output, billed, freeTokens, terms, extraPasses }: Billing): Decided<Billing> {
    return {
      output,
      billed,
      freeTokens,
      terms:
        terms &&
        ({
          tier: terms.tier,
          isFast: terms.isFast,
          isUsOnly: terms.isUsOnly,
          isFallback: terms.isFallback,
        } satisfies Decided<typeof terms>),
      extraPasses: extraPasses?.map((pass): Decided<typeof pass> => {
        const { kind, input, cacheWrite, cacheWrite1h, cacheRead } = pass;
        return { kind, input, cacheWrite, cacheWrite1h, cacheRead, output: pass.output, model: this.model(pass.model) };
      }),
    };
  }

  /** If `changed` is set, `type` is a word that the API defines, and can stay. */
  private missReason({ type, tokens, changed }: MissReason): Decided<MissReason> {
    return { type: changed ? type : this.scrambler.text(type), tokens, changed };
  }

  private text(text: string | undefined): string | undefined {
    return ifSet(text, (known) => this.scrambler.text(known));
  }

  private model(model: string | undefined): string | undefined {
    return ifSet(model, (known) => redactedModel(known, this.scrambler));
  }
}
