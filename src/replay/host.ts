import type { SurvivedPauses } from '../analysis/cache';
import { isOnThisMachine } from '../providers';
import { fold } from '../prompt/fold';
import { SCALING_ERROR } from '../analysis/token-scale';
import { type Draft, isWhole, sizeOf } from './draft';
import { cacheKeyOf, headOf, settingsKeyOf } from './prefixes';
import { type HostBehaviour, replay, type Use } from './replay';
import { keyOfBlocks } from './sharing/with-levels';

/** In milliseconds: the longest that an answer is taken to need until it starts, and the least that a whole one takes. */
export const ANSWER = { slowest: 3000, fastest: 300, fastestOfMock: 5 };

export function hostBehaviourOf(drafts: readonly Draft[], survivedPauses: SurvivedPauses): HostBehaviour {
  const host = { survivedPauses, settingsComeFirst: doSettingsComeFirst(drafts), answerDelay: 0 };
  // The replay shows who read another conversation's entry, so a single conversation needs none.
  const isSingle = drafts.every(({ conversation }) => conversation === drafts[0]?.conversation);
  return { ...host, answerDelay: answerDelayIn(drafts, isSingle ? [] : replay(drafts, host)) };
}

/** `uses` are those of a host that answers at once. */
function answerDelayIn(drafts: readonly Draft[], uses: readonly Use[]): number {
  let [delay, hasRaced] = [ANSWER.slowest, false];
  // A mock that never caches shows no race.
  const caches = drafts.some(({ request: { measured } }) => measured && measured.cacheRead + measured.cacheWrite > 0);
  drafts.forEach(({ request: { measured, previous }, time = Infinity, conversation }, index) => {
    const { writer, read = 0 } = uses[index] ?? {};
    const sinceWriter = writer?.conversation === conversation ? Infinity : time - (writer?.time ?? -Infinity);
    const hasRead = (measured?.cacheRead ?? 0) * SCALING_ERROR >= read;
    // An answer had started by the time that another request read its entry, or went on from it.
    delay = Math.min(delay, time - (previous?.exchange.time ?? -Infinity), hasRead ? sinceWriter : Infinity);
    hasRaced ||= caches && !!measured && !hasRead && sinceWriter < ANSWER.slowest;
  });

  // With no sign of a race, calls that usually leave time for an answer came one after another.
  const gaps = drafts.slice(1).map(({ time = Infinity }, index) => time - (drafts[index]?.time ?? 0));
  const usual = gaps.sort((a, b) => a - b)[(gaps.length - 1) >> 1] ?? 0;
  const fastest = isOnThisMachine(drafts[0]?.request.exchange.host) ? ANSWER.fastestOfMock : ANSWER.fastest;
  return !hasRaced && usual >= fastest ? Math.min(delay, usual / 4) : delay;
}

/**
 * A change of settings always loses the cached messages, and on some models the tools and the system prompt too. The
 * usage tells which: on those models, a request with known tools and system prompt but new settings reads nothing.
 */
function doSettingsComeFirst(drafts: readonly Draft[]): boolean {
  if (new Set(drafts.map(({ request }) => settingsKeyOf(request))).size < 2) return false;
  const latest = new Map<number, Draft>();
  const seen = new Set<number>();
  let missesOverHits = 0;
  for (const draft of drafts.filter(({ request }) => isWhole(request))) {
    const { request } = draft;
    const head = fold(keyOfBlocks(headOf(draft)), cacheKeyOf(request));
    const [earlier, withSettings] = [latest.get(head), fold(head, settingsKeyOf(request))];
    if (request.measured && earlier && !seen.has(withSettings) && hasCachedHeadFor(earlier, draft))
      missesOverHits += request.measured.cacheRead === 0 ? 1 : -1;
    latest.set(head, draft);
    seen.add(withSettings);
  }
  return missesOverHits > 0;
}

function hasCachedHeadFor(earlier: Draft, later: Draft): boolean {
  const { rules, tokensPerByte } = earlier.request;
  const head = headOf(earlier);
  const cached = rules.storesUnasked ? head : head.slice(0, head.findLastIndex(({ mark }) => mark) + 1);
  const isAlive = (later.time ?? 0) - (earlier.time ?? 0) <= rules.lifetime;
  return isAlive && sizeOf(cached) * tokensPerByte >= rules.minimumTokens;
}
