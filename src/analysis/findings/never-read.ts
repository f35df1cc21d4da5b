import type { Usage } from '../../apis/outcome';
import type { Outline } from '../../providers/outlined-request';
import type { Comparer } from '../divergences/comparer';
import type { Finding, Request } from '../model';
import { cachedLength, sizeBetween, wholeLength } from '../prefix';
import { habitFinding, isSoonAfter, lacksBreakpoints, type Repeat } from './habit';
import type { LatentChange } from './latent';

/** Of what a call paid in full, this much must be like an earlier call. */
const MIN_ALIKE_PART = 0.5;
/** Only so many of the latest groups take new calls. */
const OPEN_GROUPS = 8;
/** Comparing needs the text. A group that has this many repeats takes calls of its shape and size on trust. */
const PROVEN_REPEATS = 8;
const SAME_SIZE_MARGIN = 0.25;
/** Comparisons that come to nothing may read so many bytes, and this part of the prompts seen. */
const SPARE_BYTES = 2 * 1024 * 1024;
const SPARE_PART = 0.01;
/** Calls that part only after this much of what they have in common have a stable prefix. */
const STABLE_PART = 0.8;

type Call = Request & { outline: Outline; usage: Usage };

/** Calls with nearly the same prompt. */
interface LikeCalls {
  /** Their model, and their numbers of tools and system blocks. */
  shape: string;
  latest: Call;
  /** In bytes: what the last two that were compared have in common. */
  alikeSize: number;
  repeats: Repeat[];
}

/** What calls on their own show, when they keep paying in full for nearly the same prompt. */
export interface UnreadCalls {
  findings: Finding[];
  /** For calls with no breakpoints, which need those as well as a stable prefix. */
  unmarked: Repeat[];
  changes: LatentChange[];
}

export function unreadCallsIn(requests: readonly Request[], comparer: Comparer): UnreadCalls {
  const unread: UnreadCalls = { findings: [], unmarked: [], changes: [] };
  for (const group of groupLikeCalls(callsOnTheirOwn(requests), comparer)) {
    // Calls further apart than an entry lives could not have shared one, however alike.
    const repeats = group.repeats.filter(({ request, earlier }) => isSoonAfter(request, earlier));
    const [first] = repeats;
    if (!first?.earlier.outline) continue;
    const { earlier, request } = first;
    const [divergence] = comparer.divergences(earlier, request, comparedLength(first.earlier.outline, request));
    const sizeBefore = divergence
      ? sizeBetween(first.earlier.outline, 0, divergence.blocksBefore) + (divergence.offset ?? 0)
      : Infinity;
    const isStable = sizeBefore >= group.alikeSize * STABLE_PART;

    if (lacksBreakpoints(request)) {
      unread.unmarked.push(...repeats);
      if (divergence && !isStable && repeats.length > 1)
        unread.changes.push(...repeats.map((repeat) => ({ ...repeat, divergence })));
    } else if (!request.rules.readsAnyPrefix || !isStable) {
      // Where any shared start can be read, a stable prefix that was not read is the provider's miss.
      unread.findings.push(...habitFinding('never-read', repeats, divergence));
    }
  }
  return unread;
}

function callsOnTheirOwn(requests: readonly Request[]): Call[] {
  const followed = new Set(requests.map(({ previous, failed }) => (failed ? undefined : previous?.number)));
  const read = new Set(requests.map(({ readFrom }) => readFrom));
  return requests.filter((request): request is Call => {
    const { previous, failed, outline, usage, number, rules } = request;
    if (previous || failed || followed.has(number) || !outline || outline.cut || !usage) return false;
    if (read.has(number) && !readsAllItMarks(request)) return false;
    return paidInFull(request, usage) >= rules.minimumTokens;
  });
}

/** The tokens that a better prompt could have read. A provider that counts no writes has them among its input. */
function paidInFull(request: Request, usage: Usage): number {
  const isInInput = request.rules.storesUnasked || lacksBreakpoints(request) || readsAllItMarks(request);
  return usage.cacheWrite || (isInInput ? usage.input : 0);
}

/** Whatever such a call pays for lies after its last breakpoint. */
function readsAllItMarks({ usage, rules }: Request): boolean {
  return rules.honoursBreakpoints && usage?.cacheWrite === 0 && usage.cacheRead > 0;
}

function comparedLength(outline: Outline, call: Request): number {
  return (!readsAllItMarks(call) && cachedLength(outline)) || wholeLength(outline);
}

function groupLikeCalls(calls: readonly Call[], comparer: Comparer): LikeCalls[] {
  const groups: LikeCalls[] = [];
  let spareBytes = SPARE_BYTES;

  for (const call of calls) {
    const { outline, usage, rules } = call;
    const paid = paidInFull(call, usage);
    const shape = `${call.exchange.model} ${outline.tools.length} ${outline.system.length}`;
    const unreadTokens = (size: number): number =>
      Math.min(paid, Math.round(size * call.tokensPerByte) - usage.cacheRead);
    spareBytes += outline.size * SPARE_PART;

    const takesCall = (group: LikeCalls): boolean => {
      const isProven = group.repeats.length >= PROVEN_REPEATS;
      const hasSameSize = Math.abs(outline.size - group.latest.outline.size) < outline.size * SAME_SIZE_MARGIN;
      if (group.shape !== shape || (isProven ? !hasSameSize : spareBytes <= 0)) return false;
      const size = isProven ? group.alikeSize : comparer.alikeSize(group.latest, call, comparedLength(outline, call));
      // A cache that reads something is allowed its slack.
      const least = Math.max(rules.minimumTokens, paid * MIN_ALIKE_PART, usage.cacheRead > 0 ? rules.slack : 0);
      const isAlike = unreadTokens(size) >= least;
      if (isAlike) group.alikeSize = size;
      else if (!isProven) spareBytes -= outline.size;
      return isAlike;
    };

    const group = groups.slice(-OPEN_GROUPS).findLast(takesCall);
    if (!group) groups.push({ shape, latest: call, alikeSize: 0, repeats: [] });
    else {
      group.repeats.push({ request: call, earlier: group.latest, tokens: unreadTokens(group.alikeSize) });
      group.latest = call;
    }
  }
  return groups;
}
