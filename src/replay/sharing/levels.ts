import { EMPTY_KEY, fold } from '../../prompt/fold';
import { groupBy, remembered } from '../../util/maps';
import { OWN } from '../draft';

/** Lines that the same conversations have, and that add up to less than this, set no group apart. */
const MIN_GROUP_TEXT_BYTES = 120;
const MAX_LEVEL = 4;
/**
 * A text makes a group only if it is the most valuable shared text of this share of the conversations that have it.
 * An article that is often retrieved is not.
 */
const MIN_GROUP_SHARE = 0.8;
/** A text of this share of another's size may be of the same kind. */
const MIN_RIVAL_SHARE = 0.5;

/** The text with which one conversation starts: the size of each line, by its key. */
export type Start = ReadonlyMap<number, number>;

/** Lines that exactly the same starts have. */
export interface SharedText {
  /** Equal for texts that the same starts have. */
  readonly signature: number;
  /** How many have it. */
  readonly count: number;
  size: number;
}

interface Holders {
  count: number;
  signature: number;
}

function holdersOfLinesIn(starts: readonly Start[]): Map<number, Holders> {
  const byLine = new Map<number, Holders>();
  starts.forEach((start, index) => {
    for (const key of start.keys()) {
      const holders = remembered(byLine, key, () => ({ count: 0, signature: EMPTY_KEY }));
      holders.count++;
      holders.signature = fold(holders.signature, index);
    }
  });
  return byLine;
}

/** The most valuable text comes first. */
function textsIn(start: Start, holdersOf: (key: number) => Holders | undefined): SharedText[] {
  const texts = new Map<number, SharedText>();
  for (const [key, size] of start) {
    const holders = holdersOf(key);
    if (holders && holders.count > 1)
      remembered(texts, holders.signature, () => ({ ...holders, size: 0 })).size += size;
  }
  const worth = ({ count, size }: SharedText): number => (count - 1) * size;
  return [...texts.values()].sort((a, b) => worth(b) - worth(a));
}

/** For each start, the texts that it has in common with others. */
export function sharedTextsOf(starts: readonly Start[]): SharedText[][] {
  const holders = holdersOfLinesIn(starts);
  return starts.map((start) => textsIn(start, (key) => holders.get(key)));
}

/** For each start, the levels of the lines that others have too. Their order does not matter. */
export function levelsOf(starts: readonly Start[]): ((key: number) => number)[] {
  const levels = new Map(starts.map((start) => [start, new Map<number, number>()]));
  const inAll = holdersOfLinesIn(starts);

  const share = (group: readonly Start[], level: number): void => {
    const inGroup = level === 0 ? inAll : holdersOfLinesIn(group);
    const textsOf = new Map(
      group.map((start) => {
        const own = levels.get(start) as Map<number, number>;
        for (const key of start.keys())
          if (!own.has(key) && inGroup.get(key)?.count === group.length) own.set(key, level);
        // A text that others have too does not set a part of this group apart.
        const isOnlyHere = (key: number): boolean => inGroup.get(key)?.count === inAll.get(key)?.count;
        const texts = textsIn(start, (key) => (!own.has(key) && isOnlyHere(key) ? inGroup.get(key) : undefined));
        return [start, texts.filter(({ size }) => size >= MIN_GROUP_TEXT_BYTES)];
      }),
    );
    if (level === MAX_LEVEL) return;
    for (const part of groupBy(group, (start) => textsOf.get(start)?.[0]?.signature).values())
      if (isGroup(part.map((start) => textsOf.get(start) ?? []))) share(part, level + 1);
  };
  share(starts, 0);
  return starts.map((start) => (key) => levels.get(start)?.get(key) ?? OWN);
}

/**
 * Whether starts with the same best text belong together. Each comes with its texts, the best first.
 * Tenants do not overlap. Retrieved articles do: who has one also has others, which some in the group and some outside have.
 */
function isGroup(members: readonly (readonly SharedText[])[]): boolean {
  const best = members[0]?.[0];
  if (!best || members.length < Math.max(2, MIN_GROUP_SHARE * best.count)) return false;
  const inGroup = groupBy(members.flat(), ({ signature }) => signature);
  const overlaps = ({ signature, count, size }: SharedText): boolean =>
    size >= MIN_RIVAL_SHARE * best.size && (inGroup.get(signature)?.length ?? 0) < Math.min(count, members.length);
  return members.filter((texts) => texts.some(overlaps)).length * 2 <= members.length;
}
