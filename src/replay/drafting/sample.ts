import { keyOfBreak } from '../../analysis/findings/key';
import { WORTHWHILE_SHARE } from '../../analysis/minor';
import { isBroken, type Request } from '../../analysis/model';
import { wholeLength } from '../../analysis/prefix';
import { promptTokensOf } from '../../apis/outcome';
import { keyOfAll, sizeOfAll } from '../../prompt/block-list';
import { groupBy } from '../../util/maps';
import { isWhole } from '../draft';
import { needsText } from './drafts';

/** How much of a log is replayed, in the units of `workOn`. */
export const SAMPLE_WORK = 200_000;
/** Conversations that start in a row keep the pauses and the overlaps that the cache depends on. */
const STRETCHES = 3;
/** A model that has a small part of the log still gets so much. Where its requests are very large, it gets the least. */
const USUAL = { conversations: 18, requestsOfConversation: 40 };
const LEAST = { conversations: 6, requestsOfConversation: 24, conversationsOfKind: 3, breaksOfKind: 4 };
/** A break that is added to the sample comes with its predecessor, and this many of the requests after it. */
const FOLLOWERS_OF_BREAK = 8;
const BYTES_PER_LINE = 100;
/** The share of a token's price that a read usually saves. */
const READ_DISCOUNT = 0.9;
/** A system prompt of a few words, such as "You are a helpful assistant", is found in any application. */
const MIN_TELLING_SYSTEM_BYTES = 200;

/** About the number of blocks and lines that are gone through to replay a request. */
export function workOn(request: Request): number {
  if (!isWhole(request)) return 1;
  const { outline, rules } = request;
  const bytes = needsText(request) ? outline.size : rules.readsAnyPrefix ? sizeOfAll(outline.system) : 0;
  return wholeLength(outline) + bytes / BYTES_PER_LINE + 50;
}

export interface Sample {
  /** In order of start. */
  readonly requests: readonly Request[];
  /** Those that find the sample's cache colder than the real one was. They tell nothing about other requests. */
  readonly untypical: ReadonlySet<Request>;
}

/** Some of these conversations, with about so much work. Each kind of break is among them. */
export function sampleOf(conversations: readonly (readonly Request[])[], work: number): Sample {
  const all = conversations.flat();
  const meanWork = all.reduce((sum, request) => sum + workOn(request), 0) / all.length;
  const meanLength = all.length / conversations.length;
  const usual = USUAL.conversations * Math.min(USUAL.requestsOfConversation, meanLength);
  const count = Math.max(work / meanWork, Math.min(usual, SAMPLE_WORK / meanWork));
  const taken = new Set<Request>(count >= all.length ? all : []);
  const untypical = new Set<Request>();

  if (count < all.length) {
    const usualLength = Math.min(USUAL.requestsOfConversation, meanLength);
    const wanted = Math.min(conversations.length, Math.max(LEAST.conversations, count / usualLength));
    const length = Math.max(LEAST.requestsOfConversation, count / wanted);
    const period = conversations.length / STRETCHES;
    conversations.forEach((requests, index) => {
      if (index % period >= wanted / STRETCHES) return;
      if (index % period < 1 && (index === 0 || wanted < conversations.length)) untypical.add(requests[0] as Request);
      for (const request of requests.slice(0, length)) taken.add(request);
    });
    addMissedKinds(conversations, taken, untypical);
    addRareBreaks(conversations, taken, untypical);
  }
  return { requests: [...taken].sort((a, b) => a.number - b.number), untypical };
}

/** Hashes by which requests of one application can be known without reading their text. The most telling comes first. */
export function signsOf({ outline }: Request): string[] {
  const { tools, system } = outline ?? {};
  return [
    ...(tools?.length ? [`tools ${keyOfAll(tools)}`] : []),
    ...(system && sizeOfAll(system) >= MIN_TELLING_SYSTEM_BYTES ? [`system ${keyOfAll(system)}`] : []),
  ];
}

/** An application with a worthwhile share of the requests needs its own plan, whenever its conversations start. */
function addMissedKinds(
  conversations: readonly (readonly Request[])[],
  taken: Set<Request>,
  untypical: Set<Request>,
): void {
  const least = conversations.flat().length * WORTHWHILE_SHARE;
  for (const same of groupBy(conversations, ([first]) => signsOf(first as Request)[0]).values()) {
    if (same.flat().length < least || same.some(([first]) => taken.has(first as Request))) continue;
    untypical.add(same[0][0] as Request);
    for (const requests of same.slice(0, LEAST.conversationsOfKind))
      for (const request of requests.slice(0, LEAST.requestsOfConversation)) taken.add(request);
  }
}

function addRareBreaks(
  conversations: readonly (readonly Request[])[],
  taken: Set<Request>,
  untypical: Set<Request>,
): void {
  const breaks = conversations.flatMap((requests) =>
    requests.flatMap((request, at) => (isBroken(request) ? { request, at, requests } : [])),
  );
  for (const same of groupBy(breaks, ({ request }) => keyOfBreak(request.break)).values()) {
    if (same.filter(({ request }) => taken.has(request)).length >= LEAST.breaksOfKind) continue;
    const stride = Math.ceil(same.length / LEAST.breaksOfKind);
    for (const { request, at, requests } of same.filter((_, index) => index % stride === 0)) {
      for (const one of [request.previous, ...requests.slice(at, at + 1 + FOLLOWERS_OF_BREAK)]) {
        if (!taken.has(one) && one.previous && !taken.has(one.previous)) untypical.add(one);
        taken.add(one);
      }
    }
  }
}

/** The replayed request that tells what a change does to a request, which is that one's figures times `factor`. */
export interface StandIn {
  readonly index: number;
  readonly factor: number;
}

/**
 * A stand-in for each request. One that is replayed stands for itself. Any other gets one of its own kind (an opening
 * request, a hit, or the same break) that has the same rank by size. If no typical request of its kind is replayed,
 * it gets none.
 */
export function standInsFor(requests: readonly Request[], sample: Sample): Map<Request, StandIn> {
  const standIns = new Map(sample.requests.map((request, index) => [request, { index, factor: 1 }]));
  const kindOf = ({ break: broke, previous }: Request): string => (broke ? keyOfBreak(broke) : `${!previous}`);
  const bySize = (a: Request, b: Request): number => tokensAtStake(a) - tokensAtStake(b);
  const typical = groupBy(
    sample.requests.filter((request) => !sample.untypical.has(request)),
    kindOf,
  );

  for (const [kind, others] of groupBy(requests, (request) => (standIns.has(request) ? undefined : kindOf(request)))) {
    const candidates = typical.get(kind)?.sort(bySize);
    if (!candidates) continue;
    others.sort(bySize).forEach((request, rank) => {
      const standIn = candidates[Math.floor(((rank + 0.5) * candidates.length) / others.length)] as Request;
      const { index } = standIns.get(standIn) as StandIn;
      standIns.set(request, { index, factor: tokensAtStake(request) / tokensAtStake(standIn) });
    });
  }
  return standIns;
}

/** The tokens that a change can act on: those that a break lost, or else those that were not read. */
function tokensAtStake({ break: broke, usage, outline, tokensPerByte }: Request): number {
  const unread = usage ? promptTokensOf(usage) - READ_DISCOUNT * usage.cacheRead : (outline?.size ?? 0) * tokensPerByte;
  return Math.max(1, broke?.lostTokens ?? unread);
}
