import { isWhole } from '../../assessment/health';
import type { MergedFinding, Overview, SessionTally, Subtotal } from '../../assessment/overview';
import { mergedFindingWords } from '../overview/finding-words';
import { overviewHealth, overviewNotices } from '../overview/words';
import { whySkipped } from '../words/faults';
import { safeJson } from './json';
import { tallyFields } from './tally-json';

const timeField = (time: number | undefined): string | null =>
  time === undefined ? null : new Date(time).toISOString();

/** Fields may be added here, but none removed or changed: see docs/overview.md. What is unknown is null. */
export function overviewJson(overview: Overview): string {
  const health = overviewHealth(overview);
  const { cost, saving } = overview.totals;
  const groups = (field: string, list: readonly Subtotal[]): object[] =>
    list.map(({ name, tally }) => ({ [field]: name ?? null, ...tallyFields(tally) }));
  const report = {
    version: 1,
    health: health.kind,
    summary: health.text,
    plan: { cost: cost ?? null, costAfter: cost === undefined || saving === undefined ? null : cost - saving },
    since: timeField(overview.since),
    complete: isWhole(overview),
    totals: {
      logs: overview.sessions.length,
      ...tallyFields(overview.totals),
      subAgents: tallyFields(overview.subAgents),
      repeatedRequests: overview.repeated,
      undatedRequests: overview.undated,
      problems: overview.badLines,
    },
    days: groups('day', overview.days),
    projects: groups('project', overview.projects),
    models: groups('model', overview.models),
    logs: overview.sessions.map(sessionFields),
    findings: overview.findings.map(findingFields),
    notices: overviewNotices(overview),
    skipped: overview.skipped.map(({ path, why }) => ({ path, message: whySkipped(why) })),
  };
  return safeJson(report, [
    ...overview.sessions.flatMap(({ path, subAgents }) => [path, ...subAgents.paths]),
    ...overview.skipped.map(({ path }) => path),
  ]);
}

function sessionFields({
  path,
  title,
  agent,
  project,
  time,
  tally,
  subAgents,
  isInDoubt,
  costliest,
}: SessionTally): object {
  return {
    path,
    title: title ?? null,
    agent,
    project: project ?? null,
    time: timeField(time),
    ...tallyFields(tally),
    inDoubt: isInDoubt,
    costliest: costliest ?? null,
    subAgents: subAgents.paths.length > 0 ? { paths: subAgents.paths, ...tallyFields(subAgents.tally) } : null,
  };
}

function findingFields(finding: MergedFinding): object {
  const { key, kind, cause, blame, isMinor, loss, sessions, example } = finding;
  const { summary, remarks, advice } = mergedFindingWords(finding);
  return {
    key,
    kind,
    cause,
    blame,
    minor: isMinor,
    count: loss.count,
    logs: sessions,
    lostTokens: loss.lostTokens === undefined ? null : Math.round(loss.lostTokens),
    wasted: loss.wasted ?? null,
    estimated: loss.estimated,
    summary: [summary, ...remarks].join(' '),
    advice,
    costliest: { path: example.path, line: example.line },
  };
}
