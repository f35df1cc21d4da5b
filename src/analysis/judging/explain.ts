import type { MissReason } from '../../apis/outcome';
import { blockAt } from '../../prompt/block-list';
import { type CacheRules, segmentsUnder } from '../../providers/cache-rules';
import type { OutlinedRequest } from '../../providers/outlined-request';
import type { Cause } from '../causes/cause-table';
import type { Divergence } from '../model';
import { entryEndWithin, headLength, sizeBetween, startOf } from '../prefix';
import { thinkingDropped } from './dropped-thinking';
import { expired } from './expiry';
import { clueInRows, likelyExpired, manyBlocksAdded, readEarlierEntry } from './likely-causes';
import type { Explanation, Miss } from './miss';
import { outOfReach } from './out-of-reach';

/** Undefined if the rule does not apply. */
type Rule = (miss: Miss) => Explanation | undefined;

/** What is sure to lose the cache, or is known to before a miss that usage shows. The first rule that applies gives the cause. */
const CERTAIN_RULES: readonly Rule[] = [
  expired,
  earlierSegmentLeftOut,
  promptDiverged,
  outOfReach,
  historyRewritten,
  loggedSettingChanged,
  routeChanged,
  clueInRows,
  serverGivesReason,
  thinkingDropped,
  citationsToggled,
  mediaToggled,
  billingBlockChanged,
];

/** What may or may not lose the cache. It is blamed only for a measured miss that nothing else explains. */
const SUSPECT_RULES: readonly Rule[] = [
  suspectSettingChanged,
  betasChanged,
  suspectFieldChanged,
  manyBlocksAdded,
  likelyExpired,
  readEarlierEntry,
];

const RULES_FOR_MEASURED_MISS = [...CERTAIN_RULES, ...SUSPECT_RULES, notVisible, pauseNotVisible];
const RULES_FOR_PREDICTED_MISS = [...CERTAIN_RULES, notVisible];

/** Finds the cause of a miss. */
export function explain(miss: Miss): Explanation {
  for (const rule of miss.isMeasured ? RULES_FOR_MEASURED_MISS : RULES_FOR_PREDICTED_MISS) {
    const explanation = rule(miss);
    if (explanation) return explanation;
  }
  return { cause: 'unexplained' };
}

type HeadSegment = 'tools' | 'system';

function segmentsBefore({ segment }: Divergence, rules: CacheRules): HeadSegment[] {
  if (segment === 'model') return [];
  const head = segmentsUnder(rules).filter((one) => one !== 'messages');
  return segment === 'tools' || segment === 'system' ? head.slice(0, head.indexOf(segment)) : head;
}

/** The log lacks a whole segment before the first divergence, so the real cause could lie there. */
function earlierSegmentLeftOut({ request, previous, isMeasured, divergences: [first] }: Miss): Explanation | undefined {
  if (!isMeasured || !first || request.outline?.held) return undefined;
  const lacks = ({ outline, exchange }: OutlinedRequest, segment: HeadSegment): boolean =>
    outline !== undefined && blockAt(outline[segment], 0)?.kind === 'left-out' && !exchange.digests?.[segment];
  const isLeftOut = segmentsBefore(first, previous.rules).some(
    (segment) => lacks(request, segment) || lacks(previous, segment),
  );
  return isLeftOut ? { cause: 'not-visible', circumstance: { kind: 'cut' } } : undefined;
}

function promptDiverged({ request, divergences: [first] }: Miss): Explanation | undefined {
  // A summary that keeps the latest messages can look like an edit.
  if (first?.cause === 'history-edited' && request.exchange.history?.compacted)
    return { cause: 'history-dropped', circumstance: { kind: 'compacted' }, divergences: [] };
  return first && { cause: first.cause };
}

/** The response or the agent's own log says that the history was changed, although no prompt shows it. */
function historyRewritten({ request: { exchange }, previous }: Miss): Explanation | undefined {
  if (exchange.clearedByServer || previous.exchange.compactsHistory)
    return { cause: 'compaction', circumstance: { kind: 'server-cleared' } };
  if (exchange.history?.compacted) return { cause: 'history-dropped', circumstance: { kind: 'compacted' } };
  if (exchange.history?.resultsCleared) return { cause: 'compaction', circumstance: { kind: 'results-cleared' } };
  if (exchange.history?.edited) return { cause: 'history-edited', circumstance: { kind: 'message-edited' } };
  if (exchange.thinkingDroppedByServer)
    return { cause: 'history-edited', circumstance: { kind: 'thinking-dropped-by-server' } };
  return undefined;
}

/** For a log that has no bodies, but notes settings such as the effort. */
function loggedSettingChanged({ request, previous, isMeasured }: Miss): Explanation | undefined {
  if (!isMeasured) return undefined;
  const { keyedSettings, suspectSettings } = request.rules;
  for (const setting of [...keyedSettings, ...suspectSettings]) {
    const before = previous.exchange.history?.settings?.[setting];
    const after = request.exchange.history?.settings?.[setting];
    if (before && after && before !== after)
      return { cause: 'params-changed', circumstance: { kind: 'logged-setting', setting, before, after } };
  }
  return undefined;
}

/** Each part of a route, with the field of an exchange that holds it. */
const ROUTE_PARTS = [
  ['host', 'host'],
  ['account', 'account'],
  ['upstream', 'servedBy'],
] as const;

/** An account is named only if it is a number that our recorder gave it. In other logs it may be a name or a key. */
const ACCOUNT_NUMBER = /^\d{1,3}$/;

function routeChanged({ request, previous, isMeasured }: Miss): Explanation | undefined {
  if (!isMeasured) return undefined;
  for (const [part, field] of ROUTE_PARTS) {
    const [before, after] = [previous.exchange[field], request.exchange[field]];
    if (!before || !after || before === after) continue;
    const isPrivate = part === 'account' && !(ACCOUNT_NUMBER.test(before) && ACCOUNT_NUMBER.test(after));
    const names = isPrivate ? { before: '', after: '' } : { before, after };
    return { cause: 'route-changed', circumstance: { kind: 'route', of: part, ...names } };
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

/** Used only where the log hides the prompts, since the server may have compared with some other request. */
function serverGivesReason(miss: Miss): Explanation | undefined {
  const changed = miss.request.exchange.missReason?.changed;
  if (!changed || !notVisible(miss)) return undefined;
  return { cause: SERVER_CAUSES[changed], circumstance: { kind: 'server-says', changed } };
}

function citationsToggled(miss: Miss): Explanation | undefined {
  if (!isToggled(miss, 'hasCitations')) return undefined;
  return { cause: 'params-changed', circumstance: { kind: 'citations-toggled' } };
}

/** The first image, or the last one going, loses only the messages. It cannot explain a miss before those. */
function mediaToggled(miss: Miss): Explanation | undefined {
  if (!isToggled(miss, 'hasMedia') || missedEntryBeforeMessages(miss)) return undefined;
  return { cause: 'params-changed', circumstance: { kind: 'media-toggled' } };
}

/** Whether only one of the two prompts has the feature, on a cache whose key depends on that. */
function isToggled({ request: { outline, rules }, previous }: Miss, feature: 'hasMedia' | 'hasCitations'): boolean {
  if (!rules.mediaKeysMessages || !outline || outline.cut || !previous.outline || previous.outline.cut) return false;
  return outline[feature] !== previous.outline[feature];
}

function missedEntryBeforeMessages({ metering, previous: { outline, rules } }: Miss): boolean {
  if (!outline || metering.blocksRead !== 0) return false;
  const entrySize = sizeBetween(outline, 0, entryEndWithin(outline, headLength(outline)));
  return entrySize * metering.tokensPerByte >= rules.minimumTokens;
}

/** Claude Code's first system block changes often. Anthropic leaves it out of the cache's key, but others do not. */
function billingBlockChanged({ request, metering, previous, billingIsIgnored, differ }: Miss): Explanation | undefined {
  const { outline, rules } = request;
  if (!outline || billingIsIgnored || outline.billingKey === previous.outline?.billingKey) return undefined;
  // The block opens the system prompt. A read that went well past there shows that it was left out of the key.
  const start = startOf(outline, 'system');
  const tokensBefore = sizeBetween(outline, 0, start) * metering.tokensPerByte;
  const readPast =
    (metering.blocksRead ?? 0) > start && (metering.usage?.cacheRead ?? 0) > tokensBefore + rules.slack * 2;
  return readPast ? undefined : explainedBy(differ.billingDivergence(previous, request));
}

function suspectSettingChanged({ request, previous, differ }: Miss): Explanation | undefined {
  return explainedBy(differ.suspectSettingDivergence(previous, request));
}

function explainedBy(divergence: Divergence | undefined): Explanation | undefined {
  return divergence && { cause: divergence.cause, divergences: [divergence] };
}

function betasChanged({ request, previous }: Miss): Explanation | undefined {
  const [before, after] = [previous, request].map(({ exchange }) => exchange.betas?.split(',').filter(Boolean));
  if (!before || !after) return undefined;
  const removed = before.filter((beta) => !after.includes(beta));
  const added = after.filter((beta) => !before.includes(beta));
  if (removed.length + added.length === 0) return undefined;
  return { cause: 'params-changed', circumstance: { kind: 'betas', removed, added } };
}

function suspectFieldChanged({ request, previous, differ }: Miss): Explanation | undefined {
  const path = differ.suspectFieldPath(previous, request);
  return path === undefined ? undefined : { cause: 'history-edited', circumstance: { kind: 'suspect-field', path } };
}

/** The log lacks or masks a part of the prompts, where they could differ. */
function notVisible({ request, previous, differ }: Miss): Explanation | undefined {
  if (!request.outline || !previous.outline) return { cause: 'not-visible', circumstance: { kind: 'no-bodies' } };
  // What the server holds cannot have changed, whether or not the log shows it.
  if (request.outline.held?.previousLine === previous.line) return undefined;
  if ([request.outline, previous.outline].some((outline) => outline.cut || outline.settingsKey === undefined))
    return { cause: 'not-visible', circumstance: { kind: 'cut' } };
  if (request.exchange.masked && differ.eitherIsMasked(previous, request))
    return { cause: 'not-visible', circumstance: { kind: 'masked' } };
  if (request.exchange.normalised) return { cause: 'not-visible', circumstance: { kind: 'normalised' } };
  return undefined;
}

/** Without times, an entry that expired looks like a miss by the provider. */
function pauseNotVisible({ idle }: Miss): Explanation | undefined {
  return idle === undefined ? { cause: 'unexplained', circumstance: { kind: 'no-times' } } : undefined;
}
