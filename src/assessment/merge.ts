import { byLoss, plus } from '../account/loss';
import { shareOut } from '../carried/share-out';
import { date } from '../util/date';
import { MINUTE } from '../util/durations';
import { remembered } from '../util/maps';
import { CarriedSum } from './breakdown';
import type { Digest } from './digest';
import { doubtForSession } from './health';
import { ItemMerger } from './merge-items';
import type { Overview, RequestLocation, SessionTally, Subtotal } from './overview';
import {
  addRequest,
  addTally,
  type CountedRequest,
  emptyTally,
  type ItemShare,
  type Tally,
  wholeLossOf,
} from './tally';

/** Every time zone's midnight falls on a quarter of an hour. */
const QUARTER_HOUR = 15 * MINUTE;

export interface ReadLog {
  path: string;
  /** For a sub-agent, the log of the session that started it. */
  parent: string | undefined;
  digest: Digest;
}

type Subtotals = Map<string | undefined, Subtotal>;

/** Adds up the requests from `since` on, each in the one log that counts it. */
export function merge(logs: readonly ReadLog[], since: number | undefined): Omit<Overview, 'skipped' | 'progress'> {
  const byPath = new Map(logs.map((log) => [log.path, log]));
  const ordered = originalsFirst(logs);
  const spare = spareCopies(ordered);
  const sums = { totals: emptyTally(), subAgents: emptyTally(), repeated: 0, undated: 0 };
  const days: Subtotals = new Map();
  const projects: Subtotals = new Map();
  const models: Subtotals = new Map();
  const dayNames = new Map<number, string>();
  const sessions = new Map<ReadLog, SessionTally>();
  const costliest = new Map<SessionTally, ItemShare>();
  const merger = new ItemMerger();
  const carried = new CarriedSum<RequestLocation>();
  const damaged: Overview['damaged'] = [];
  let latestBefore: number | undefined;
  const counted: { log: ReadLog; session: SessionTally; requests: CountedRequest[] }[] = [];

  for (const log of ordered) {
    const { path, digest } = log;
    const root = rootOf(log, byPath);
    const inPeriod = digest.requests.filter(({ time }) => since === undefined || (time ?? Infinity) >= since);
    const own = inPeriod.filter((request) => !spare.has(request));
    const requests = own.filter(({ time }) => since === undefined || time !== undefined);
    sums.repeated += inPeriod.length - own.length;
    sums.undated += own.length - requests.length;
    if (inPeriod.length > 0 && digest.badLines > 0) damaged.push({ path, badLines: digest.badLines });
    const before = since === undefined ? undefined : digest.requests.findLast(({ time = since }) => time < since)?.time;
    if (before !== undefined) latestBefore = Math.max(before, latestBefore ?? before);
    if (requests.length === 0) continue;

    const session = remembered(sessions, root, () => emptySession(root));
    counted.push({ log, session, requests });
    addCarried(carried, log, requests);
    for (const { line, shares = [] } of requests) {
      for (const share of shares) {
        merger.add(share, { path, line }, digest, session);
        const worst = costliest.get(session);
        if (!share.isShown || (worst && byLoss(share.loss, worst.loss) >= 0)) continue;
        costliest.set(session, share);
        session.costliest = { path, line };
      }
    }
  }

  // What a request saves is known only now, since an agent's setting is decided for all its sessions together.
  const items = merger.merged();
  for (const { log, session, requests } of counted) {
    const { path, digest } = log;
    const isSubAgent = path !== session.path;
    const isInDoubt = doubtForSession(digest.doubt, isSubAgent) !== undefined;
    session.isInDoubt ||= isInDoubt;
    if (isSubAgent) session.subAgents.paths.push(path);
    const tallyIn = (groups: Subtotals, name: string | undefined): Tally => {
      const group = remembered(groups, name, () => ({ name, tally: emptyTally(), isInDoubt: false }));
      group.isInDoubt ||= isInDoubt;
      return group.tally;
    };
    const tallies = [sums.totals, session.tally, tallyIn(projects, session.project)];
    if (isSubAgent) tallies.push(sums.subAgents, session.subAgents.tally);

    const isFix = digest.items.map((item) => merger.promisesDollars(item));
    const savingOn = ({ shares = [] }: CountedRequest): number | undefined =>
      shares.reduce(
        (sum, share) => (isFix[share.item] ? plus(sum, share.saving) : sum),
        digest.hasPlan ? 0 : undefined,
      );
    for (const { day, model, latest, tally } of stretchesOf(requests, dayNames, savingOn)) {
      for (const sum of [...tallies, tallyIn(days, day), tallyIn(models, model)]) addTally(sum, tally);
      if (latest !== undefined) session.time = Math.max(latest, session.time ?? latest);
    }
  }

  return {
    ...sums,
    since,
    days: [...days.values()].sort((a, b) => (a.name ?? '').localeCompare(b.name ?? '')),
    projects: costliestFirst(projects.values()),
    models: costliestFirst(models.values()),
    sessions: costliestFirst(sessions.values()),
    items,
    carried: carried.sum(),
    damaged,
    badLines: damaged.reduce((sum, { badLines }) => sum + badLines, 0),
    latestBefore,
  };
}

/** `counted` are some of the log's requests, in their order. Only their reads are shared out. */
function addCarried(
  sum: CarriedSum<RequestLocation>,
  { path, digest }: ReadLog,
  counted: readonly CountedRequest[],
): void {
  const { requests, contexts, agent, isFromKnownAgent } = digest;
  let next = 0;
  const costs = requests.map((request) => (request === counted[next] ? counted[next++]?.account?.read : undefined));
  const placeOf = (index: number): RequestLocation => ({ path, line: (requests[index] as CountedRequest).line });
  sum.add(shareOut(contexts, costs), contexts, isFromKnownAgent ? agent : undefined, placeOf);
}

/** Requests in a row with the same day and model. */
interface Stretch {
  day: string | undefined;
  model: string | undefined;
  /** The time of the latest one. */
  latest: number | undefined;
  tally: Tally;
}

/** A request counts toward five tallies or more, and adding a whole stretch to each is much faster. */
function stretchesOf(
  requests: readonly CountedRequest[],
  dayNames: Map<number, string>,
  savingOn: (request: CountedRequest) => number | undefined,
): Stretch[] {
  const stretches: Stretch[] = [];
  let stretch: Stretch | undefined;
  for (const request of requests) {
    const { time, model } = request;
    const day = time === undefined ? time : remembered(dayNames, Math.floor(time / QUARTER_HOUR), () => date(time));
    if (!stretch || stretch.day !== day || stretch.model !== model)
      stretches.push((stretch = { day, model, latest: time, tally: emptyTally() }));
    addRequest(stretch.tally, request);
    stretch.tally.saving = plus(stretch.tally.saving, savingOn(request));
    if (time !== undefined && time > (stretch.latest ?? time)) stretch.latest = time;
  }
  return stretches;
}

/** A copy goes on after what it copied. The order must not depend on which log happened to be read first. */
function originalsFirst(logs: readonly ReadLog[]): ReadLog[] {
  const endOf = ({ digest }: ReadLog): number => digest.requests.at(-1)?.time ?? 0;
  return logs.toSorted(
    (a, b) =>
      Number(a.parent !== undefined) - Number(b.parent !== undefined) ||
      Number(b.digest.isFromKnownAgent) - Number(a.digest.isFromKnownAgent) ||
      endOf(a) - endOf(b) ||
      (a.path < b.path ? -1 : 1),
  );
}

/** Of each request, all copies but the one that shows most, or of equal ones the first. */
function spareCopies(logs: readonly ReadLog[]): Set<CountedRequest> {
  const counted = new Map<string, { request: CountedRequest; agent: string }[]>();
  const spare = new Set<CountedRequest>();
  const hasOpenCode = logs.some(({ digest }) => digest.agent === 'opencode');
  const byCounts = new Map<string, { request: CountedRequest; agent: string }[]>();
  for (const { digest } of logs) {
    const { agent } = digest;
    for (const request of digest.requests) {
      if (request.identity === undefined) continue;
      const alike = remembered(counted, request.identity, () => []);
      // A mock gives each run the same ids. Only two producers can note different times for one request.
      const sameCounts = remembered(byCounts, `${request.prompt} ${request.read}`, () => []);
      const copy =
        alike.find((other) => other.agent !== agent || mayBeOne(other.request, request)) ??
        // opencode's logs lack the provider's ids, so only the counts and the time tell its requests in another log.
        sameCounts.find(
          (other) => (other.agent === 'opencode') !== (agent === 'opencode') && isNear(other.request, request),
        );
      if (!copy) {
        const first = { request, agent };
        alike.push(first);
        if (hasOpenCode && request.prompt > 0) sameCounts.push(first);
      } else if (request.detail <= copy.request.detail) spare.add(request);
      else {
        spare.add(copy.request);
        Object.assign(copy, { request, agent });
      }
    }
  }
  return spare;
}

function isNear({ time: a = NaN }: CountedRequest, { time: b = NaN }: CountedRequest): boolean {
  return Math.abs(a - b) < MINUTE;
}

function mayBeOne({ sighting: a }: CountedRequest, { sighting: b }: CountedRequest): boolean {
  return a === undefined || b === undefined || a === b;
}

/** A sub-agent can start others. One whose parent is gone is a session of its own. */
function rootOf(log: ReadLog, byPath: ReadonlyMap<string, ReadLog>): ReadLog {
  const chain = [log];
  for (let next = byPath.get(log.parent ?? ''); next && !chain.includes(next); next = byPath.get(next.parent ?? ''))
    chain.push(next);
  return chain.at(-1) ?? log;
}

function emptySession({ path, digest: { title, agent, project } }: ReadLog): SessionTally {
  return {
    path,
    title,
    agent,
    project,
    time: undefined,
    tally: emptyTally(),
    subAgents: { paths: [], tally: emptyTally() },
    isInDoubt: false,
    costliest: undefined,
  };
}

function costliestFirst<Item extends { tally: Tally }>(items: Iterable<Item>): Item[] {
  return [...items].sort(
    ({ tally: a }, { tally: b }) => byLoss(wholeLossOf(a), wholeLossOf(b)) || (b.cost ?? 0) - (a.cost ?? 0),
  );
}
