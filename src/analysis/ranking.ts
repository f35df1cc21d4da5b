import type { Finding, Request } from './model';

interface Loss {
  wasted: number | undefined;
  lostTokens: number | undefined;
}

/** Positive if `a` is the greater loss: by dollars, then by tokens. */
function compareLosses(a: Loss | undefined, b: Loss | undefined): number {
  return (a?.wasted ?? 0) - (b?.wasted ?? 0) || (a?.lostTokens ?? 0) - (b?.lostTokens ?? 0);
}

/** The item with the greatest loss. If several have it, the first of them. */
export function costliest<T>(items: readonly [T, ...T[]], lossOf: (item: T) => Loss | undefined): T {
  return items.reduce((best, item) => (compareLosses(lossOf(item), lossOf(best)) > 0 ? item : best));
}

/** Costliest first, with the minor ones last. */
export function byImportance(a: Finding, b: Finding): number {
  return Number(a.isMinor) - Number(b.isMinor) || compareLosses(b, a);
}

export function costliestBreakIn(requests: readonly Request[]): Request | undefined {
  const [first, ...others] = requests.filter((request) => request.break);
  return first && costliest([first, ...others], (request) => request.break);
}
