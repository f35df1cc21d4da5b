import { hash } from 'node:crypto';
import type { Finding, Request } from '../analysis/model';
import { stampOf } from '../analysis/prefix';
import { totalsOf } from '../analysis/totals';
import { promptTokensOf } from '../apis/outcome';
import type { Reading } from '../reading/reading';
import { remembered } from '../util/maps';
import { savingsByTheHour } from './by-the-hour';
import { hasStepUpToAgent } from './up-to-agent';

/** The reasons why a request's cost may be inexact or incomplete. `Totals` has a count under each of these names. */
const COST_GAPS = ['estimated', 'unknown', 'unpriced', 'withoutOutput'] as const;
type CostGap = (typeof COST_GAPS)[number];

/** One request's part in a finding. */
export interface FindingShare {
  /** An index into its log's findings. */
  finding: number;
  kind: Finding['kind'];
  wasted: number | undefined;
  lostTokens: number | undefined;
  estimated: boolean;
}

/** What the overview keeps of one request. It is plain data, and has no text of the prompt. */
export interface CountedRequest {
  /** Equal for copies of one request in different logs. Undefined if the request has neither an id nor a time. */
  identity: string | undefined;
  /** Its time and prompt, if the log has both. Two logs of one format that differ in it hold two requests. */
  sighting: string | undefined;
  line: number;
  time: number | undefined;
  model: string | undefined;
  cost: number | undefined;
  /** The dollars that its log's plan saves on it. Undefined if the log has no plan that promises dollars. */
  saving?: number;
  /** Undefined if its provider has no one-hour entries. */
  savingByTheHour?: number;
  prompt: number;
  read: number;
  /** How much the log knows of the request. If several logs have it, the copy with the highest value is counted. */
  detail: number;
  lacks: CostGap[] | undefined;
  shares: FindingShare[] | undefined;
}

/** The losses of several requests, added up. */
export interface Loss {
  count: number;
  wasted: number | undefined;
  lostTokens: number | undefined;
  estimated: boolean;
  /** How many of them have no figure in dollars. */
  unpriced: number;
}

/** The sums over a set of requests, such as those of one day. `prompt` and `read` are tokens. */
export interface Tally extends Record<CostGap, number> {
  requests: number;
  cost: number | undefined;
  /** What the plans of their logs save, in dollars. */
  saving: number | undefined;
  prompt: number;
  read: number;
  /** Lost to breaks. */
  broken: Loss;
  /** Lost with no break: repeated text that was paid in full, for example because the request had no breakpoint. */
  unread: Loss;
}

/** In the order of the reading's requests. */
export function countedRequestsIn(reading: Reading): CountedRequest[] {
  const { requests, findings, plan } = reading;
  const shares = new Map<Request, FindingShare[]>();
  for (const [index, finding] of findings.entries()) {
    for (const [request, loss] of lossesIn(finding))
      remembered(shares, request, () => []).push({ finding: index, kind: finding.kind, ...loss });
  }
  const savings = new Map<number, number>();
  const steps =
    plan?.unit === 'dollars' && plan.basis === 'replayed' && !hasStepUpToAgent(reading) ? plan.steps : undefined;
  for (const { line, saving } of steps?.flatMap(({ gains }) => gains) ?? [])
    savings.set(line, (savings.get(line) ?? 0) + saving);
  const byTheHour = savingsByTheHour(reading);
  const timesSeen = new Map<string | undefined, number>();
  return requests.map((request) => {
    const { exchange, usage, measured, outline, previous } = request;
    const totals = totalsOf([request]);
    const lacks = COST_GAPS.filter((lack) => totals[lack] > 0);
    // Two equal identities within one log are two real requests, since the log's reader drops rows that are only
    // repeated. They are numbered to keep them apart.
    const identity = identityOf(request);
    const earlier = timesSeen.get(identity) ?? 0;
    timesSeen.set(identity, earlier + 1);
    return {
      identity: identity && (earlier > 0 ? `${identity} ${earlier}` : identity),
      sighting: outline && exchange.time !== undefined ? `${exchange.time} ${stampOf(request)}` : undefined,
      line: request.line,
      time: exchange.time,
      model: exchange.model,
      cost: request.cost,
      saving: steps && (savings.get(request.line) ?? 0),
      savingByTheHour: byTheHour.get(request),
      prompt: usage ? promptTokensOf(usage) : 0,
      read: usage?.cacheRead ?? 0,
      // Usage matters most, as it gives the cost. A predecessor shows whether the cache broke, and the prompt shows
      // why.
      detail: (measured ? 4 : 0) + (previous ? 2 : 0) + (outline ? 1 : 0),
      lacks: lacks.length > 0 ? lacks : undefined,
      shares: shares.get(request),
    };
  });
}

/** Some gateways and mocks give every response the same id, so the counts have to agree too. */
export function identityOf(request: Request): string | undefined {
  const { id, time, model } = request.exchange;
  const name = id ?? (time === undefined ? undefined : `${time} ${model} ${stampOf(request)}`);
  const { measured } = request;
  // An id can look like a key, and masking would make two of them equal. A hash is left alone.
  return name && hash('md5', measured ? `${name} ${promptTokensOf(measured)} ${measured.cacheRead}` : name);
}

/** What each of a finding's requests lost to it. */
function lossesIn(finding: Finding): [Request, Pick<FindingShare, 'wasted' | 'lostTokens' | 'estimated'>][] {
  if (finding.kind === 'habit')
    return finding.repeats.map(({ request, wasted, tokens }) => [
      request,
      { wasted, lostTokens: tokens, estimated: true },
    ]);
  return finding.requests.map((request) => {
    const { wasted, lostTokens, estimated } = (finding.kind === 'breaks' ? request.break : undefined) ?? finding;
    return [request, { wasted, lostTokens, estimated }];
  });
}

export const emptyLoss = (): Loss => ({
  count: 0,
  wasted: undefined,
  lostTokens: undefined,
  estimated: false,
  unpriced: 0,
});

export const emptyTally = (): Tally => ({
  requests: 0,
  cost: undefined,
  saving: undefined,
  prompt: 0,
  read: 0,
  estimated: 0,
  unknown: 0,
  unpriced: 0,
  withoutOutput: 0,
  broken: emptyLoss(),
  unread: emptyLoss(),
});

/** A sum stays unknown until one of its terms is known. */
const plus = (sum: number | undefined, term: number | undefined): number | undefined =>
  term === undefined ? sum : (sum ?? 0) + term;

export function addShare(
  loss: Loss,
  { wasted, lostTokens, estimated }: Pick<FindingShare, 'wasted' | 'lostTokens' | 'estimated'>,
): void {
  loss.count++;
  loss.wasted = plus(loss.wasted, wasted);
  loss.lostTokens = plus(loss.lostTokens, lostTokens);
  loss.estimated ||= estimated;
  if (wasted === undefined) loss.unpriced++;
}

export function addRequest(tally: Tally, { cost, saving, prompt, read, lacks, shares }: CountedRequest): void {
  tally.requests++;
  tally.cost = plus(tally.cost, cost);
  tally.saving = plus(tally.saving, saving);
  tally.prompt += prompt;
  tally.read += read;
  if (lacks) for (const lack of lacks) tally[lack]++;
  if (!shares) return;
  for (const share of shares) {
    if (share.kind === 'breaks') addShare(tally.broken, share);
    if (share.kind === 'habit') addShare(tally.unread, share);
  }
}

export function addTally(sum: Tally, part: Tally): void {
  sum.requests += part.requests;
  sum.cost = plus(sum.cost, part.cost);
  sum.saving = plus(sum.saving, part.saving);
  sum.prompt += part.prompt;
  sum.read += part.read;
  for (const gap of COST_GAPS) sum[gap] += part[gap];
  sum.broken = sumOfLosses([sum.broken, part.broken]);
  sum.unread = sumOfLosses([sum.unread, part.unread]);
}

export function sumOfLosses(losses: readonly Loss[]): Loss {
  return losses.reduce(
    (sum, loss) => ({
      count: sum.count + loss.count,
      wasted: plus(sum.wasted, loss.wasted),
      lostTokens: plus(sum.lostTokens, loss.lostTokens),
      estimated: sum.estimated || loss.estimated,
      unpriced: sum.unpriced + loss.unpriced,
    }),
    emptyLoss(),
  );
}

export const wholeLossOf = ({ broken, unread }: Tally): Loss => sumOfLosses([broken, unread]);

/** For sorting: the greater loss first, by dollars and then by tokens. */
export function byLoss(a: FindingShare | Loss, b: FindingShare | Loss): number {
  return (b.wasted ?? 0) - (a.wasted ?? 0) || (b.lostTokens ?? 0) - (a.lostTokens ?? 0);
}
