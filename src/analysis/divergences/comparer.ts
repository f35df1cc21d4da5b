import { LRUCache } from 'lru-cache';
import { BILLING_HEADER } from '../../apis/billing-header';
import { withMediaDigests } from '../../apis/media';
import { SEGMENTS } from '../../apis/terms';
import type { Exchange } from '../../formats/exchange';
import { dig, type Json, sortedJson } from '../../log/json';
import { remembered } from '../../log/maps';
import { holdsMask } from '../../log/placeholders';
import { canonicalOf, loggedKey, type Prompt, type PromptBlock, type PromptSettings } from '../../prompt/prompt';
import type { Outline, OutlinedRequest } from '../../providers/outlined-request';
import { textExcerpt, valueExcerpt } from '../compare/excerpt';
import { codePointsBefore, textDivergenceOf } from '../compare/text-divergence';
import { commonStart, divergenceOfValues } from '../compare/value-divergence';
import { volatileValueIn } from '../compare/volatile-value';
import type { Divergence, Position, PromptSource } from '../model';
import { headLength } from '../prefix';
import { likeness } from './likeness';
import { type Compared, segmentDivergence } from './segment';

/** Compares prompts, reading their text only where it must, and each pair only once. */
export class Comparer {
  private readonly known = new WeakMap<object, Map<string, unknown>>();
  private readonly recent = new LRUCache<Exchange, Prompt, OutlinedRequest>({
    max: 2,
    memoMethod: (_exchange, _stale, { context }) => this.source(context),
  });

  constructor(private readonly source: PromptSource) {}

  /** A prompt that the next question then need not read from disk. */
  offer({ exchange }: OutlinedRequest, prompt: Prompt): void {
    this.recent.set(exchange, prompt);
  }

  /** The first difference in each segment, in cache order, within the first `end` blocks of `old`. */
  divergences(old: OutlinedRequest, fresh: OutlinedRequest, end: number): Divergence[] {
    const model = modelDivergence(old, fresh);
    // Another provider's API spells everything in its own way, and none of that is a change to fix.
    if (model && old.exchange.api !== fresh.exchange.api) return [model];
    const visible = this.once(old, fresh, `divergences ${end}`, (a, b) => {
      const redacted = old.exchange.redacted === true || fresh.exchange.redacted === true;
      let start = 0;
      const [tools, system, messages] = SEGMENTS.map((segment) => {
        const scope = { start, end, redacted };
        start += a.outline[segment].length;
        return segmentDivergence(segment, a, b, scope);
      });
      const settings =
        a.outline.settingsKey === undefined ||
        b.outline.settingsKey === undefined ||
        a.outline.settingsKey === b.outline.settingsKey
          ? undefined
          : settingsDivergence(a, b, 'keyed');
      // Settings key the messages. On some models they key all, so they stay in where nothing else differs.
      const isMoot = settings && settings.blocksBefore >= end && (tools ?? system);
      return { tools, system, messages, settings: isMoot ? undefined : settings };
    });
    return [
      model,
      visible?.tools ?? digestDivergence('tools', old, fresh),
      visible?.system ?? digestDivergence('system', old, fresh),
      visible?.settings,
      visible?.messages,
    ].filter((divergence) => divergence !== undefined);
  }

  billingDivergence(old: OutlinedRequest, fresh: OutlinedRequest): Divergence | undefined {
    return this.once(old, fresh, 'billing', (a, b) => {
      const [before, after] = [a.prompt().billing, b.prompt().billing];
      const difference = before && after && divergenceOfValues(canonicalOf(before), canonicalOf(after), false);
      const text = difference && textDivergenceOf(difference);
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
        blocksBefore: a.outline.tools.length,
      };
    });
  }

  suspectSettingDivergence(old: OutlinedRequest, fresh: OutlinedRequest): Divergence | undefined {
    if (old.outline?.suspectSettingsKey === fresh.outline?.suspectSettingsKey || old.rules !== fresh.rules)
      return undefined;
    return this.once(old, fresh, 'suspect setting', (a, b) => settingsDivergence(a, b, 'suspect'));
  }

  /** The path of the first earlier message block in which the API's suspect field has changed. */
  suspectFieldPath(old: OutlinedRequest, fresh: OutlinedRequest): string | undefined {
    const field = fresh.exchange.api.suspectField;
    if (field === undefined) return undefined;
    const valueIn = (block: PromptBlock | undefined): Json | undefined => dig(block?.raw, loggedKey(block?.raw, field));
    return this.once(old, fresh, 'suspect field', (a, b) => {
      const [before, after] = [a.prompt().blocks('messages'), b.prompt().blocks('messages')];
      const changed = after.find((block, index) => index < before.length && valueIn(block) !== valueIn(before[index]));
      return changed && `${changed.path}.${field}`;
    });
  }

  /** Whether either prompt has a masked value, behind which they could differ. */
  eitherIsMasked(old: OutlinedRequest, fresh: OutlinedRequest): boolean {
    const isMasked = ({ prompt }: Compared): boolean => {
      let masked = false;
      JSON.stringify(withMediaDigests(prompt().body), (key, value: unknown) => {
        // A masked image comes with its hash.
        masked ||= typeof value === 'string' && key !== 'data' && holdsMask(value);
        return value;
      });
      return masked;
    };
    return this.once(old, fresh, 'masked', (a, b) => isMasked(a) || isMasked(b)) === true;
  }

  /** The size of what two prompts would share within the first `end` blocks, but for their changing values. */
  alikeSize(old: OutlinedRequest, fresh: OutlinedRequest, end: number): number {
    return this.once(old, fresh, `alike ${end}`, (a, b) => likeness(a, b, end)) ?? 0;
  }

  /** The path of a block, counted through all segments. */
  pathOfBlock(logged: OutlinedRequest, block: number): string | undefined {
    // The messages that the server holds have no path in the body.
    if (logged.outline?.held && block >= headLength(logged.outline)) return undefined;
    return this.once(logged, logged, `path ${block}`, ({ outline, prompt }) => {
      let index = block;
      for (const segment of SEGMENTS) {
        if (index < outline[segment].length) return prompt().blocks(segment)[index]?.path;
        index -= outline[segment].length;
      }
      return undefined;
    });
  }

  private once<T>(
    old: OutlinedRequest,
    fresh: OutlinedRequest,
    question: string,
    answer: (a: Compared, b: Compared) => T,
  ): T | undefined {
    if (!old.outline || !fresh.outline) return undefined;
    const answers = this.known.get(fresh.exchange) ?? new Map<string, unknown>();
    this.known.set(fresh.exchange, answers);
    const key = `${old.exchange.span.line} ${question}`;
    const [a, b] = [this.compared(old, old.outline), this.compared(fresh, fresh.outline)];
    return remembered(answers, key, () => answer(a, b)) as T;
  }

  private compared(logged: OutlinedRequest, outline: Outline): Compared {
    return { outline, prompt: () => this.recent.memo(logged.exchange, { context: logged }) };
  }
}

function headPositions(segment: Position['segment'], inner: Position['inner'], index: number): Divergence['positions'] {
  const position = { segment, block: 0, inner, index };
  return { before: position, after: position };
}

function modelDivergence(old: OutlinedRequest, fresh: OutlinedRequest): Divergence | undefined {
  const [before, after] = [old.exchange.model, fresh.exchange.model];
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
    positions: old.outline && fresh.outline && headPositions('model', [], commonStart(before, after)),
    blocksBefore: 0,
  };
}

function settingsDivergence(old: Compared, fresh: Compared, kind: keyof PromptSettings): Divergence {
  const [before, after] = [old.prompt().settingsByKind[kind], fresh.prompt().settingsByKind[kind]];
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
    positions: headPositions('settings', [path, ...(within?.inner ?? [])], within?.indexes?.[1] ?? 0),
    blocksBefore: headLength(old.outline),
  };
}

/** Where the log leaves a segment out, the producer's digests still tell that it changed. */
function digestDivergence(
  segment: 'tools' | 'system',
  old: OutlinedRequest,
  fresh: OutlinedRequest,
): Divergence | undefined {
  const [before, after] = [old.exchange.digests?.[segment], fresh.exchange.digests?.[segment]];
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
    blocksBefore: segment === 'tools' ? 0 : (old.outline?.tools.length ?? 0),
  };
}
