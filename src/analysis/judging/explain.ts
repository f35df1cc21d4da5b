import { blocksOf } from '../../prompt/block-list';
import type { Comparer } from '../divergences/comparer';
import type { Cause, Circumstance, Divergence, LinkedRequest, Metering, Request } from '../model';
import { cachedLength, headLength, positionsBetween, sizeBetween } from '../prefix';

export interface Miss {
  request: LinkedRequest;
  metering: Metering;
  previous: Request;
  divergences: Divergence[];
  /** Since the predecessor's entry was last written or read. */
  idle: number | undefined;
  /** An earlier request has hit the cache although its billing block had changed. */
  billingIsIgnored: boolean;
  comparer: Comparer;
}

export interface Explanation {
  cause: Cause;
  circumstance?: Circumstance;
  divergences?: Divergence[];
}

/** What explains a miss, in order of precedence. */
const RULES: ((miss: Miss) => Explanation | false | undefined)[] = [
  expired,
  ({ divergences: [first] }) => first && { cause: first.cause },
  outOfReach,
  ({ request }) => request.exchange.clearedByServer === true && because('compaction', 'server-cleared'),
  ({ request }) => request.exchange.history?.compacted === true && because('history-dropped', 'compacted'),
  thinkingDropped,
  toggled('hasCitations', 'citations-toggled'),
  (miss) => !lostItsHead(miss) && toggled('hasMedia', 'media-toggled')(miss),
  billingBlock,
  notVisible,
];

export function explain(miss: Miss): Explanation {
  for (const rule of RULES) {
    const explanation = rule(miss);
    if (explanation) return explanation;
  }
  return { cause: 'unexplained' };
}

function because(cause: Cause, kind: Exclude<Circumstance['kind'], 'expired' | 'lookback'>): Explanation {
  return { cause, circumstance: { kind } };
}

function expired({
  idle,
  request: { rules, exchange },
  previous: { cached },
  divergences,
}: Miss): Explanation | undefined {
  if (idle === undefined || !cached || idle <= cached.lifetime) return undefined;
  // Some entries outlive their promise. Beside a change, it takes a read of nothing to show it gone.
  const mayHaveLasted = idle <= rules.longestLifetime && exchange.usage?.cacheRead !== 0;
  if (mayHaveLasted && divergences.length > 0) return undefined;
  return { cause: 'expired', circumstance: { kind: 'expired', idle, lifetime: cached.lifetime } };
}

/** Also holds beside a change to the tools or the system prompt, whose fix would not bring the entry within reach. */
export function outOfReach({ request: { outline, rules }, previous, divergences }: Miss): Explanation | undefined {
  if (!outline || !previous.outline || rules.readsAnyPrefix || outline.cut || previous.outline.cut) return undefined;
  if (divergences.some(({ segment }) => segment === 'messages')) return undefined;
  const shift = divergences.length > 0 ? headLength(outline) - headLength(previous.outline) : 0;
  const entryEnd = cachedLength(previous.outline) + shift;
  const nearest = outline.entryEnds.find((breakpoint) => breakpoint.end >= entryEnd);
  if (!nearest)
    return because('out-of-reach', outline.entryEnds.length === 0 ? 'breakpoints-gone' : 'breakpoint-moved-back');
  const positions = positionsBetween(outline, entryEnd, nearest.end);
  return positions >= rules.lookback
    ? { cause: 'out-of-reach', circumstance: { kind: 'lookback', positions } }
    : undefined;
}

function thinkingDropped({ request, previous }: Miss): Explanation | false {
  const startsTurn = request.rules.dropsThinking && request.outline?.ask !== undefined;
  if (!startsTurn || !previous.outline) return false;
  const thought = blocksOf(previous.outline.messages).some(
    (block, index) => index >= previous.turnStart && block.kind === 'thinking',
  );
  return thought && because('history-edited', 'thinking-dropped');
}

function toggled(feature: 'hasMedia' | 'hasCitations', kind: 'media-toggled' | 'citations-toggled') {
  return ({ request: { outline, rules }, previous }: Miss): Explanation | false => {
    const comparable = outline?.cut === false && previous.outline?.cut === false && rules.mediaKeysMessages;
    return comparable && outline[feature] !== previous.outline?.[feature] && because('params-changed', kind);
  };
}

/** Images lose only the messages, so they cannot be why an entry before those was missed. */
function lostItsHead({ metering: { blocksRead, tokensPerByte }, previous: { outline, rules } }: Miss): boolean {
  if (!outline || blocksRead !== 0) return false;
  const end = outline.entryEnds.findLast((breakpoint) => breakpoint.end <= headLength(outline))?.end ?? 0;
  return sizeBetween(outline, 0, end) * tokensPerByte >= rules.minimumTokens;
}

function billingBlock({
  request,
  metering: { blocksRead = 0 },
  previous,
  billingIsIgnored,
  comparer,
}: Miss): Explanation | undefined {
  const { outline } = request;
  // A read that went past the block shows that it was not counted.
  if (!outline || billingIsIgnored || blocksRead > outline.tools.length) return undefined;
  const divergence =
    outline.billingKey === previous.outline?.billingKey ? undefined : comparer.billingDivergence(previous, request);
  return divergence && { cause: divergence.cause, divergences: [divergence] };
}

function notVisible({ request, previous, comparer }: Miss): Explanation | false {
  if (!request.outline || !previous.outline) return because('not-visible', 'no-bodies');
  if ([request.outline, previous.outline].some((outline) => outline.cut || outline.settingsKey === undefined)) {
    return because('not-visible', 'cut');
  }
  return (
    request.exchange.redacted === true && comparer.eitherIsMasked(previous, request) && because('not-visible', 'masked')
  );
}
