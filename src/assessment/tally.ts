import { hash } from 'node:crypto';
import { type Account, accountOf, addAccounts } from '../account/account';
import type { LoggedItem, Share } from '../account/item';
import { addLoss, emptyLoss, type Loss, plus, sumOfLosses } from '../account/loss';
import type { Request } from '../analysis/model';
import { stampOf } from '../analysis/prefix';
import { totalsOf } from '../analysis/totals';
import { promptTokensOf } from '../apis/outcome';
import type { Reading } from '../reading/reading';
import { remembered } from '../util/maps';

/** The reasons why a request's cost may be inexact or incomplete. `Totals` has a count under each of these names. */
const COST_GAPS = ['estimated', 'unknown', 'unpriced', 'withoutOutput'] as const;
type CostGap = (typeof COST_GAPS)[number];

/** One request's part in an item. */
export interface ItemShare extends Omit<Share, 'line'> {
  /** An index into its log's items, and after those its unused setting. */
  item: number;
  /** The request shows the item. Otherwise a fix only changes its bill. */
  isShown: boolean;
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
  account: Account | undefined;
  prompt: number;
  read: number;
  /** How much the log knows of the request. If several logs have it, the copy with the highest value is counted. */
  detail: number;
  lacks: CostGap[] | undefined;
  shares: ItemShare[] | undefined;
}

/** The sums over a set of requests, such as those of one day. `prompt` and `read` are tokens. */
export interface Tally extends Record<CostGap, number> {
  requests: number;
  cost: number | undefined;
  account: Account | undefined;
  /** What the fixes save on them, in dollars. */
  saving: number | undefined;
  prompt: number;
  read: number;
  /** Lost to breaks. */
  broken: Loss;
  /** Lost with no break: repeated text that was paid in full, for example because the request had no breakpoint. */
  unread: Loss;
}

export const itemsToCount = ({ items, unusedSetting }: Reading): LoggedItem[] =>
  unusedSetting ? [...items, unusedSetting] : items;

/** In the order of the reading's requests. */
export function countedRequestsIn(reading: Reading): CountedRequest[] {
  const { requests } = reading;
  const shares = new Map<number, ItemShare[]>();
  for (const [item, { shares: own, lines }] of itemsToCount(reading).entries()) {
    const shown = new Set(lines);
    const add = (line: number, share: Omit<Share, 'line'>, isShown: boolean): number =>
      remembered(shares, line, () => []).push({ item, loss: share.loss, saving: share.saving, isShown });
    for (const share of own) add(share.line, share, shown.delete(share.line));
    for (const line of shown) add(line, { loss: undefined, saving: undefined }, true);
  }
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
      account: accountOf(request, shares.get(request.line)?.find(({ loss }) => loss)?.loss?.lostTokens),
      prompt: usage ? promptTokensOf(usage) : 0,
      read: usage?.cacheRead ?? 0,
      // Usage matters most, as it gives the cost. A predecessor shows whether the cache broke, and the prompt shows
      // why.
      detail: (measured ? 4 : 0) + (previous ? 2 : 0) + (outline ? 1 : 0),
      lacks: lacks.length > 0 ? lacks : undefined,
      shares: shares.get(request.line),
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

export const emptyTally = (): Tally => ({
  requests: 0,
  cost: undefined,
  account: undefined,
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

export function addRequest(tally: Tally, { cost, account, prompt, read, lacks, shares }: CountedRequest): void {
  tally.requests++;
  tally.cost = plus(tally.cost, cost);
  tally.account = addAccounts(tally.account, account);
  tally.prompt += prompt;
  tally.read += read;
  if (lacks) for (const lack of lacks) tally[lack]++;
  for (const { loss } of shares ?? []) if (loss) addLoss(loss.isBreak ? tally.broken : tally.unread, loss);
}

export function addTally(sum: Tally, part: Tally): void {
  sum.requests += part.requests;
  sum.cost = plus(sum.cost, part.cost);
  sum.account = addAccounts(sum.account, part.account);
  sum.saving = plus(sum.saving, part.saving);
  sum.prompt += part.prompt;
  sum.read += part.read;
  for (const gap of COST_GAPS) sum[gap] += part[gap];
  sum.broken = sumOfLosses([sum.broken, part.broken]);
  sum.unread = sumOfLosses([sum.unread, part.unread]);
}

export const wholeLossOf = ({ broken, unread }: Tally): Loss => sumOfLosses([broken, unread]);
