import type { Finding } from './model';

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

/** Costliest first, with the minor ones last. A hidden change counts for what it would lose by itself. */
export function byImportance(a: Finding, b: Finding): number {
  const lossOf = (finding: Finding): Loss => (finding.kind === 'hidden' ? finding.hidden : finding);
  return Number(a.isMinor) - Number(b.isMinor) || compareLosses(lossOf(b), lossOf(a));
}
