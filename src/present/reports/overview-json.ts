import { isWhole } from '../../assessment/health';
import type { MergedItem, Overview, SessionTally, Subtotal } from '../../assessment/overview';
import { overviewHealth, overviewNotices, spendingOfAll } from '../overview/words';
import { whySkipped } from '../words/faults';
import { linesOfList, type ListLine } from '../words/list';
import { carriedFields } from './carried-json';
import { storySummary } from '../words/stories';
import { accountFields, itemFields, storyFields } from './item-json';
import { safeJson } from './json';
import { tallyFields } from './tally-json';

const timeField = (time: number | undefined): string | null =>
  time === undefined ? null : new Date(time).toISOString();

/** Fields may be added here, but none removed or changed: see docs/overview.md. What is unknown is null. */
export function overviewJson(overview: Overview): string {
  const health = overviewHealth(overview);
  const { cost, saving, account } = overview.totals;
  const lines = linesOfList(overview.items, spendingOfAll(overview));
  const groups = (field: string, list: readonly Subtotal[]): object[] =>
    list.map(({ name, tally }) => ({ [field]: name ?? null, ...tallyFields(tally) }));
  const report = {
    version: 1,
    health: health.kind,
    summary: health.text,
    account: accountFields(account),
    ...carriedFields(overview.carried),
    items: lines.map((line) => ({ ...itemFields(line), logs: line.item.sessions, costliest: line.item.place })),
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
    findings: lines.map(findingFields),
    notices: overviewNotices(overview),
    damaged: overview.damaged.map(({ path, badLines }) => ({ path, problems: badLines })),
    skipped: overview.skipped.map(({ path, why }) => ({ path, message: whySkipped(why) })),
  };
  return safeJson(report, [
    ...overview.sessions.flatMap(({ path, subAgents }) => [path, ...subAgents.paths]),
    ...[...overview.skipped, ...overview.damaged].map(({ path }) => path),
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

function findingFields({ item, advice }: ListLine<MergedItem>): object {
  const { key, story, count, sessions, place } = item;
  return {
    ...storyFields(item, { key: item.evidence[0]?.key ?? key, cause: story.cause }),
    count,
    logs: sessions,
    summary: storySummary(item, true),
    advice,
    costliest: place,
  };
}
