import { basename, win32 } from 'node:path';
import { t } from '@vscode/l10n';
import { plain } from '../../formats/plain';
import { date } from '../figures';
import type { LogVerdict } from '../view/summary';
import { nameFromLog, printable } from '../visible-text';
import type { Headline } from '../words/headlines';
import { wholeLossFigure, spentFigure } from './figures';
import { type MergedFindingWords, mergedFindingWords } from './finding-words';
import type { Subtotal, Overview, RequestLocation, Progress, SessionTally, Skipped } from './model';
import { type Tally, wholeLossOf } from './tally';
import * as words from './words';

/** The chart ends with the latest day, and goes back no further than this. */
const MAX_CHART_DAYS = 366;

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
  /** As parts of the dearest day. Undefined if the day has requests, but none with a price. */
  heights: { spent: number; lost: number } | undefined;
}

export interface MergedFindingItem extends MergedFindingWords {
  costliest: RequestLocation;
}

/** The start of a list, and how many more it has. */
export interface Listed<Row> {
  rows: Row[];
  unlisted: number;
}

/** An overview in words, for the terminal and for the editor. */
export interface OverviewPage {
  headlines: Headline[];
  verdict: LogVerdict;
  notices: string[];
  note: string | undefined;
  chart: DayBar[];
  findings: Listed<MergedFindingItem>;
  minorFindings: string | undefined;
  sessions: Listed<SessionRow>;
  projects: Listed<SubtotalRow>;
  models: Listed<SubtotalRow>;
  /** The latest first. */
  days: Listed<SubtotalRow>;
  skipped: Listed<Skipped> & { title: string };
  progress: Progress;
}

export function overviewPage(overview: Overview, maxRows: number): OverviewPage {
  const { findings, sessions, projects, models, days, skipped, progress } = overview;
  const listed = <Item, Row>(items: readonly Item[], rowOf: (item: Item) => Row): Listed<Row> => ({
    rows: items.slice(0, maxRows).map(rowOf),
    unlisted: Math.max(0, items.length - maxRows),
  });
  return {
    headlines: words.overviewHeadlines(overview),
    verdict: words.overviewVerdict(overview),
    notices: words.overviewNotices(overview),
    note: words.overviewNote(overview),
    chart: chartOf(days),
    findings: listed(
      findings.filter((finding) => !finding.isMinor),
      (finding) => ({
        ...mergedFindingWords(finding),
        costliest: { path: finding.example.path, line: finding.example.line },
      }),
    ),
    minorFindings: words.minorSentence(overview),
    sessions: listed(sessions, sessionRow),
    projects: listed(projects, (group) => subtotalRow(group, t('No project'), projectName)),
    models: listed(models, (group) => subtotalRow(group, t('No model'))),
    days: listed(days.toReversed(), dayRow),
    skipped: {
      ...listed(skipped, ({ path, message }) => ({ path: printable(path), message })),
      title: words.skippedTitle(skipped.length),
    },
    progress,
  };
}

/** A log may come from another system, and Windows's rules take either kind of slash. */
const projectName = (folder: string): string => nameFromLog(win32.basename(folder) || folder);

function figuresOf(tally: Tally, isInDoubt = false): LostAndSpent {
  return { lost: wholeLossFigure(tally, isInDoubt), spent: spentFigure(tally), hasLoss: wholeLossOf(tally).count > 0 };
}

function subtotalRow({ name, tally, isInDoubt }: Subtotal, unnamed: string, shortName = nameFromLog): SubtotalRow {
  const names =
    name === undefined ? { name: unnamed, hint: unnamed } : { name: shortName(name), hint: nameFromLog(name) };
  return { ...names, ...figuresOf(tally, isInDoubt) };
}

const dayRow = (day: Subtotal): SubtotalRow => subtotalRow(day, t('No date'));

function sessionRow({
  path,
  title,
  agent,
  project,
  time,
  tally,
  subAgents,
  isInDoubt,
  costliest,
}: SessionTally): SessionRow {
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

/** A day with no requests keeps its place, with no figures. */
function chartOf(days: readonly Subtotal[]): DayBar[] {
  const byName = new Map(days.map((day) => [day.name, day]));
  const [first, last] = [days.find((day) => day.name)?.name, days.findLast((day) => day.name)?.name];
  if (!first || !last) return [];
  const names: string[] = [];
  const noon = new Date(`${last}T12:00`);
  for (; date(noon.getTime()) >= first && names.length < MAX_CHART_DAYS; noon.setDate(noon.getDate() - 1))
    names.unshift(date(noon.getTime()));

  const dearest = Math.max(Number.MIN_VALUE, ...names.map((name) => byName.get(name)?.tally.cost ?? 0));
  return names.map((name) => {
    const day = byName.get(name);
    if (!day) return { name, hint: name, lost: '–', spent: '–', hasLoss: false, heights: { spent: 0, lost: 0 } };
    const { cost } = day.tally;
    const lost = wholeLossOf(day.tally).wasted ?? 0;
    return {
      ...dayRow(day),
      heights: cost === undefined ? undefined : { spent: cost / dearest, lost: Math.min(cost, lost) / dearest },
    };
  });
}
