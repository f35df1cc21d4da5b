import type { Differ } from '../divergences/differ';
import type { Broken, Finding, Request } from '../model';
import { byImportance } from '../ranking';
import { findingsOfBreaks } from './breaks';
import { latentFindings } from './latent';

/** What the requests show by themselves, the most important first. The list decides what comes of it. */
export function findingsIn(requests: readonly Request[], broken: readonly Broken[], differ: Differ): Finding[] {
  const ofBreaks = findingsOfBreaks(requests, broken);
  return [...ofBreaks, ...latentFindings(requests, ofBreaks, differ)].sort(byImportance);
}
