import type { Prefixes } from '../analysis/cache';
import type { Request } from '../analysis/model';
import { keyOfName, startsPosition } from '../analysis/prefix';
import { firstPassOf, promptTokensOf } from '../apis/outcome';
import { USUAL_TTL } from '../apis/terms';
import { EMPTY_KEY, fold } from '../prompt/fold';
import type { Breakpoint } from '../prompt/outline';
import { type Block, type Draft, sizeOf } from './draft';
import { keyAfter } from './text';

/** A draft as its host's cache sees it. */
export interface DraftPrefixes extends Prefixes {
  readonly length: number;
  /** The size of the whole prompt, with any part that cannot be cached. */
  readonly tokens: number;
  tokensAt(end: number): number;
}

/** Without the cache key, which is part of the route. */
export const settingsKeyOf = ({ outline }: Request): number =>
  outline?.cacheKey?.otherSettings ?? outline?.settingsKey ?? 0;

export const cacheKeyOf = ({ outline }: Request): number => outline?.cacheKey?.name ?? 0;

export const hostKeyOf = ({ exchange: { host, account, servedBy } }: Request): number =>
  fold(fold(keyOfName(host), keyOfName(account)), keyOfName(servedBy));

/** The tools and the system prompt, in the order in which the host reads them. */
export function headOf({ tools, system, request: { rules } }: Draft): Block[] {
  const cacheable = rules.cachesTextField ? system : system.filter(({ isInTextField }) => !isInTextField);
  return rules.systemComesFirst ? [...cacheable, ...tools] : [...tools, ...cacheable];
}

/** With `settingsComeFirst`, other settings lose the whole prompt, and not only its messages. */
export function prefixesOfDraft(draft: Draft, settingsComeFirst: boolean): DraftPrefixes {
  if (draft.ttlWithoutPrompt) return prefixesByUsage(draft);
  const { rules, exchange, tokensPerByte } = draft.request;
  const [keys, sizes, positions] = [[EMPTY_KEY], [0], [0]];
  const entryEnds: Breakpoint[] = [];
  let key = fold(fold(keyOfName(exchange.model), hostKeyOf(draft.hostFrom)), cacheKeyOf(draft.cacheKeyFrom));
  let size = 0;

  const head = headOf(draft);
  for (const blocks of [head, draft.messages]) {
    if (settingsComeFirst || blocks !== head) key = fold(key, settingsKeyOf(draft.settingsFrom));
    let before: Block | undefined;
    for (const block of blocks) {
      const { lines, mark } = block;
      if (rules.readsAnyPrefix && lines) {
        let sizeSoFar = size;
        for (const line of lines) {
          keys.push((key = keyAfter(key, line)));
          sizes.push((sizeSoFar += line.size));
        }
        sizes[sizes.length - 1] = size += block.size;
      } else {
        keys.push((key = fold(key, block.key)));
        sizes.push((size += block.size));
        positions.push(Number(startsPosition(block, before)));
      }
      before = block;
      if (mark) entryEnds.push({ end: keys.length - 1, ttl: mark });
    }
  }

  const length = keys.length - 1;
  if (rules.storesUnasked && !draft.storesOnlyAtMarks && entryEnds.at(-1)?.end !== length)
    entryEnds.push({ end: length, ttl: USUAL_TTL });
  const neverCached = sizeOf(draft.tools) + sizeOf(draft.system) - sizeOf(head);
  return {
    length,
    entryEnds,
    tokens: Math.round((size + neverCached) * tokensPerByte),
    keyAt: (end) => keys[end] as number,
    tokensAt: (end) => Math.round((sizes[end] as number) * tokensPerByte),
    positionsAt: (end) => (rules.readsAnyPrefix ? 0 : (positions[end] as number)),
  };
}

/** For a log that lacks the prompt: what the predecessor cached, unless a break shows a change, and then its own entry. */
function prefixesByUsage({ request, ttlWithoutPrompt: ttl }: Draft): DraftPrefixes {
  const { previous, usage } = request;
  const entries = previous && onlyAppends(request, previous) ? [previous, request] : [request];
  const tokens = usage ? promptTokensOf(firstPassOf(usage)) : 0;
  return {
    length: entries.length,
    entryEnds: [{ end: entries.length, ttl }],
    tokens,
    keyAt: (end) => fold(EMPTY_KEY, (entries[end - 1] as Request).number),
    tokensAt: (end) => (end === 0 ? 0 : Math.min(tokens, entrySizeOf(entries[end - 1] as Request))),
    positionsAt: () => 1,
  };
}

/** Whether nothing in the log shows that it changed what its predecessor had sent. */
export function onlyAppends({ break: broke, exchange }: Request, previous: Request): boolean {
  const { compacted, resultsCleared, edited } = exchange.history ?? {};
  if (compacted || resultsCleared || edited || exchange.model !== previous.exchange.model) return false;
  return !broke || broke.cause === 'unexplained' || (broke.cause === 'expired' && broke.divergences.length === 0);
}

/** A host that never caches shows no entry, and should have had one of the whole prompt. */
function entrySizeOf({ cached, measured, rules, outline }: Request): number {
  return cached?.tokens || (measured && (rules.storesUnasked || !outline) ? promptTokensOf(firstPassOf(measured)) : 0);
}
