import type { HashedBlock } from '../../prompt/block';
import { blockAt, blocksOf, commonLength, keyUpTo } from '../../prompt/block-list';
import { fold } from '../../prompt/fold';
import type { Outline } from '../../providers/outlined-request';
import type { Journal } from '../journal';
import type { LinkedRequest } from '../model';

const REQUESTS_PER_BLOCK = 6;
const INDEXED_ASSISTANT_BLOCKS = 4;
const MAX_CANDIDATES = 16;
/** A stock phrase such as "Done." is no sign of one conversation, unless it is this much of the shorter history. */
const MIN_SHARED_PART = 0.25;

type Outlined = LinkedRequest & { outline: Outline };

export function isOutlined(request: LinkedRequest): request is Outlined {
  return request.outline !== undefined;
}

/** The message blocks up to a request's last breakpoint, or all of them if it has none there. */
export function markedLength({ tools, system, messages, entryEnds }: Outline): number {
  const marked = (entryEnds.at(-1)?.end ?? 0) - tools.length - system.length;
  return marked > 0 ? marked : messages.length;
}

/** Whether a request is the earlier one's messages, one reply, and what is new. */
export function plainlyContinues(request: Outline, earlier: Outline): boolean {
  return (
    (request.blocksBeforeReply ?? 0) <= earlier.messages.length &&
    commonLength(earlier.messages, request.messages) >= markedLength(earlier)
  );
}

/** Finds the earlier request whose messages a request shares most, without looking at them all. */
export class OverlapIndex {
  private readonly byHistory = new Map<number, Outlined>();
  /** Opening requests by all but their last block, which may be a note that the next request moves or drops. */
  private readonly openersByStart = new Map<number, Outlined>();
  private readonly byBlock = new Map<number, Outlined[]>();

  constructor(private readonly journal: Journal) {}

  add(request: Outlined): void {
    const { outline } = request;
    const { messages } = outline;
    for (const key of historyKeys(outline, messages.length)) this.journal.put(this.byHistory, key, request);

    const opening = outline.blocksBeforeReply === undefined ? blockAt(messages, markedLength(outline) - 1) : undefined;
    if (opening && messages.length > 1)
      this.journal.put(this.openersByStart, keyUpTo(messages, messages.length - 1), request);
    const telling = opening ? [opening] : [];
    for (let index = messages.length - 1; index >= 0 && telling.length < INDEXED_ASSISTANT_BLOCKS; index--) {
      const block = blockAt(messages, index);
      if (block?.assistant) telling.push(block);
    }
    for (const { key } of telling) {
      const holders = this.byBlock.get(key) ?? [];
      this.journal.put(this.byBlock, key, holders.slice(1 - REQUESTS_PER_BLOCK).concat(request));
    }
  }

  bestFor(outline: Outline): Outlined | undefined {
    if (outline.blocksBeforeReply === undefined) return undefined;
    // A request whose messages are exactly those before the reply shares the most and has none unmatched.
    for (const key of historyKeys(outline, outline.blocksBeforeReply)) {
      const exact = this.byHistory.get(key);
      if (exact) return exact;
    }

    const history = blocksOf(outline.messages).slice(0, outline.blocksBeforeReply);
    const candidates = new Set<Outlined>();
    for (let index = history.length - 1; index >= 0 && candidates.size < MAX_CANDIDATES; index--) {
      for (const holder of this.byBlock.get((history[index] as HashedBlock).key) ?? []) candidates.add(holder);
    }
    const counts = new Map<number, number>();
    for (const { key } of history) counts.set(key, (counts.get(key) ?? 0) + 1);
    const scored = [...candidates]
      .map((candidate) => score(candidate, outline, counts))
      .filter(({ related }) => related);
    scored.sort(
      (a, b) =>
        b.shared - a.shared ||
        b.sameLength - a.sameLength ||
        a.unmatched - b.unmatched ||
        b.sameHead - a.sameHead ||
        b.candidate.number - a.candidate.number,
    );
    return scored[0]?.candidate ?? this.openersByStart.get(keyUpTo(outline.messages, outline.blocksBeforeReply));
  }
}

/** The key of these messages with the request's tools and system prompt, then of the messages alone. */
function historyKeys({ tools, system, messages }: Outline, length: number): [number, number] {
  const alone = keyUpTo(messages, length);
  return [fold(fold(alone, keyUpTo(tools, tools.length)), keyUpTo(system, system.length)), alone];
}

interface Score {
  candidate: Outlined;
  related: boolean;
  shared: number;
  /** Edited blocks match nothing, but they still take their places. */
  sameLength: number;
  unmatched: number;
  sameHead: number;
}

function score(candidate: Outlined, outline: Outline, historyCounts: ReadonlyMap<number, number>): Score {
  const { messages, tools, system, blocksBeforeReply } = candidate.outline;
  const used = new Map<number, number>();
  let shared = 0;
  let sharesCall = false;
  for (const { key, kind } of blocksOf(messages)) {
    const times = used.get(key) ?? 0;
    if (times >= (historyCounts.get(key) ?? 0)) continue;
    used.set(key, times + 1);
    shared++;
    sharesCall ||= kind === 'tool-call';
  }
  return {
    candidate,
    related:
      blocksBeforeReply === undefined ||
      sharesCall ||
      shared >= MIN_SHARED_PART * Math.min(messages.length, outline.blocksBeforeReply ?? 0),
    shared,
    sameLength: Number(messages.length === outline.blocksBeforeReply),
    unmatched: messages.length - shared,
    sameHead: Number(tools.hash === outline.tools.hash && system.hash === outline.system.hash),
  };
}
