import type { Request } from '../analysis/model';
import { firstPassOf } from '../apis/outcome';
import type { HashedBlock } from '../prompt/block';
import { blockAt, type BlockList, commonLength, sizeUpTo } from '../prompt/block-list';
import type { Outline } from '../providers/outlined-request';
import { remembered } from '../util/maps';
import { afterCompaction, type Growth, growthOf, opening, promptSizeOf } from './growth';
import { type Compaction, compactionAt, LONG_CONTEXT } from './long-context';
import { type ByGroup, groupOf, keyOfThing, type Part, START, type Thing, thingOf, UNPLACED } from './thing';
import { type ToolUse, toolUseIn } from './unused-tools';

/**
 * What one request put on top of the context that it went on from, and how far up it read. Sizes are in bytes where the
 * log has the prompts, and else in tokens. They leave out the tools and the system prompt of a logged prompt.
 *
 *     layer 0   start: 0 to 9,000
 *     layer 1   on layer 0   reply: to 9,200   Bash: to 12,000    read to 9,000 in layer 0
 *     layer 2   on layer 1   reply: to 12,300  user: to 12,350    read to 12,000 in layer 1
 */
export interface Layer {
  /** The layer that it lies on, or -1. */
  on: number;
  from: number;
  /** In pairs: an index into `things`, and where that thing ends. */
  parts: number[];
  /** The share that is left of all below it. Without this, that is whole up to `from`. */
  kept?: ByGroup;
  /** The layer in which its read ended, and where. */
  readIn: number;
  readTo: number;
  /** How much it read of its tools and its system prompt, and the share of those that this is. */
  head?: [size: number, share: number];
  /** How much it read of what the log leaves out. */
  unseen?: number;
  /** The share of its read that lay beyond `LONG_CONTEXT`. */
  beyond?: number;
}

/** What the requests of a log carried. It is plain data with no prices, from which any of them can be added up. */
export interface Contexts {
  things: Thing[];
  /** One for each request, in their order. */
  layers: Layer[];
  tools: ToolUse;
  compactions: Compaction[];
}

/** What is needed of a layer only while later ones are put on it. */
interface Standing {
  index: number;
  /** A read that goes further than this ends in it, or above it. */
  from: number;
  to: number;
  below: Standing | undefined;
  /** A layer further down. These form a skew-binary list, in which a search takes logarithmic time. */
  farBelow: Standing | undefined;
  depth: number;
  /** In a session file: the tokens of the whole context. */
  sizes: ByGroup;
  /** The tokens of its conversation's first prompt, or 0 if the log lacks that. */
  start: number;
  /** In a logged prompt: the number of message blocks before the first reply. */
  openingBlocks: number;
}

/** Where some of a context was dropped, a read of this much of the rest counts as one of all the rest. */
const NEARLY_ALL = 0.9;

export function contextsOf(requests: readonly Request[]): Contexts {
  const stack = new LayerStack();
  for (const request of requests) stack.add(request);
  const { things, layers, compactions } = stack;
  return { things, layers, compactions, tools: toolUseIn(requests, stack.called) };
}

export function largestAddedBy({ things, layers }: Contexts, request: number): Thing | undefined {
  const { from = 0, parts = [] } = layers[request] ?? {};
  let largest: Part | undefined;
  for (let at = 0; at < parts.length; at += 2) {
    const size = (parts[at + 1] as number) - (parts[at - 1] ?? from);
    if (size > (largest?.size ?? 0)) largest = { thing: things[parts[at] as number] as Thing, size };
  }
  return largest?.thing;
}

class LayerStack {
  readonly things: Thing[] = [];
  readonly layers: Layer[] = [];
  readonly compactions: Compaction[] = [];
  readonly called = new Set<string>();
  private readonly thingIndexes = new Map<string, number>();
  /** By request number. */
  private readonly standings = new Map<number | undefined, Standing>();

  add(request: Request): void {
    const { outline, previous, usage } = request;
    const before = this.standings.get(previous?.number);
    // Bytes and tokens do not stack.
    const base = !previous?.outline === !outline ? before : undefined;
    const { layer, standing } = outline ? this.fromPrompt(request, outline, base) : this.fromRows(request, base);
    const isStart = standing.depth === 0 && layer.parts.length <= 2 && this.things[layer.parts[0] ?? -1] !== UNPLACED;
    standing.start = before?.start ?? (isStart ? (promptSizeOf(request) ?? 0) : 0);
    this.standings.set(request.number, standing);

    const tokensRead = usage ? firstPassOf(usage).cacheRead : 0;
    let rest = outline ? Math.round(tokensRead / request.tokensPerByte) : tokensRead;
    if (outline && rest > 0) {
      const head = outline.size - sizeUpTo(outline.messages, outline.messages.length);
      if (head > 0) layer.head = [Math.min(rest, head), outline.tools.length > 0 ? Math.min(1, rest / head) : 0];
      rest -= Math.min(rest, head);
    }
    const end = layerAt(standing, rest);
    if (end) {
      layer.readIn = end.index;
      layer.readTo = Math.max(Math.min(rest, end.to), (this.layers[end.index] ?? layer).from);
    }
    if (rest > standing.to && (!outline || outline.cut)) layer.unseen = rest - standing.to;
    if (tokensRead > LONG_CONTEXT && promptSizeOf(request)) layer.beyond = 1 - LONG_CONTEXT / tokensRead;

    const compaction = compactionAt(request, this.layers.length, standing.start);
    if (compaction) this.compactions.push(compaction);
    this.layers.push(layer);
  }

  private fromRows(request: Request, base: Standing | undefined): { layer: Layer; standing: Standing } {
    const { previous, exchange } = request;
    const tokens = promptSizeOf(request);
    const isCompacted = exchange.history?.compacted || previous?.exchange.compactsHistory;
    const below = isCompacted || !base?.to ? undefined : base;
    let growth: Growth;
    if (tokens === undefined) growth = { parts: [] };
    else if (below && previous) growth = growthOf(request, previous, tokens, below.sizes);
    else if (base?.to) growth = afterCompaction(tokens, base.start);
    else growth = opening(request, tokens);

    const { parts, kept } = growth;
    const sizes = (below?.sizes ?? [0, 0, 0]).map((size, group) => size * (kept?.[group] ?? 1)) as ByGroup;
    const made = this.layerOn(below, kept ? sizes[0] + sizes[1] + sizes[2] : (below?.to ?? 0), parts, sizes);
    if (kept) {
      made.layer.kept = kept;
      made.standing.from *= NEARLY_ALL;
    }
    return made;
  }

  private fromPrompt(
    { previous }: Request,
    { messages }: Outline,
    base: Standing | undefined,
  ): { layer: Layer; standing: Standing } {
    const shared = base && previous?.outline ? commonLength(previous.outline.messages, messages) : 0;
    const openingBlocks = firstReplyIn(messages, Math.min(shared, base?.openingBlocks ?? 0));
    // A history that is rewritten comes in as one part for each thing, so that a layer stays small however long that is.
    const parts = new Map<string, Part>();
    for (let index = shared; index < messages.length; index++) {
      const block = blockAt(messages, index) as HashedBlock;
      if (block.kind === 'tool-call' && block.toolName !== undefined) this.called.add(block.toolName);
      const thing = index < openingBlocks ? START : thingIn(block);
      remembered(parts, keyOfThing(thing), () => ({ thing, size: 0 })).size += block.size;
    }
    const from = sizeUpTo(messages, shared);
    const made = this.layerOn(layerAt(base, from), from, [...parts.values()], [0, 0, 0]);
    made.standing.openingBlocks = openingBlocks;
    return made;
  }

  private layerOn(
    below: Standing | undefined,
    from: number,
    added: readonly Part[],
    sizes: ByGroup,
  ): { layer: Layer; standing: Standing } {
    const parts: number[] = [];
    let [exact, to] = [from, from];
    for (const { thing, size } of added) {
      const end = Math.round((exact += size));
      if (end <= to) continue;
      parts.push(
        remembered(this.thingIndexes, keyOfThing(thing), () => this.things.push(thing) - 1),
        end,
      );
      sizes[groupOf(thing)] += end - to;
      to = end;
    }
    const far = below?.farBelow;
    const isEvenStep = below && far?.farBelow && below.depth - far.depth === far.depth - far.farBelow.depth;
    const [index, depth] = [this.layers.length, below ? below.depth + 1 : 0];
    const farBelow = isEvenStep ? far.farBelow : below;
    return {
      layer: { on: below?.index ?? -1, from, parts: parts.slice(), readIn: -1, readTo: 0 },
      standing: { index, from, to, below, farBelow, depth, sizes, start: 0, openingBlocks: 0 },
    };
  }
}

/** The layer, from `top` down, in which the first `size` of the context ends. */
function layerAt(top: Standing | undefined, size: number): Standing | undefined {
  if (size === 0) return undefined;
  let layer = top;
  while (layer && layer.from >= size)
    layer = layer.farBelow && layer.farBelow.from >= size ? layer.farBelow : layer.below;
  return layer;
}

/** The index of the first block that is the model's or a tool's, which is known not to be before `from`. */
function firstReplyIn(messages: BlockList, from: number): number {
  let index = from;
  for (let block; (block = blockAt(messages, index)); index++)
    if (block.assistant || block.kind === 'tool-result' || block.kind === 'left-out') break;
  return index;
}

function thingIn({ kind, assistant, toolName }: HashedBlock): Thing {
  return thingOf({ kind: kind === 'tool-result' ? 'result' : assistant ? 'reply' : 'user', tool: toolName });
}
