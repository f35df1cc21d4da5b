import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import { leadsWithFixes } from '../../assessment/breakdown';
import type { Overview, Progress, RequestLocation, SessionTally, Subtotal } from '../../assessment/overview';
import { type Tally, wholeLossOf } from '../../assessment/tally';
import { plain } from '../../formats/plain';
import { date } from '../../util/date';
import { greatest, groupBy } from '../../util/maps';
import { nameFromLog, printable } from '../visible-text';
import type { Breakdown } from '../words/breakdown';
import * as counted from '../words/counts';
import { whySkipped } from '../words/faults';
import type { Headline } from '../words/headlines';
import type { HealthLine } from '../words/health';
import { type ListLine, minorSentence, sectionsOf } from '../words/list';
import { spentFigure, wholeLossFigure } from './figures';
import * as words from './words';

/** The chart ends with the latest day, and goes back no further than this. */
const MAX_CHART_DAYS = 366;
/** Folders that end alike for longer than this are named in full. */
const MAX_FOLDER_STEPS = 4;

export interface LostAndSpent {
  lost: string;
  spent: string;
  hasLoss: boolean;
}

export interface SubtotalRow extends LostAndSpent {
  name: string;
  /** The name in full. */
  hint: string;
}

export interface SessionRow extends LostAndSpent {
  path: string;
  title: string;
  /** Its agent, project and date, and what its sub-agents spent. */
  facts: string[];
  costliest: RequestLocation | undefined;
}

export interface DayBar extends SubtotalRow {
  /** From 0 to 1, which is the costliest day. Undefined if the day has requests, but none with a price. */
  heights: { spent: number; lost: number } | undefined;
}

export interface MergedFindingItem extends Omit<ListLine, 'item' | 'number'> {
  key: string;
  costliest: RequestLocation;
  /** The heading of its part of the list. */
  section: string;
  /** Watch Sessions would have warned of it. */
  offersWatching: boolean;
}

export interface FileRow {
  path: string;
  /** The path, fit to be shown. */
  name: string;
  message: string;
}

/** The start of a list, and how many more it has. */
export interface Listed<Row> {
  rows: Row[];
  unlisted: number;
}

/** An overview in words, for the terminal and for the editor. */
export interface OverviewPage {
  headlines: Headline[];
  health: HealthLine;
  /** What the figures lack, apart from the next two. */
  notices: string[];
  damaged: Listed<FileRow> & { title: string | undefined };
  unpriced: string | undefined;
  /** The time of the latest request before the period. */
  latestBefore: number | undefined;
  breakdown: Breakdown<RequestLocation> | undefined;
  /** The fixes come first, and the breakdown is folded away. */
  leadsWithFixes: boolean;
  note: string | undefined;
  chart: DayBar[];
  findings: Listed<MergedFindingItem>;
  minorFindings: string | undefined;
  sessions: Listed<SessionRow>;
  projects: Listed<SubtotalRow>;
  models: Listed<SubtotalRow>;
  /** The latest first. */
  days: Listed<SubtotalRow>;
  skipped: Listed<FileRow> & { title: string };
  progress: Progress;
}

export function overviewPage(overview: Overview, maxRows: number): OverviewPage {
  const { items, sessions, projects, models, days, skipped, progress } = overview;
  const listed = <One, Row>(all: readonly One[], rowOf: (one: One) => Row): Listed<Row> => ({
    rows: all.slice(0, maxRows).map(rowOf),
    unlisted: Math.max(0, all.length - maxRows),
  });
  const projectName = shortNamesOf(projects.flatMap(({ name }) => name ?? []));
  return {
    headlines: words.overviewHeadlines(overview),
    health: words.overviewHealth(overview),
    notices: words.usageNotices(overview),
    damaged: {
      ...listed(overview.damaged, ({ path, badLines }) => fileRow(path, counted.badLines(badLines))),
      title: words.damageNotice(overview),
    },
    unpriced: words.pricesNotice(overview),
    latestBefore: overview.latestBefore,
    breakdown: words.breakdownOfAll(overview),
    leadsWithFixes: leadsWithFixes(items, overview.totals.account),
    note: words.overviewNote(overview),
    chart: chartOf(days),
    findings: listed(
      sectionsOf(words.linesOfOverview(overview)).flatMap(({ title, lines }) =>
        lines.map((line) => ({ ...line, section: title })),
      ),
      ({ item, ...line }) => ({
        ...line,
        key: item.key,
        costliest: item.place,
        offersWatching: item.setup.agent !== undefined && item.story.cause === 'expired',
      }),
    ),
    minorFindings: minorSentence(items),
    sessions: listed(sessions, (session) => sessionRow(session, projectName)),
    projects: listed(projects, (group) => subtotalRow(group, t('No project'), projectName)),
    models: listed(models, (group) => subtotalRow(group, t('No model'))),
    days: listed(days.toReversed(), dayRow),
    skipped: {
      ...listed(skipped, ({ path, why }) => fileRow(path, whySkipped(why))),
      title: words.skippedTitle(skipped.length),
    },
    progress,
  };
}

const fileRow = (path: string, message: string): FileRow => ({ path, name: printable(path), message });

/** Names each folder by as little of its end as tells it from the others. A log may be from any system. */
function shortNamesOf(folders: readonly string[]): (folder: string) => string {
  const endingsOf = (folder: string): string[] => {
    const steps = folder.split(/[/\\]/).filter(Boolean).slice(-MAX_FOLDER_STEPS);
    return steps.map((_, index) => steps.slice(-1 - index).join('/'));
  };
  const alike = groupBy(folders.flatMap(endingsOf), (ending) => ending);
  return (folder) => nameFromLog(endingsOf(folder).find((ending) => alike.get(ending)?.length === 1) ?? folder);
}

function figuresOf(tally: Tally, isInDoubt = false): LostAndSpent {
  return { lost: wholeLossFigure(tally, isInDoubt), spent: spentFigure(tally), hasLoss: wholeLossOf(tally).count > 0 };
}

function subtotalRow({ name, tally, isInDoubt }: Subtotal, unnamed: string, shortName = nameFromLog): SubtotalRow {
  const names =
    name === undefined ? { name: unnamed, hint: unnamed } : { name: shortName(name), hint: nameFromLog(name) };
  return { ...names, ...figuresOf(tally, isInDoubt) };
}

const dayRow = (day: Subtotal): SubtotalRow => subtotalRow(day, t('No date'));

function sessionRow(session: SessionTally, projectName: (folder: string) => string): SessionRow {
  const { path, title, agent, project, time, tally, subAgents, isInDoubt, costliest } = session;
  const facts = [
    agent === plain.name ? t('Request log') : agent,
    project !== undefined && projectName(project),
    time !== undefined && date(time),
    subAgents.tally.requests > 0 && t('{0} by sub-agents', spentFigure(subAgents.tally)),
  ];
  return {
    path,
    title: nameFromLog(title ?? basename(path)),
    facts: facts.filter((fact) => typeof fact === 'string'),
    costliest,
    ...figuresOf(tally, isInDoubt),
  };
}

/** Every date from `first` to `last`, or the latest MAX_CHART_DAYS of them. */
function datesBetween(first: string, last: string): string[] {
  const dates: string[] = [];
  // Stepping from noon to noon is safe where clocks change for summer.
  const noon = new Date(`${last}T12:00`);
  while (date(noon.getTime()) >= first && dates.length < MAX_CHART_DAYS) {
    dates.unshift(date(noon.getTime()));
    noon.setDate(noon.getDate() - 1);
  }
  return dates;
}

/** A day with no requests gets an empty bar, so that the chart shows the gap. */
function chartOf(days: readonly Subtotal[]): DayBar[] {
  const byName = new Map(days.map((day) => [day.name, day]));
  const [first, last] = [days.find((day) => day.name)?.name, days.findLast((day) => day.name)?.name];
  if (!first || !last) return [];
  const names = datesBetween(first, last);
  const highestCost = greatest(
    names.map((name) => byName.get(name)?.tally.cost ?? 0),
    Number.MIN_VALUE,
  );
  return names.map((name) => {
    const day = byName.get(name);
    if (!day) return { name, hint: name, lost: '–', spent: '–', hasLoss: false, heights: { spent: 0, lost: 0 } };
    const { cost } = day.tally;
    const lost = wholeLossOf(day.tally).wasted ?? 0;
    return {
      ...dayRow(day),
      heights: cost === undefined ? undefined : { spent: cost / highestCost, lost: Math.min(cost, lost) / highestCost },
    };
  });
}
