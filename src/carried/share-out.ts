import { remembered } from '../util/maps';
import type { Contexts, Layer } from './contexts';
import type { Compaction } from './long-context';
import { type ByGroup, groupOf, keyOfThing, START, type Thing, UNPLACED } from './thing';

/** What it cost to read one thing again and again. */
export interface CarriedCost {
  thing: Thing;
  cost: number;
  /** The index of the request with which its costliest case came in, and what that case cost. */
  costliest: { request: number; cost: number };
}

/** The reads of one log, in dollars. */
export interface SharedReads {
  /** They add up to the cost of the reads. */
  things: CarriedCost[];
  /** By request: what its new text cost to read. */
  byRequest: Float64Array;
  /** What one byte of a tool's definition cost to read. That is part of the starting context. */
  perToolByte: number;
  /** The part that was for context beyond `LONG_CONTEXT`. */
  beyond: number;
  compactions: Compaction[];
}

/**
 * Shares out what each request paid for its read. One that `readCosts` gives no cost is not counted, though what it
 * added is still read by later ones.
 *
 * A read pays the same rate for all that it covers. So each layer, from the last to the first, is charged the rates of
 * the reads that end in it, and passes their sum on to the layer below.
 */
export function shareOut(
  { things, layers, compactions }: Contexts,
  readCosts: readonly (number | undefined)[],
): SharedReads {
  const groups = things.map(groupOf);
  let partCount = 0;
  const firstParts = layers.map(({ parts }) => (partCount += parts.length / 2) - parts.length / 2);
  const partCosts = new Float64Array(partCount);
  const ratesBelow = new Float64Array(layers.length * 3);
  const charge = (index: number, upTo: number, rates: ArrayLike<number>): void => {
    const layer = layers[index];
    if (!layer) return;
    const { parts } = layer;
    for (let at = 0, from = layer.from; at < parts.length && from < upTo; from = parts[at + 1] as number, at += 2) {
      const size = Math.min(upTo, parts[at + 1] as number) - from;
      add(
        partCosts,
        (firstParts[index] as number) + at / 2,
        size * (rates[groups[parts[at] as number] as number] as number),
      );
    }
    for (let group = 0; group < 3; group++)
      add(ratesBelow, index * 3 + group, (rates[group] as number) * (layer.kept?.[group] ?? 1));
  };

  const sums = new Map<string, CarriedCost>();
  const sumOf = (thing: Thing): CarriedCost =>
    remembered(sums, keyOfThing(thing), () => ({ thing, cost: 0, costliest: { request: 0, cost: 0 } }));
  const [start, unplaced, ...sumsByIndex] = [START, UNPLACED, ...things].map(sumOf) as [
    CarriedCost,
    CarriedCost,
    ...CarriedCost[],
  ];
  const shared = { byRequest: new Float64Array(layers.length), perToolByte: 0, beyond: 0 };

  for (let index = layers.length - 1; index >= 0; index--) {
    const { on, from, parts, kept, readIn, readTo, head, unseen = 0, beyond = 0 } = layers[index] as Layer;
    const cost = readCosts[index] ?? 0;
    const size = (head?.[0] ?? 0) + readTo + unseen;
    const rate = size > 0 ? cost / size : 0;
    addCase(start, index, rate * (head?.[0] ?? 0));
    addCase(unplaced, index, size > 0 ? rate * unseen : cost);
    shared.perToolByte += rate * (head?.[1] ?? 0);
    shared.beyond += cost * beyond;
    charge(readIn, readTo, [rate, rate, rate] satisfies ByGroup);

    charge(on, kept ? Infinity : from, ratesBelow.subarray(index * 3, index * 3 + 3));
    for (let at = 0; at < parts.length; at += 2) {
      const partCost = partCosts[(firstParts[index] as number) + at / 2] as number;
      addCase(sumsByIndex[parts[at] as number] as CarriedCost, index, partCost);
      add(shared.byRequest, index, partCost);
    }
  }
  return {
    ...shared,
    things: [...sums.values()].filter(({ cost }) => cost > 0).sort((a, b) => b.cost - a.cost),
    compactions: compactions.filter(({ request }) => readCosts[request] !== undefined),
  };
}

function add(sums: Float64Array, index: number, term: number): void {
  sums[index] = (sums[index] as number) + term;
}

function addCase(sum: CarriedCost, request: number, cost: number): void {
  sum.cost += cost;
  if (cost > 0 && cost >= sum.costliest.cost) sum.costliest = { request, cost };
}
