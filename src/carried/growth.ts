import type { Request } from '../analysis/model';
import { firstPassOf, promptTokensOf } from '../apis/outcome';
import type { Addition } from '../formats/history';
import { type ByGroup, type Part, REPLY, START, SUMMARY, thingOf, UNPLACED } from './thing';

// A session file has no prompts. Its usage says by how many tokens each prompt grew, and its rows say what came between.

/** Tokens per byte of real text: the fewest, the usual and the most. */
const SCALE = { least: 1 / 8, usual: 1 / 3.5, most: 2 / 3 };
/** Tokens that a message can take beyond its text. */
const FRAMING = 100;

/** What a request added to the context, in tokens. */
export interface Growth {
  parts: Part[];
  /** The share that is left of what was there before, if the context did not simply grow. */
  kept?: ByGroup;
}

/** Undefined if the usage is missing, or adds up several passes. */
export function promptSizeOf({ usage }: Request): number | undefined {
  return usage && usage.passes !== 'not-itemised' ? promptTokensOf(firstPassOf(usage)) : undefined;
}

const sizeOfAll = (all: readonly { size: number }[]): number => all.reduce((sum, { size }) => sum + size, 0);

function scaled(added: readonly Addition[], tokens: number): Part[] {
  const scale = tokens / (sizeOfAll(added) || 1);
  return added.map((addition) => ({ thing: thingOf(addition), size: addition.size * scale }));
}

/** Shares out `tokens` by size. What so little text cannot account for is left unplaced. */
function sharedOut(added: readonly Addition[], tokens: number): Part[] {
  const placed = Math.min(tokens, sizeOfAll(added) * SCALE.most + added.length * FRAMING);
  return [...scaled(added, placed), { thing: UNPLACED, size: tokens - placed }];
}

/** For a request that goes on from none in the log. */
export function opening({ exchange: { history, inheritedTokens, side } }: Request, tokens: number): Growth {
  const added = history?.added;
  if (!added || side) return { parts: [{ thing: UNPLACED, size: tokens }] };
  const goesOn = history.hasGap || inheritedTokens !== undefined || added.some(({ kind }) => kind !== 'user');
  if (!goesOn) return { parts: [{ thing: START, size: tokens }] };
  // In a fork, or a piece of a session, no usage tells the start from what came after it.
  const shown = history.compacted ? 0 : Math.min(tokens, sizeOfAll(added) * SCALE.usual);
  return { parts: [{ thing: UNPLACED, size: tokens - shown }, ...scaled(added, shown)] };
}

/** `start` is the size of the conversation's starting context, which a compaction keeps. */
export function afterCompaction(tokens: number, start: number): Growth {
  const kept = Math.min(tokens, start);
  return {
    parts: [
      { thing: START, size: kept },
      { thing: start > 0 ? SUMMARY : UNPLACED, size: tokens - kept },
    ],
  };
}

/** For a request that goes on from `previous`, whose context held `before`. */
export function growthOf({ exchange }: Request, previous: Request, tokens: number, before: ByGroup): Growth {
  const { added = [], resultsCleared } = exchange.history ?? {};
  const tokensBefore = before[0] + before[1] + before[2];
  const grown = tokens - tokensBefore;
  const isOtherModel = exchange.model !== previous.exchange.model;
  if (grown >= 0 && !resultsCleared && !isOtherModel) {
    // A reply comes back with as many tokens as it was billed for, unless its reasoning is left out.
    const output = previous.usage?.output ?? 0;
    const inputs = added.filter(({ kind }) => kind !== 'reply');
    const isOutputLogged = output >= (sizeOfAll(added) - sizeOfAll(inputs)) * SCALE.least;
    const cameBackWhole = isOutputLogged && grown - output >= sizeOfAll(inputs) * SCALE.least;
    return {
      parts: cameBackWhole
        ? [{ thing: REPLY, size: output }, ...sharedOut(inputs, grown - output)]
        : sharedOut(added, grown),
    };
  }

  const estimate = Math.min(tokens, sizeOfAll(added) * SCALE.usual);
  const gone = estimate - grown;
  // Old reasoning is what servers and agents drop without a word. Another model counts all of the text differently.
  const group = resultsCleared || exchange.clearedByServer ? 1 : 0;
  const isOfOneGroup = !isOtherModel && gone > 0 && gone <= before[group];
  const share = 1 - gone / (isOfOneGroup ? before[group] : tokensBefore);
  const kept: ByGroup = isOfOneGroup ? [1, 1, 1] : [share, share, share];
  kept[group] = share;
  return { parts: scaled(added, estimate), kept };
}
