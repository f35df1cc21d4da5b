import { isPromised } from '../../account/item';
import { hasOutlook } from '../../account/list';
import { type Broken, isBroken, type Request } from '../../analysis/model';
import { shareRead } from '../../analysis/totals';
import { freedTokensOf } from '../../analysis/trim';
import { carriedIn } from '../../assessment/breakdown';
import { healthOf } from '../../assessment/health';
import { projectionOf } from '../../assessment/per-request';
import type { Projection } from '../../assessment/projection';
import { type Sums, sumsOf } from '../../assessment/sums';
import { dollars } from '../../providers/cost';
import type { Reading } from '../../reading/reading';
import type { Unit } from '../../replay/bill';
import { actionsOf } from '../../replay/changes';
import { TRIMS } from '../../replay/changes/history';
import { reproductionOf } from '../../replay/plan';
import { masked } from '../../secrets/outgoing';
import { conversationIdOf, turnIdOf } from '../grouping';
import { hashOf } from '../hashes';
import { breakClause, sentence } from '../words/breaks';
import { problemSentence } from '../words/faults';
import { healthSentence } from '../words/health';
import { linesOfReading, type ListLine, spendingOf } from '../words/list';
import { noticesOf } from '../words/notices';
import { carriedFields } from './carried-json';
import { divergenceFields, findingsFields } from './findings-json';
import { accountFields, itemFields, savingField } from './item-json';
import { tallyFields, wastedField } from './tally-json';

const REQUESTS_PER_PART = 100;
const [LIST_START, LIST_END] = ['\n  "requests": [', '\n  ]'];

/** The report in parts to be written one after another, since the whole can be too large to hold. */
export function* jsonReport(reading: Reading, monthly?: number): Generator<string> {
  const { requests } = reading;
  const savings = savingsOnBreaks(reading);
  const [head, tail = ''] = safeJson(reportWithoutRequests(reading, monthly)).split(`${LIST_START}]`);
  yield head + LIST_START;
  for (let start = 0; start < requests.length; start += REQUESTS_PER_PART) {
    const some = requests
      .slice(start, start + REQUESTS_PER_PART)
      .map((request) => requestFields(request, reading, savings));
    // Under the same key, they are indented as in the whole report.
    const json = safeJson({ requests: some });
    yield (start > 0 ? ',' : '') + json.slice(1 + LIST_START.length, json.lastIndexOf(LIST_END));
  }
  yield LIST_END + tail;
}

/** Fields may be added here, but none removed or changed: see docs/command-line.md. What is unknown is null. */
function reportWithoutRequests(reading: Reading, monthly: number | undefined): object {
  const { problems, account } = reading;
  const lines = linesOfReading(reading);
  return {
    version: 1,
    health: healthOf(reading).kind,
    summary: healthSentence(reading),
    account: accountFields(account),
    ...carriedFields(carriedIn(reading)),
    items: lines.map((line) => ({ ...itemFields(line), lines: line.item.lines })),
    plan: planFields(reading, lines),
    monthly: monthlyFields(projectionOf(reading, monthly)),
    requests: [],
    findings: findingsFields(reading, lines),
    problems: problems.map((problem) => ({ line: problem.line, message: problemSentence(problem) })),
    notices: noticesOf(reading),
    oneHourEntries: longerLifetimeFields(reading),
    totals: totalsFields(sumsOf(reading)),
  };
}

function planFields(reading: Reading, lines: readonly ListLine[]): object | null {
  const isPlanned = hasOutlook(reading);
  if (!isPlanned && !reading.requests.some(({ outline, failed }) => outline?.cut === false && !failed)) return null;
  const { cost = 0, unit } = spendingOf(reading);
  const figure = (wanted: Unit, amount: number): number | null => (unit === wanted && isPlanned ? amount : null);
  let after = cost;
  const steps = lines.flatMap(({ item, summary, advice, remarks }) => {
    if (!isPromised(item)) return [];
    const changes = item.step?.changes ?? { lifetime: 'longer' };
    after -= item.saving;
    return {
      id: item.id,
      actions: actionsOf(changes),
      changes,
      findings: item.evidence.map(({ key }) => key),
      costAfter: figure('dollars', after),
      tokensAfter: figure('tokens', Math.round(after)),
      summary,
      advice: [advice, ...remarks].join(' '),
    };
  });
  return {
    cost: figure('dollars', cost),
    costAfter: figure('dollars', after),
    tokens: figure('tokens', Math.round(cost)),
    tokensAfter: figure('tokens', Math.round(after)),
    ...reproductionOf(reading.plan),
    steps,
  };
}

function monthlyFields(projection: Projection | undefined): object | null {
  if (!projection) return null;
  const { requests, isOwnRate, cost, costAfter, steps } = projection;
  return {
    requests,
    ownRate: isOwnRate,
    cost,
    costAfter,
    steps: steps.map(({ id, saving }) => ({ id, saving: saving ?? null })),
  };
}

/** Only where an entry expired. */
function longerLifetimeFields({ plan, broken, totals: { cost } }: Reading): object | null {
  const gains = plan?.applications.flatMap(({ gainsIfLonger }) => [...(gainsIfLonger?.values() ?? [])]) ?? [];
  const hasExpired = broken.some((request) => request.break.cause === 'expired');
  if (!hasExpired || gains.length === 0 || plan?.unit !== 'dollars' || cost === undefined) return null;
  return { cost: gains.reduce((bill, gain) => bill - gain, cost), costNow: cost };
}

/** By line: what the fixes save on each break. Null where its item is a fix that promises nothing. */
function savingsOnBreaks({ items }: Reading): Map<number, number | null> {
  const savings = new Map<number, number | null>();
  for (const item of items.filter(({ status }) => status === 'fix')) {
    for (const { line, saving = 0 } of item.shares)
      savings.set(line, savingField([item]) === null ? (savings.get(line) ?? null) : (savings.get(line) ?? 0) + saving);
  }
  return savings;
}

export function totalsFields({ totals, lost, badLines, subAgents }: Sums): object {
  return {
    requests: totals.requests,
    breaks: totals.breaks,
    cost: totals.cost ?? null,
    wasted: totals.wasted ?? null,
    wastedFixable: wastedField(lost.fixable),
    wastedByAgent: wastedField(lost.byAgent),
    wastedByProvider: wastedField(lost.byProvider),
    wastedNotVisible: wastedField(lost.notVisible),
    lostTokens: totals.lostTokens ?? null,
    shareRead: shareRead(totals) ?? null,
    estimatedRequests: totals.estimated,
    unknownRequests: totals.unknown,
    unpricedRequests: totals.unpriced,
    problems: badLines,
    subAgents: subAgents && {
      logs: subAgents.logs,
      damagedLogs: subAgents.damagedLogs,
      ...tallyFields(subAgents.tally),
    },
  };
}

export function safeJson(report: object, ownPaths: readonly string[] = []): string {
  // JSON.stringify leaves these as they are, and a terminal would act on them.
  return JSON.stringify(masked(report, new Set(ownPaths)), null, 2).replace(
    /[\x7f-\x9f\u2028\u2029\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function requestFields(request: Request, reading: Reading, savings: ReadonlyMap<number, number | null>): object {
  const { exchange, usage, outline } = request;
  return {
    line: request.line,
    time: exchange.time === undefined ? null : new Date(exchange.time).toISOString(),
    model: exchange.model ?? null,
    conversation: conversationIdOf(request),
    turn: turnIdOf(request),
    previousLine: request.previous?.line ?? null,
    hashes: {
      tools: hashOf(request, 'tools') ?? null,
      system: hashOf(request, 'system') ?? null,
      messages: hashOf(request, 'messages') ?? null,
    },
    messageCount: outline?.messageCount ?? null,
    usage: usage
      ? {
          input: usage.input,
          cacheWrite: usage.cacheWrite,
          cacheRead: usage.cacheRead,
          output: usage.output ?? null,
          source: usage.source,
        }
      : null,
    cost: request.cost ?? null,
    verdict: request.verdict,
    serverMissReason: exchange.missReason && { type: exchange.missReason.type, tokens: exchange.missReason.tokens },
    break: isBroken(request)
      ? breakFields(request, reading, savings.has(request.line) ? (savings.get(request.line) ?? null) : 0)
      : undefined,
  };
}

function breakFields(request: Broken, reading: Reading, saving: number | null): object {
  const broke = request.break;
  return {
    cause: broke.cause,
    evidence: broke.evidence,
    summary: sentence(breakClause(broke)),
    lostTokens: broke.lostTokens ?? null,
    wasted: broke.wasted ?? null,
    saving,
    estimated: broke.estimated,
    readEndedAt: broke.readEndedAt ?? null,
    payback: paybackFields(request, reading),
    divergences: broke.divergences.map(divergenceFields),
  };
}

/** For a compaction. The compacted request already has the smaller prompt, so it counts as the first of those needed. */
function paybackFields(request: Broken, { followers }: Reading): object | undefined {
  const { cause, wasted, divergences } = request.break;
  const freedTokens = TRIMS.includes(cause) && divergences.length > 0 ? freedTokensOf(request) : undefined;
  if (freedTokens === undefined) return undefined;
  const savedEachTime = request.rates && dollars(freedTokens, request.rates.cacheRead);
  const requestsNeeded =
    savedEachTime && wasted !== undefined ? Math.max(0, Math.ceil(wasted / savedEachTime) - 1) : null;
  return { freedTokens, requestsNeeded, requestsFollowed: followers[request.number] };
}
