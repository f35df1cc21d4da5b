import { isDeepStrictEqual } from 'node:util';
import type { Request } from '../analysis/model';
import type { CopyFault } from '../present/words/redaction';
import type { Reading } from '../reading/reading';
import { signatureOf } from '../replay/changes';
import { groupBy } from '../util/maps';

type Aspect = Exclude<CopyFault['aspect'], 'words' | 'findings'>;

/** What has to be equal for a request in the copy and in the original. */
const ASPECTS: Record<Aspect, (request: Request) => unknown> = {
  verdict: ({ line, verdict, previous, conversationLine, turnLine, outline }) => [
    [line, verdict, previous?.line, conversationLine, turnLine],
    [outline?.size, outline?.messageCount],
  ],
  cause: ({ break: broke }) =>
    broke && [broke.cause, broke.evidence, broke.circumstance?.kind, broke.divergences.map(({ cause }) => cause)],
  // A path can hold the user's own keys, which keep only their length.
  offset: ({ break: broke }) =>
    broke?.divergences.map(({ item, path, offset, blocksBefore }) => [item, path.length, offset, blocksBefore]),
  dollars: ({ cost, break: broke }) => [cost, broke?.lostTokens, broke?.wasted],
};

/** The first difference between the analysis of a copy and that of its original. */
export function differenceBetween(original: Reading, copy: Reading): CopyFault | undefined {
  const [findingsBefore, findingsAfter] = [findingsByLine(original), findingsByLine(copy)];
  for (const [index, request] of original.requests.entries()) {
    const { line } = request;
    const copied = copy.requests[index];
    if (!copied) return { aspect: 'verdict', line };
    for (const aspect of Object.keys(ASPECTS) as Aspect[]) {
      if (!isDeepStrictEqual(ASPECTS[aspect](request), ASPECTS[aspect](copied))) return { aspect, line };
    }
    if (findingsBefore(line) !== findingsAfter(line)) return { aspect: 'findings', line };
  }
  const summaryOf = ({ items }: Reading): string[] =>
    items.map(({ status, step, saving }) => `${status} ${step && signatureOf(step.changes)} ${saving?.toPrecision(6)}`);
  const line = original.items[0]?.example.line ?? 1;
  return isDeepStrictEqual(summaryOf(original), summaryOf(copy)) ? undefined : { aspect: 'findings', line };
}

/** The causes of the findings that a request is part of. */
function findingsByLine({ findings }: Reading): (line: number) => string {
  const members = findings.flatMap(({ cause, requests }) => requests.map(({ line }) => ({ line, cause })));
  const byLine = groupBy(members, ({ line }) => line);
  return (line) => [...new Set(byLine.get(line)?.map(({ cause }) => cause))].sort().join();
}
