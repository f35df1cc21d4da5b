import type { MissReason } from '../../apis/outcome';
import { blockAt, type BlockList } from '../../prompt/block-list';
import type { OutlinedRequest } from '../../providers/outlined-request';
import type { Comparer } from '../divergences/comparer';
import { type Hindsight, pauseKey, readsNearlyAll } from '../hindsight';
import type { Cause, Circumstance, Divergence, LinkedRequest, Metering, Request } from '../model';
import { cachedLength, headLength, positionsBetween, sizeBetween } from '../prefix';

export interface Miss {
  request: LinkedRequest;
  metering: Metering;
  previous: Request;
  divergences: Divergence[];
  /** Since the predecessor's entry was last written or read. */
  idle: number | undefined;
  /** Usage shows the miss, and not only the rules. */
  isMeasured: boolean;
  hindsight: Hindsight;
  /** An earlier request has hit the cache although its billing block had changed. */
  billingIsIgnored: boolean;
  comparer: Comparer;
}

export interface Explanation {
  cause: Cause;
  circumstance?: Circumstance;
  divergences?: Divergence[];
}

type Rule = (miss: Miss) => Explanation | false | undefined;

/** What would lose the cache for certain, in order of precedence. */
const CERTAIN_RULES: Rule[] = [
  expired,
  (miss) => miss.isMeasured && hidesEarlierSegment(miss) && because('not-visible', 'cut'),
  ({ divergences: [first] }) => first && { cause: first.cause },
  outOfReach,
  ({ request: { exchange }, previous }) =>
    (exchange.clearedByServer === true || previous.exchange.compactsHistory === true) &&
    because('compaction', 'server-cleared'),
  ({ request }) => request.exchange.history?.compacted === true && because('history-dropped', 'compacted'),
  ({ request }) => request.exchange.history?.resultsCleared === true && because('compaction', 'results-cleared'),
  ({ request }) =>
    request.exchange.thinkingDroppedByServer === true && because('history-edited', 'thinking-dropped-by-server'),
  loggedSetting,
  routeChanged,
  serverSays,
  thinkingDropped,
  toggled('hasCitations', 'citations-toggled'),
  (miss) => !lostItsHead(miss) && toggled('hasMedia', 'media-toggled')(miss),
  billingBlock,
];

/** What may lose it, and is blamed only for a measured miss that nothing else explains. */
const SUSPECT_RULES: Rule[] = [suspectSetting, betasChanged, suspectField];

export function explain(miss: Miss): Explanation {
  for (const rule of [...CERTAIN_RULES, ...(miss.isMeasured ? SUSPECT_RULES : []), notVisible]) {
    const explanation = rule(miss);
    if (explanation) return explanation;
  }
  return { cause: 'unexplained' };
}

type PlainCircumstance = Exclude<
  Circumstance,
  | { idle: number }
  | { positions: number }
  | { before: string }
  | { added: string[] }
  | { path: string }
  | { changed: string }
>;

function because(cause: Cause, kind: PlainCircumstance['kind']): Explanation {
  return { cause, circumstance: { kind } };
}

function expired(miss: Miss): Explanation | undefined {
  const { idle, request, metering, previous, hindsight } = miss;
  const { cached } = previous;
  if (idle === undefined || !cached || idle <= cached.lifetime) return undefined;
  // A lost row may have been a request, which would have kept the entry alive.
  if (request.exchange.history?.hasGap) return undefined;
  if (idle <= (hindsight.survivedPauses.get(pauseKey(request, cached.lifetime)) ?? 0)) return undefined;

  // Another conversation can keep the tools and the system prompt alive, but not this one's messages.
  const readOnlyTheHead =
    request.outline !== undefined && (metering.blocksRead ?? Infinity) <= headLength(request.outline);
  if (metering.measured && readsNearlyAll(metering.measured, cached) && !readOnlyTheHead) return undefined;
  if (idle <= request.rules.longestLifetime && changeExplainsTheRead(miss)) return undefined;
  const isPromised = request.rules.promisesLifetime;
  return { cause: 'expired', circumstance: { kind: 'expired', idle, lifetime: cached.lifetime, isPromised } };
}

/** Some entries outlive their promise. Beside a change, such an entry is gone only if what came before the change was lost too. */
function changeExplainsTheRead({ request, metering, previous, divergences: [first] }: Miss): boolean {
  if (!first) return false;
  const before = previous.outline ? sizeBetween(previous.outline, 0, first.blocksBefore) * previous.tokensPerByte : 0;
  return metering.measured?.cacheRead !== 0 || before < request.rules.minimumTokens;
}

/** Whether the log lacks all of a segment before the first divergence, where the real cause could lie. */
function hidesEarlierSegment({ request, previous, divergences: [first] }: Miss): boolean {
  if (!first || first.segment === 'model' || request.outline?.held) return false;
  const earlier = (['tools', 'system'] as const).slice(
    0,
    { tools: 0, system: 1, settings: 2, messages: 2 }[first.segment],
  );
  const lacks = ({ outline, exchange }: OutlinedRequest, segment: 'tools' | 'system'): boolean =>
    outline !== undefined && blockAt(outline[segment], 0)?.kind === 'left-out' && !exchange.digests?.[segment];
  return earlier.some((segment) => lacks(request, segment) || lacks(previous, segment));
}

function loggedSetting({ request, previous }: Miss): Explanation | undefined {
  const { keyedSettings, suspectSettings } = request.rules;
  for (const setting of [...keyedSettings, ...suspectSettings]) {
    const [before, after] = [previous, request].map(({ exchange }) => exchange.history?.settings?.[setting]);
    if (before && after && before !== after)
      return { cause: 'params-changed', circumstance: { kind: 'logged-setting', setting, before, after } };
  }
  return undefined;
}

const ROUTE_FIELDS = { host: 'host', account: 'account', upstream: 'servedBy' } as const;

function routeChanged({ request, previous, isMeasured }: Miss): Explanation | undefined {
  for (const of of isMeasured ? (['host', 'account', 'upstream'] as const) : []) {
    const [before, after] = [previous, request].map(({ exchange }) => exchange[ROUTE_FIELDS[of]]);
    if (before && after && before !== after)
      return { cause: 'route-changed', circumstance: { kind: 'route', of, before, after } };
  }
  return undefined;
}

const SERVER_CAUSES: Record<NonNullable<MissReason['changed']>, Cause> = {
  model: 'model-changed',
  tools: 'tools-changed',
  system: 'system-changed',
  messages: 'history-edited',
  settings: 'params-changed',
  compaction: 'compaction',
};

/** The server may have compared with another request than the predecessor, so prompts that the log shows come first. */
function serverSays(miss: Miss): Explanation | undefined {
  const changed = miss.request.exchange.missReason?.changed;
  return changed && notVisible(miss)
    ? { cause: SERVER_CAUSES[changed], circumstance: { kind: 'server-says', changed } }
    : undefined;
}

function suspectSetting({ request, previous, comparer }: Miss): Explanation | undefined {
  const divergence = comparer.suspectSettingDivergence(previous, request);
  return divergence && { cause: divergence.cause, divergences: [divergence] };
}

function betasChanged({ request, previous }: Miss): Explanation | undefined {
  const [before, after] = [previous, request].map(({ exchange }) => exchange.betas?.split(',').filter(Boolean));
  if (!before || !after) return undefined;
  const [removed, added] = [
    before.filter((beta) => !after.includes(beta)),
    after.filter((beta) => !before.includes(beta)),
  ];
  return removed.length + added.length > 0
    ? { cause: 'params-changed', circumstance: { kind: 'betas', removed, added } }
    : undefined;
}

function suspectField({ request, previous, comparer }: Miss): Explanation | undefined {
  const path = comparer.suspectFieldPath(previous, request);
  return path === undefined ? undefined : { cause: 'history-edited', circumstance: { kind: 'suspect-field', path } };
}

/** Also holds beside a change to the tools or the system prompt, whose fix would not bring the entry within reach. */
export function outOfReach({ request: { outline, rules }, previous, divergences }: Miss): Explanation | undefined {
  if (
    !outline ||
    !previous.outline ||
    rules.storesUnasked ||
    !rules.honoursBreakpoints ||
    outline.cut ||
    previous.outline.cut
  )
    return undefined;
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

/** A read that fell back to the start of the last turn is this near to that turn's first prompt. */
const TURN_START_MARGIN = 0.05;

function thinkingDropped({ request, metering, previous }: Miss): Explanation | false {
  const { rules, outline, exchange } = request;
  if (!rules.dropsThinking || (outline?.ask ?? exchange.history?.ask) === undefined) return false;
  if (!(previous.outline ? hasThinkingFrom(previous.outline.messages, previous.turnStart) : previous.followsReasoning))
    return false;

  // With breakpoints in sight, the read may fall back further. Otherwise it must fit, or any miss would pass for this.
  const opening = previous.turnOpeningTokens ?? NaN;
  const read = metering.measured?.cacheRead ?? NaN;
  const fits =
    (outline && !rules.storesUnasked) ||
    (read > 0 && Math.abs(read - opening) <= rules.slack + opening * TURN_START_MARGIN);
  return fits && because('history-edited', 'thinking-dropped');
}

function hasThinkingFrom(messages: BlockList, start: number): boolean {
  for (let index = start; index < messages.length; index++)
    if (blockAt(messages, index)?.kind === 'thinking') return true;
  return false;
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

function billingBlock({ request, metering, previous, billingIsIgnored, comparer }: Miss): Explanation | undefined {
  const { outline, rules } = request;
  if (!outline || billingIsIgnored) return undefined;
  // A read that went past the block shows that it was not counted.
  const toolTokens = sizeBetween(outline, 0, outline.tools.length) * metering.tokensPerByte;
  const readPastIt =
    (metering.blocksRead ?? 0) > outline.tools.length &&
    (metering.usage?.cacheRead ?? 0) > toolTokens + rules.slack * 2;
  if (readPastIt) return undefined;
  const divergence =
    outline.billingKey === previous.outline?.billingKey ? undefined : comparer.billingDivergence(previous, request);
  return divergence && { cause: divergence.cause, divergences: [divergence] };
}

function notVisible({ request, previous, comparer }: Miss): Explanation | false {
  if (!request.outline || !previous.outline) return because('not-visible', 'no-bodies');
  // What the server holds cannot have changed, whether or not the log shows it.
  if (request.outline.held?.previousLine === previous.line) return false;
  if ([request.outline, previous.outline].some((outline) => outline.cut || outline.settingsKey === undefined)) {
    return because('not-visible', 'cut');
  }
  return (
    request.exchange.redacted === true && comparer.eitherIsMasked(previous, request) && because('not-visible', 'masked')
  );
}
