import { type Broken, type Divergence, type HiddenLoss, isBroken, type Request } from '../../analysis/model';
import { shareRead } from '../../analysis/totals';
import { healthOf } from '../../assessment/health';
import { outlookOf, todosOf } from '../../assessment/outlook';
import { oneHourComparisonOf } from '../../assessment/story';
import { type Sums, sumsOf } from '../../assessment/sums';
import type { Reading } from '../../reading/reading';
import type { Unit } from '../../replay/bill';
import { actionsOf } from '../../replay/changes';
import { masked } from '../../secrets/outgoing';
import { conversationIdOf, turnIdOf } from '../grouping';
import { hashOf } from '../hashes';
import { sourceWordsOfFinding } from '../source-words';
import { breakClause, sentence } from '../words/breaks';
import { problemSentence } from '../words/faults';
import { findingWords } from '../words/findings';
import { healthSentence } from '../words/health';
import { noticesOf } from '../words/notices';
import { todoWords } from '../words/plan';
import { tallyFields, wastedField } from './tally-json';

const REQUESTS_PER_PART = 100;
const [LIST_START, LIST_END] = ['\n  "requests": [', '\n  ]'];

/** The report in parts to be written one after another, since the whole can be too large to hold. */
export function* jsonReport(reading: Reading): Generator<string> {
  const { requests } = reading;
  const [head, tail = ''] = safeJson(reportWithoutRequests(reading)).split(`${LIST_START}]`);
  yield head + LIST_START;
  for (let start = 0; start < requests.length; start += REQUESTS_PER_PART) {
    const some = requests.slice(start, start + REQUESTS_PER_PART).map((request) => requestFields(request, reading));
    // Under the same key, they are indented as in the whole report.
    const json = safeJson({ requests: some });
    yield (start > 0 ? ',' : '') + json.slice(1 + LIST_START.length, json.lastIndexOf(LIST_END));
  }
  yield LIST_END + tail;
}

/** Fields may be added here, but none removed or changed: see docs/command-line.md. What is unknown is null. */
function reportWithoutRequests(reading: Reading): object {
  const { findings, problems } = reading;
  const oneHour = oneHourComparisonOf(reading);
  return {
    version: 1,
    health: healthOf(reading).kind,
    summary: healthSentence(reading),
    plan: planFields(reading),
    requests: [],
    findings: findings.map((finding) => {
      const { summary, remarks, advice } = findingWords(finding, reading);
      return {
        key: finding.key,
        kind: finding.kind,
        cause: finding.cause,
        blame: finding.blame,
        minor: finding.isMinor,
        lines: finding.requests.map((request) => request.line),
        lostTokens: finding.lostTokens ?? null,
        wasted: finding.wasted ?? null,
        saving: finding.saving ?? null,
        estimated: finding.estimated,
        summary: [summary, ...remarks].join(' '),
        advice,
        search: sourceWordsOfFinding(finding).map(({ text }) => text),
        divergence: finding.example.divergence && divergenceFields(finding.example.divergence),
        hidden: 'hidden' in finding && finding.hidden ? hiddenFields(finding.hidden) : undefined,
      };
    }),
    problems: problems.map((problem) => ({ line: problem.line, message: problemSentence(problem) })),
    notices: noticesOf(reading),
    oneHourEntries: oneHour ? { cost: oneHour.then, costNow: oneHour.now } : null,
    totals: totalsFields(sumsOf(reading)),
  };
}

function planFields(reading: Reading): object | null {
  const { plan } = reading;
  if (!plan || plan.basis === 'no-prompts') return null;
  const { cost, costAfter, steps, unit } = outlookOf(reading);
  const figure = (wanted: Unit, amount: number): number | null =>
    unit === wanted && plan.basis === 'replayed' ? amount : null;
  const words = todosOf(reading)
    .slice(0, steps.length)
    .map((todo) => todoWords(todo, reading));
  return {
    cost: figure('dollars', cost),
    costAfter: figure('dollars', costAfter),
    tokens: figure('tokens', Math.round(cost)),
    tokensAfter: figure('tokens', Math.round(costAfter)),
    steps: steps.map(({ step, findings, costAfter: after }, index) => ({
      actions: actionsOf(step.changes),
      changes: step.changes,
      findings: findings.map(({ key }) => key),
      costAfter: figure('dollars', after),
      tokensAfter: figure('tokens', Math.round(after)),
      summary: words[index]?.summary,
      advice: [words[index]?.advice, ...(words[index]?.remarks ?? [])].join(' '),
    })),
  };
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

function hiddenFields({ count, lostTokens, wasted }: HiddenLoss): object {
  return { count, lostTokens: lostTokens ?? null, wasted: wasted ?? null };
}

export function safeJson(report: object, ownPaths: readonly string[] = []): string {
  // JSON.stringify leaves these as they are, and a terminal would act on them.
  return JSON.stringify(masked(report, new Set(ownPaths)), null, 2).replace(
    /[\x7f-\x9f\u2028\u2029\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function requestFields(request: Request, reading: Reading): object {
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
    break: isBroken(request) ? breakFields(request, reading) : undefined,
  };
}

function breakFields({ break: broke, number }: Broken, { followers }: Reading): object {
  const { payback } = broke;
  return {
    cause: broke.cause,
    evidence: broke.evidence,
    summary: sentence(breakClause(broke)),
    lostTokens: broke.lostTokens ?? null,
    wasted: broke.wasted ?? null,
    saving: broke.saving ?? null,
    estimated: broke.estimated,
    readEndedAt: broke.readEndedAt ?? null,
    payback: payback && {
      ...payback,
      requestsNeeded: payback.requestsNeeded ?? null,
      requestsFollowed: followers[number],
    },
    divergences: broke.divergences.map(divergenceFields),
  };
}

function divergenceFields({ segment, cause, path, offset, lead, before, after }: Divergence): object {
  return { segment, cause, path, offset: offset ?? null, before: lead + before, after: lead + after };
}
