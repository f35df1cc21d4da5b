import { dependableLifetimeOf } from '../providers/cache-rules';
import type { Bill } from './bill';
import type { Changer, Changes } from './changes';
import { historyDiffOf } from './changes/history';
import type { Draft } from './draft';
import type { PaidAgain, Step } from './plan';
import { cacheKeyOf } from './prefixes';
import type { Repeat } from './repeats';
import type { Trial } from './steps';
import { firstWordsOf } from './text-names';

/** A request that is no break has paid again only from this many tokens on. Less is within the error of an estimate. */
const MIN_REPEATED_TOKENS = 1024;

interface Replayed {
  readonly bill: Bill;
  readonly changer: Changer;
  readonly repeats: readonly (Repeat | undefined)[];
  readonly steps: readonly { trial: Trial; step: Step }[];
  /** All changes that could win tokens back, whatever they cost. */
  readonly everyCure: Changes;
}

/** For each draft: the tokens that it paid for again, and whether a step, or any change at all, would win them back. */
export function paidAgainIn({ bill, changer, repeats, steps, everyCure }: Replayed): (PaidAgain | undefined)[] {
  let effectsOfEveryCure: readonly { regained: number }[] | undefined;

  return changer.traffic.drafts.map((draft, index): PaidAgain | undefined => {
    const { request } = draft;
    const repeat = repeats[index];
    if (!request.break && (repeat?.tokens ?? 0) < MIN_REPEATED_TOKENS) return undefined;
    const tokens = request.break ? request.break.lostTokens : repeat?.tokens;
    const isMostOf = (regained = 0): boolean =>
      regained > 0 && (regained * 2 >= (tokens ?? 0) || (tokens ?? 0) - regained < MIN_REPEATED_TOKENS);

    const fateOf = (): PaidAgain['fate'] => {
      const regainedBy = ({ trial }: Replayed['steps'][number]): number => trial.regained[index] as number;
      const [best] = steps.toSorted((a, b) => regainedBy(b) - regainedBy(a));
      if (best && isMostOf(steps.at(-1)?.trial.effects[index]?.regained)) return best.step;
      if (!repeat) return 'unknown';
      if (isMostOf(bill.unreadAt(index))) return 'unread';
      // A trim shifts the messages that it keeps, so they miss the cache. That needs no replay to explain it.
      const previous = changer.traffic.drafts[draft.previous ?? -1];
      if (previous && historyDiffOf(previous, draft)?.trims) return 'curable';
      effectsOfEveryCure ??= bill.effectsOf(changer.draftsWith(everyCure));
      return isMostOf(effectsOfEveryCure[index]?.regained) ? cureFor(draft, repeat) : 'unknown';
    };

    const fate = fateOf();
    // Healthy reads fall short by up to the host's slack, so no less than that is called unknown.
    if (fate === 'unknown' && repeat && repeat.tokens <= request.rules.slack) return undefined;
    return {
      line: request.line,
      tokens,
      sourceLine: (repeat?.source?.request ?? request.previous)?.line,
      quote: repeat?.text && firstWordsOf(repeat.text),
      fate,
    };
  });
}

function cureFor({ request, time = 0 }: Draft, { source }: Repeat): PaidAgain['fate'] {
  if (time - (source?.time ?? time) > dependableLifetimeOf(request.rules)) return 'pause';
  const hasOwnKey = source && cacheKeyOf(source.request) !== cacheKeyOf(request);
  return hasOwnKey && request.rules.advisesOwnKeys ? 'own-keys' : 'curable';
}
