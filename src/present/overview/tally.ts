import type { Analysis, Finding, Request } from '../../analysis/model';
import { totalsOf } from '../../analysis/totals';
import { promptTokensOf } from '../../apis/outcome';
import { remembered } from '../../log/maps';
import { stampOf } from '../hashes';

/** Why a request's cost is not a whole measurement. They mean what they do in `Totals`. */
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

/** As much of a request as sums across logs need. It is plain data, with no text of the prompt. */
export interface CountedRequest {
  /** The same in every log that repeats the request. Undefined where nothing tells it from a second sending. */
  identity: string | undefined;
  line: number;
  time: number | undefined;
  model: string | undefined;
  cost: number | undefined;
  prompt: number;
  read: number;
  /** Of the copies of a request, the one with the most of this is counted. */
  detail: number;
  lacks: CostGap[] | undefined;
  shares: FindingShare[] | undefined;
}

/** A sum of shares. */
export interface Loss {
  count: number;
  wasted: number | undefined;
  lostTokens: number | undefined;
  estimated: boolean;
  /** How many of them have no figure in dollars. */
  unpriced: number;
}

export interface Tally extends Record<CostGap, number> {
  requests: number;
  cost: number | undefined;
  prompt: number;
  read: number;
  broken: Loss;
  /** Repeats that were paid in full with no break, as for want of a breakpoint. */
  unread: Loss;
}

/** What the sub-agents of a session add to it. */
export interface SubAgentTotals {
  logs: number;
  /** Those of the logs that could not be read, in whole or in part. */
  damagedLogs: number;
  tally: Tally;
}

/** In the order of the analysis's requests. */
export function countedRequestsIn({ requests, findings }: Analysis): CountedRequest[] {
  const shares = new Map<Request, FindingShare[]>();
  for (const [index, finding] of findings.entries()) {
    for (const request of finding.requests)
      remembered(shares, request, () => []).push({ finding: index, kind: finding.kind, ...lossIn(finding, request) });
  }

  const timesSeen = new Map<string | undefined, number>();
  return requests.map((request) => {
    const { exchange, usage, measured, outline, previous } = request;
    const totals = totalsOf([request]);
    const lacks = COST_GAPS.filter((lack) => totals[lack] > 0);
    // Its reader has already left out what one log repeats, so these are requests of their own.
    const identity = identityOf(request);
    const earlier = timesSeen.get(identity) ?? 0;
    timesSeen.set(identity, earlier + 1);
    return {
      identity: identity && (earlier > 0 ? `${identity} ${earlier}` : identity),
      line: request.line,
      time: exchange.time,
      model: exchange.model,
      cost: request.cost,
      prompt: usage ? promptTokensOf(usage) : 0,
      read: usage?.cacheRead ?? 0,
      // Usage says what it cost, a predecessor whether it broke, and the prompt why.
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
  return name && measured ? `${name} ${promptTokensOf(measured)} ${measured.cacheRead}` : name;
}

/** Only a break has a loss of its own. The requests of another finding share its estimate equally. */
function lossIn(finding: Finding, request: Request): Pick<FindingShare, 'wasted' | 'lostTokens' | 'estimated'> {
  const own = finding.kind === 'breaks' ? request.break : undefined;
  const { wasted, lostTokens, estimated } = own ?? finding;
  const part = (whole: number | undefined): number | undefined => whole && whole / (own ? 1 : finding.requests.length);
  return { wasted: part(wasted), lostTokens: part(lostTokens), estimated };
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

export function addShare(loss: Loss, { wasted, lostTokens, estimated }: FindingShare): void {
  loss.count++;
  loss.wasted = plus(loss.wasted, wasted);
  loss.lostTokens = plus(loss.lostTokens, lostTokens);
  loss.estimated ||= estimated;
  if (wasted === undefined) loss.unpriced++;
}

export function addRequest(tally: Tally, { cost, prompt, read, lacks, shares }: CountedRequest): void {
  tally.requests++;
  tally.cost = plus(tally.cost, cost);
  tally.prompt += prompt;
  tally.read += read;
  if (lacks) for (const lack of lacks) tally[lack]++;
  if (!shares) return;
  for (const share of shares) {
    if (share.kind === 'breaks') addShare(tally.broken, share);
    if (share.kind === 'habit') addShare(tally.unread, share);
  }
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
