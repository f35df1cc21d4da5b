import { dependableLifetimeOf } from '../providers/cache-rules';
import { remembered } from '../util/maps';
import { type Block, type Draft, lastReplyStart, type Line, sizeOf, textOf } from './draft';
import { scatteredShareOf } from './scattered';

/** Shared lines count only in runs of this many bytes. */
const MIN_RUN_BYTES = 600;
/** Text that is shared in shorter pieces counts from this many bytes on. */
const MIN_SCATTERED_BYTES = 4000;
/** Phrases take many times the memory of their text, so in a very long one the start stands for the whole. */
const MAX_COMPARED_BYTES = 500_000;
/** So many of the likeliest earlier requests are compared in full. */
const CANDIDATES = 4;

/** A line, or a block whose text is not at hand. */
type Stretch = Pick<Line, 'key' | 'size'> | Line;

/** What a request has in common with one earlier request. */
export interface Overlap {
  readonly bytes: number;
  readonly source: Draft;
  /** The last long run, and the bytes of the prompt before it. */
  readonly run: readonly Stretch[];
  readonly runStart: number;
}

export const longestLifetimeOf = ({ rules }: Draft['request']): number =>
  rules.longerLifetime?.lifetime ?? dependableLifetimeOf(rules);

function unitsIn({ tools, system, messages }: Draft): Stretch[] {
  const units: Stretch[] = [];
  for (const block of [...tools, ...system, ...messages]) {
    if (!block.lines) units.push(block);
    else for (const line of block.lines) units.push(line);
  }
  return units;
}

/** A whole prompt, in order and by key. */
interface IndexedPrompt {
  readonly units: readonly Stretch[];
  readonly keys: Set<number>;
}

/**
 * Knows which requests have sent which lines. Most requests only append to their predecessor. Such a one takes over what
 * is known of that, so that a long history is not indexed again for each request.
 */
export class Senders {
  private readonly sent = new Map<Draft, IndexedPrompt>();
  private readonly latestByLine = new Map<number, Draft>();
  /** These go into `latestByLine` only when it is needed, which is at the start of a conversation. */
  private readonly unindexed = new Set<Draft>();
  private readonly depths = new Map<Draft | undefined, number>();
  /** By the number of requests before them in their conversation: the new text of the latest two. */
  private readonly latestAtDepth = new Map<number, { source: Draft; keys: Set<number> }[]>();

  /** Takes the drafts in order of start. Gives what this one shares with an earlier one, unless it is a break. */
  add(draft: Draft, previous: Draft | undefined): Overlap | undefined {
    const units = unitsIn(draft);
    const isRecent = (other: Draft | undefined): other is Draft =>
      other !== undefined &&
      other.request.exchange.model === draft.request.exchange.model &&
      (draft.time ?? 0) - (other.time ?? Infinity) <= longestLifetimeOf(draft.request);
    const candidates = draft.request.break ? [] : (previous ? [previous] : this.likeliestFor(units)).filter(isRecent);
    const kept = previous ? commonStartOf(units, this.sentBy(previous).units) : 0;
    const [best] = candidates
      .map((source) => overlapOf(units, source, this.sentBy(source).keys, kept))
      .sort((a, b) => b.bytes - a.bytes);

    const depth = previous ? (this.depths.get(previous) ?? 0) + 1 : 0;
    this.depths.set(draft, depth);
    const late = previous && this.lateOverlapOf(draft, previous, depth);
    if (previous && kept === this.sentBy(previous).units.length) this.takeOver(previous, draft, units);
    this.unindexed.add(draft);
    if (best && !previous) return withScattered(best, units);
    return best && late && isRecent(late.source) ? { ...late, bytes: best.bytes + late.bytes } : best;
  }

  private sentBy(draft: Draft): IndexedPrompt {
    return remembered(this.sent, draft, () => {
      const units = unitsIn(draft);
      return { units, keys: new Set(units.map(({ key }) => key)) };
    });
  }

  private takeOver(previous: Draft, draft: Draft, units: readonly Stretch[]): void {
    const { units: earlier, keys } = this.sentBy(previous);
    for (const { key } of units.slice(earlier.length)) keys.add(key);
    this.sent.set(draft, { units, keys });
    this.sent.delete(previous);
    this.unindexed.delete(previous);
  }

  private likeliestFor(units: readonly Stretch[]): (Draft | undefined)[] {
    for (const draft of this.unindexed) for (const { key } of unitsIn(draft)) this.latestByLine.set(key, draft);
    this.unindexed.clear();
    const bytes = new Map<Draft | undefined, number>();
    for (const { key, size } of units) {
      const sender = this.latestByLine.get(key);
      if (sender) bytes.set(sender, (bytes.get(sender) ?? 0) + size);
    }
    return [...bytes]
      .sort(([, a], [, b]) => b - a)
      .slice(0, CANDIDATES)
      .map(([sender]) => sender);
  }

  /** Text that every conversation sends at the same point, such as a handbook after a greeting. */
  private lateOverlapOf(draft: Draft, previous: Draft, depth: number): Overlap | undefined {
    const textIn = (blocks: readonly Block[]): Stretch[] => blocks.flatMap(({ lines }) => lines ?? []);
    const units = textIn(draft.messages.slice(lastReplyStart(draft.messages)));
    const latest = remembered(this.latestAtDepth, depth, () => []);
    const [first, second] = latest;
    latest.splice(0, latest.length - 1);
    latest.push({ source: draft, keys: new Set(units.map(({ key }) => key)) });
    if (!first || !second || units.length === 0) return undefined;

    // Two others must have it, since one may have retrieved the same passages by chance.
    const known = this.sentBy(previous).keys;
    const common = new Set([...second.keys].filter((key) => first.keys.has(key) && !known.has(key)));
    const overlap = overlapOf(units, second.source, common);
    // It is new in its conversation, so all of it comes after the read.
    return overlap.bytes > 0 ? { ...overlap, runStart: Infinity } : undefined;
  }
}

function linesNotIn(known: readonly Line[], lines: readonly Line[]): Line[] {
  const keys = new Set(known.map(({ key }) => key));
  return lines.filter(({ key }) => !keys.has(key));
}

function startOfText(lines: readonly Line[]): string {
  let size = 0;
  return textOf(lines.filter((line) => (size += line.size) - line.size < MAX_COMPARED_BYTES));
}

function commonStartOf(units: readonly Stretch[], others: readonly Stretch[]): number {
  const end = units.findIndex(({ key }, at) => key !== others[at]?.key);
  return end < 0 ? units.length : end;
}

/** The first `kept` units are known to be among the keys. */
/** With what the lines that the source lacks have in common with it, in pieces too short to be runs. */
function withScattered(overlap: Overlap, units: readonly Stretch[]): Overlap {
  const linesOf = (all: readonly Stretch[]): Line[] => all.filter((unit): unit is Line => 'text' in unit);
  const own = linesOf(units);
  if (sizeOf(own) - overlap.bytes < MIN_SCATTERED_BYTES) return overlap;
  const earlier = linesOf(unitsIn(overlap.source));
  const others = linesNotIn(earlier, own);
  const bytes = sizeOf(others) * scatteredShareOf(startOfText(others), startOfText(linesNotIn(own, earlier)));
  if (bytes < MIN_SCATTERED_BYTES) return overlap;
  return { bytes: overlap.bytes + bytes, source: overlap.source, run: others, runStart: Infinity };
}

function overlapOf(units: readonly Stretch[], source: Draft, keys: ReadonlySet<number>, kept = 0): Overlap {
  let [bytes, runFrom, runTo] = [0, 0, 0];
  for (let start = 0, end; start < units.length; start = end + 1) {
    let size = 0;
    for (end = start; end < units.length && (end < kept || keys.has((units[end] as Stretch).key)); end++)
      size += (units[end] as Stretch).size;
    if (size >= MIN_RUN_BYTES || start === 0) bytes += size;
    if (size >= MIN_RUN_BYTES) [runFrom, runTo] = [start, end];
  }
  return { bytes, source, run: units.slice(runFrom, runTo), runStart: sizeOf(units.slice(0, runFrom)) };
}
