import { LRUCache } from 'lru-cache';
import { BILLING_HEADER } from '../../apis/billing-header';
import { withMediaDigests } from '../../apis/media';
import { SEGMENTS } from '../../apis/terms';
import type { Exchange } from '../../formats/exchange';
import { holdsMask } from '../../log/placeholders';
import { canonicalOf, loggedKey, type Prompt, type PromptBlock, type PromptSettings } from '../../prompt/prompt';
import { segmentsUnder } from '../../providers/cache-rules';
import type { Outline, OutlinedRequest } from '../../providers/outlined-request';
import { dig, type Json, sortedJson } from '../../util/json';
import { remembered } from '../../util/maps';
import { textExcerpt, valueExcerpt } from '../differences/excerpt';
import { codePointsBefore, textDivergenceOf } from '../differences/text-divergence';
import { commonStart, divergenceOfValues } from '../differences/value-divergence';
import { volatileValueIn } from '../differences/volatile-value';
import type { Divergence, Position, PromptSource } from '../model';
import { headLength, startOf } from '../prefix';
import { type DiffedPrompt, segmentDivergence } from './segment';

/** Compares prompts, reading their text only where it must, and each pair only once. */
export class Differ {
  /** By the later request's exchange: the answers to the questions that were asked about it. */
  private readonly answers = new WeakMap<object, Map<string, unknown>>();
  private readonly recentPrompts = new LRUCache<Exchange, Prompt, OutlinedRequest>({
    max: 2,
    memoMethod: (_exchange, _stale, { context }) => this.source(context),
  });

  constructor(private readonly source: PromptSource) {}

  /** Hands over a prompt that is in memory, so that the next comparison need not read it from disk. */
  offer({ exchange }: OutlinedRequest, prompt: Prompt): void {
    this.recentPrompts.set(exchange, prompt);
  }

  /** The first divergence in each segment, in cache order, within the first `end` blocks of `earlier`. */
  divergences(earlier: OutlinedRequest, later: OutlinedRequest, end: number): Divergence[] {
    const model = modelDivergence(earlier, later);
    // Another provider's API spells everything in its own way, and none of that is a change to fix.
    if (model && earlier.exchange.api !== later.exchange.api) return [model];
    const visible = this.once(earlier, later, `divergences ${end}`, (a, b) => {
      const masked = earlier.exchange.masked === true || later.exchange.masked === true;
      const [tools, system, messages] = SEGMENTS.map((segment) =>
        segmentDivergence(segment, a, b, { start: startOf(a.outline, segment), end, masked }),
      );
      const [keyA, keyB] = [a.outline.settingsKey, b.outline.settingsKey];
      const settings =
        keyA === undefined || keyB === undefined || keyA === keyB ? undefined : settingsDivergence(a, b, 'keyed');
      // Settings are part of the key of the messages, so they do not matter if no message was cached. But on some
      // models they are part of every key, so they are still reported if nothing else differs.
      const isIrrelevant = settings && settings.blocksBefore >= end && (tools ?? system);
      return {
        tools,
        system,
        messages,
        settings: isIrrelevant
          ? undefined
          : settings && { ...settings, isCacheKey: settings.path === later.rules.cacheKeyField },
      };
    });
    const inSegments = segmentsUnder(earlier.rules).flatMap((segment) =>
      segment === 'messages'
        ? [visible?.settings, visible?.messages]
        : (visible?.[segment] ?? digestDivergence(segment, earlier, later)),
    );
    return [model, ...inSegments].filter((divergence) => divergence !== undefined);
  }

  billingDivergence(earlier: OutlinedRequest, later: OutlinedRequest): Divergence | undefined {
    return this.once(earlier, later, 'billing', (a, b) => {
      const [before, after] = [a.prompt().billing, b.prompt().billing];
      const value = before && after && divergenceOfValues(canonicalOf(before), canonicalOf(after), false);
      const text = value && textDivergenceOf(value);
      if (!text) return undefined;
      const position = { segment: 'billing', block: 0, inner: ['text'], index: text.indexes[1] } as const;
      return {
        segment: 'system',
        cause: 'volatile-value',
        change: 'edited',
        values: volatileValueIn(text)?.values,
        name: BILLING_HEADER,
        path: 'system[0].text',
        item: 'system[0]',
        subject: BILLING_HEADER,
        offset: codePointsBefore(text.after, position.index),
        ...textExcerpt(text),
        positions: { before: position, after: position },
        blocksBefore: startOf(a.outline, 'system'),
      };
    });
  }

  suspectSettingDivergence(earlier: OutlinedRequest, later: OutlinedRequest): Divergence | undefined {
    if (earlier.outline?.suspectSettingsKey === later.outline?.suspectSettingsKey || earlier.rules !== later.rules)
      return undefined;
    return this.once(earlier, later, 'suspect setting', (a, b) => settingsDivergence(a, b, 'suspect'));
  }

  /** The path of the first earlier message block in which the API's suspect field has changed. */
  suspectFieldPath(earlier: OutlinedRequest, later: OutlinedRequest): string | undefined {
    const field = later.exchange.api.suspectField;
    if (field === undefined) return undefined;
    const valueIn = (block: PromptBlock | undefined): Json | undefined => dig(block?.raw, loggedKey(block?.raw, field));
    return this.once(earlier, later, 'suspect field', (a, b) => {
      const [before, after] = [a.prompt().blocks('messages'), b.prompt().blocks('messages')];
      const changed = after.find((block, index) => index < before.length && valueIn(block) !== valueIn(before[index]));
      return changed && `${changed.path}.${field}`;
    });
  }

  /** Whether either prompt has a masked value, behind which they could differ. */
  eitherIsMasked(earlier: OutlinedRequest, later: OutlinedRequest): boolean {
    const isMasked = ({ prompt }: DiffedPrompt): boolean => {
      let masked = false;
      JSON.stringify(withMediaDigests(prompt().body), (key, value: unknown) => {
        // A masked image comes with its hash.
        masked ||= typeof value === 'string' && key !== 'data' && holdsMask(value);
        return value;
      });
      return masked;
    };
    return this.once(earlier, later, 'masked', (a, b) => isMasked(a) || isMasked(b)) === true;
  }

  /** The path of a block, counted through all segments. */
  pathOfBlock(request: OutlinedRequest, block: number): string | undefined {
    // The messages that the server holds have no path in the body.
    if (request.outline?.held && block >= headLength(request.outline)) return undefined;
    return this.once(request, request, `path ${block}`, ({ outline, prompt }) => {
      let index = block;
      for (const segment of segmentsUnder(outline)) {
        if (index < outline[segment].length) return prompt().blocks(segment)[index]?.path;
        index -= outline[segment].length;
      }
      return undefined;
    });
  }

  /** Answers a question about two requests, and remembers the answer. Undefined if either has no prompt. */
  private once<T>(
    earlier: OutlinedRequest,
    later: OutlinedRequest,
    question: string,
    answer: (a: DiffedPrompt, b: DiffedPrompt) => T,
  ): T | undefined {
    if (!earlier.outline || !later.outline) return undefined;
    const answers = this.answers.get(later.exchange) ?? new Map<string, unknown>();
    this.answers.set(later.exchange, answers);
    const key = `${earlier.exchange.span.line} ${question}`;
    const [a, b] = [this.diffed(earlier, earlier.outline), this.diffed(later, later.outline)];
    return remembered(answers, key, () => answer(a, b)) as T;
  }

  private diffed(request: OutlinedRequest, outline: Outline): DiffedPrompt {
    return { outline, prompt: () => this.recentPrompts.memo(request.exchange, { context: request }) };
  }
}

function samePositions(segment: Position['segment'], inner: Position['inner'], index: number): Divergence['positions'] {
  const position = { segment, block: 0, inner, index };
  return { before: position, after: position };
}

function modelDivergence(earlier: OutlinedRequest, later: OutlinedRequest): Divergence | undefined {
  const [before, after] = [earlier.exchange.model, later.exchange.model];
  if (before === undefined || after === undefined || before === after) return undefined;
  return {
    segment: 'model',
    cause: 'model-changed',
    change: 'edited',
    path: 'model',
    item: 'model',
    subject: '',
    offset: undefined,
    ...valueExcerpt(before, after),
    positions: earlier.outline && later.outline && samePositions('model', [], commonStart(before, after)),
    blocksBefore: 0,
  };
}

function settingsDivergence(earlier: DiffedPrompt, later: DiffedPrompt, kind: keyof PromptSettings): Divergence {
  const [before, after] = [earlier.prompt().settingsByKind[kind], later.prompt().settingsByKind[kind]];
  const path =
    Object.keys({ ...before, ...after }).find((key) => sortedJson(before[key]) !== sortedJson(after[key])) ?? '';
  const within = divergenceOfValues(before[path] ?? null, after[path] ?? null, false);
  return {
    segment: 'settings',
    cause: 'params-changed',
    change: 'edited',
    path,
    item: path,
    subject: path,
    offset: undefined,
    ...valueExcerpt(before[path], after[path]),
    positions: samePositions(
      'settings',
      [path, ...(within?.inner ?? [])],
      within?.kind === 'strings' ? within.indexes[1] : 0,
    ),
    blocksBefore: headLength(earlier.outline),
  };
}

/** Where the log leaves a segment out, the producer's digests still tell that it changed. */
function digestDivergence(
  segment: 'tools' | 'system',
  earlier: OutlinedRequest,
  later: OutlinedRequest,
): Divergence | undefined {
  const [before, after] = [earlier.exchange.digests?.[segment], later.exchange.digests?.[segment]];
  if (!before || !after || before === after) return undefined;
  return {
    segment,
    cause: `${segment}-changed`,
    change: 'digest',
    path: segment,
    item: segment,
    subject: '',
    offset: undefined,
    ...valueExcerpt(undefined, undefined),
    positions: undefined,
    blocksBefore: earlier.outline ? startOf(earlier.outline, segment) : 0,
  };
}
