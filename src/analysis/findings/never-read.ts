import type { Comparer } from '../divergences/comparer';
import type { Finding, Request } from '../model';
import { cachedLength } from '../prefix';
import { habitFinding, isSoonAfter, type Repeat } from './habit';

/** Of what a call wrote, this much must be like an earlier call's. */
const MIN_ALIKE_PART = 0.5;
const OPEN_FAMILIES = 8;
/** Comparing needs the text. A family that has this many members takes others of its shape on trust. */
const PROVEN_REPEATS = 8;
/** Comparisons that come to nothing may read so many bytes, and this part of the prompts seen. */
const SPARE_BYTES = 2 * 1024 * 1024;
const SPARE_PART = 0.01;

interface Family {
  shape: string;
  latest: Request;
  alikeSize: number;
  repeats: Repeat[];
}

/** Calls that keep writing nearly the same prefix, which none of them reads. */
export function findingsOfUnreadWrites(requests: readonly Request[], comparer: Comparer): Finding[] {
  const families: Family[] = [];
  let spareBytes = SPARE_BYTES;
  const reused = new Set(
    requests.flatMap(({ readFrom, previous, failed }) => [readFrom, failed ? undefined : previous?.number]),
  );

  for (const request of requests) {
    const { outline, usage, exchange, tokensPerByte } = request;
    if (request.previous || reused.has(request.number) || request.failed || !outline || outline.cut || !usage) continue;
    if (usage.cacheWrite < request.rules.minimumTokens) continue;

    spareBytes += outline.size * SPARE_PART;
    const { tools, system } = outline;
    const shape = `${exchange.model} ${tools.length} ${system.length}`;
    const tokensAlike = (size: number): number =>
      Math.min(usage.cacheWrite, Math.round(size * tokensPerByte) - usage.cacheRead);
    const isLike = (family: Family): boolean => {
      if (family.shape !== shape) return false;
      const isProven = family.repeats.length >= PROVEN_REPEATS;
      const sameSize =
        Math.abs(outline.size - (family.latest.outline?.size ?? 0)) < outline.size * (1 - MIN_ALIKE_PART) ** 2;
      if (isProven ? !sameSize : spareBytes <= 0) return false;
      const size = isProven ? family.alikeSize : comparer.alikeSize(family.latest, request, cachedLength(outline));
      const isAlike = tokensAlike(size) >= Math.max(request.rules.minimumTokens, usage.cacheWrite * MIN_ALIKE_PART);
      if (isAlike) family.alikeSize = size;
      else if (!isProven) spareBytes -= outline.size;
      return isAlike;
    };

    const family = families.slice(-OPEN_FAMILIES).findLast(isLike);
    if (!family) families.push({ shape, latest: request, alikeSize: 0, repeats: [] });
    else {
      family.repeats.push({ request, earlier: family.latest, tokens: tokensAlike(family.alikeSize) });
      family.latest = request;
    }
  }
  return families.flatMap(({ repeats }) => toFindings(repeats, comparer));
}

function toFindings(repeats: Repeat[], comparer: Comparer): Finding[] {
  // Calls further apart than an entry lives could not have shared one, however alike.
  const close = repeats.filter(({ request, earlier }) => isSoonAfter(request, earlier));
  const [first] = close;
  if (!first?.earlier.outline) return [];
  const end = cachedLength(first.earlier.outline);
  return habitFinding('never-read', close).map((finding) => ({
    ...finding,
    divergence: comparer.divergences(first.earlier, first.request, end)[0],
  }));
}
