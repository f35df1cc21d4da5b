import type { PromptSource, Request } from '../../analysis/model';
import { sizeOfAll } from '../../prompt/block-list';
import { Families } from '../../util/families';
import { groupBy } from '../../util/maps';
import { type Draft, isWhole, sizeOf } from '../draft';
import { sharedTextsOf } from '../sharing/levels';
import { withTranscripts } from '../sharing/transcripts';
import { startOf, withLevels } from '../sharing/with-levels';
import { draftsOf } from './drafts';
import { SAMPLE_WORK, sampleOf, signsOf, type StandIn, standInsFor, workOn } from './sample';

/** Conversations are of one application if they have a text of this size in common, which is this much of all they share. */
const COMMON_TEXT = { bytes: 500, share: 0.25 };
/** The smaller ones beyond this many for one model are planned as one. */
const MAX_APPLICATIONS = 24;

/** A request with no predecessor, and all that go on from it. */
type Conversation = [Request, ...Request[]];

/** Conversations with one model that could share a part of the cache. The savings of two applications add up. */
export interface Application {
  /** In order of start. */
  readonly requests: readonly Request[];
  /** Those that are replayed: all of a small application, and a sample of a large one. */
  readonly drafts: readonly Draft[];
  readonly standIns: ReadonlyMap<Request, StandIn>;
}

export function conversationsIn(requests: readonly Request[]): Conversation[] {
  const firstOf = new Map<Request | undefined, Request>();
  for (const request of requests) firstOf.set(request, firstOf.get(request.previous) ?? request);
  return [...groupBy(requests, (request) => firstOf.get(request)).values()];
}

/** Gives one model's applications at a time, so that the text of the others need not be in memory. */
export function* applicationsIn(requests: readonly Request[], promptOf: PromptSource): Generator<Application | void> {
  const workIn = (some: readonly Request[]): number => some.reduce((sum, request) => sum + workOn(request), 0);
  const share = SAMPLE_WORK / workIn(requests);
  const targetOf = ([first]: Conversation): string =>
    `${first.exchange.model} ${first.exchange.api.name} ${first.exchange.service} ${isWhole(first)}`;

  for (const conversations of groupBy(conversationsIn(requests), targetOf).values()) {
    const sample = sampleOf(conversations, workIn(conversations.flat()) * share);
    const drafts = yield* draftsIn(conversations, sample.requests, promptOf);
    for (const members of grouped(conversations, drafts)) {
      const all = members.flat().sort((a, b) => a.number - b.number);
      const own = onlyOf(drafts, new Set(members.map(([first]) => first.line)));
      const standIns = standInsFor(all, { ...sample, requests: own.map(({ request }) => request) });
      yield { requests: all, drafts: prepared(own), standIns };
    }
  }
}

/** The drafts of some requests of these conversations. A conversation's id is the log line of its first request. */
export function draftsIn(
  conversations: readonly Conversation[],
  requests: readonly Request[],
  promptOf: PromptSource,
): Generator<void, Draft[]> {
  const lines = new Map(conversations.flatMap((members) => members.map((request) => [request, members[0].line])));
  return draftsOf(requests, (request) => lines.get(request) as number, promptOf);
}

/** With all that the changes need to know of one application's text. */
export const prepared = (drafts: readonly Draft[]): Draft[] => withLevels(withTranscripts(drafts));

function onlyOf(drafts: readonly Draft[], conversations: ReadonlySet<number>): Draft[] {
  const own = [...drafts.entries()].filter(([, { conversation }]) => conversations.has(conversation));
  const indexes = new Map<number | undefined, number>(own.map(([index], at) => [index, at]));
  return own.map(([, draft]) => ({ ...draft, previous: indexes.get(draft.previous) }));
}

function grouped(conversations: readonly Conversation[], drafts: readonly Draft[]): Conversation[][] {
  if (!isWhole(conversations[0]?.[0] as Request)) return [[...conversations]];
  const families = new Families<string | number>();
  const firsts = [...groupBy(drafts, ({ conversation }) => conversation).values()].map(([first]) => first);
  sharedTextsOf(firsts.map((first) => startOf(first))).forEach((texts, index) => {
    const { conversation, request, examples, messages } = firsts[index] as Draft;
    const least = Math.max(COMMON_TEXT.bytes, COMMON_TEXT.share * sizeOf(texts));
    const common = texts.filter(({ size }) => size >= least).map(({ signature }) => `text ${signature}`);
    const shown = examples > 0 ? [`examples ${messages[examples - 1]?.key}`] : [];
    families.join([conversation, ...common, ...shown, ...signsOf(request)]);
  });

  // A conversation outside the sample joins one that is like it: by its hashes, or else by the size of its system prompt.
  const sampled = new Set(firsts.map(({ conversation }) => conversation));
  const roots = new Set([...sampled].map((line) => families.rootOf(line)));
  const bySize = firsts.toSorted((a, b) => systemSizeOf(a.request) - systemSizeOf(b.request));
  const rootOf = ([first]: Conversation): string | number => {
    if (sampled.has(first.line)) return families.rootOf(first.line);
    const known = signsOf(first).map((sign) => families.rootOf(sign));
    return known.find((root) => roots.has(root)) ?? families.rootOf(nearestInSize(first, bySize).conversation);
  };

  const countOf = (members: Conversation[]): number => members.reduce((sum, { length }) => sum + length, 0);
  const all = [...groupBy(conversations, rootOf).values()].sort((a, b) => countOf(b) - countOf(a));
  const apart = all.filter((members, rank) => rank < MAX_APPLICATIONS && countOf(members) > 1);
  return [...apart, all.slice(apart.length).flat()].filter(({ length }) => length > 0);
}

const systemSizeOf = ({ outline }: Request): number => (outline ? sizeOfAll(outline.system) : 0);

function nearestInSize(request: Request, bySize: readonly Draft[]): Draft {
  const distanceTo = (index: number): number => systemSizeOf((bySize[index] as Draft).request) - systemSizeOf(request);
  let [low, high] = [0, bySize.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (distanceTo(middle) < 0) low = middle;
    else high = middle;
  }
  return bySize[Math.abs(distanceTo(low)) <= Math.abs(distanceTo(high)) ? low : high] as Draft;
}
