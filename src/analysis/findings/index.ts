import type { Comparer } from '../divergences/comparer';
import type { Hindsight } from '../hindsight';
import type { Broken, Finding, Request } from '../model';
import { byImportance } from '../ranking';
import { findingsOfBreakpoints } from './breakpoints';
import { findingsOfBreaks } from './breaks';
import { latentChangesIn, latentFindings } from './latent';
import { findingsOfNeverCached } from './never-cached';
import { unreadCallsIn } from './never-read';

/** All findings of a log, the most important first. */
export function findingsIn(
  requests: readonly Request[],
  broken: readonly Broken[],
  hindsight: Hindsight,
  comparer: Comparer,
): Finding[] {
  const unread = unreadCallsIn(requests, comparer);
  const findings = [
    ...findingsOfBreaks(requests, broken),
    ...findingsOfBreakpoints(requests, unread.unmarked, comparer),
    ...findingsOfNeverCached(requests, hindsight.usageByModel),
    ...unread.findings,
  ];
  const latent = latentFindings([...latentChangesIn(requests, comparer), ...unread.changes], findings);
  return [...findings, ...latent].sort(byImportance);
}
