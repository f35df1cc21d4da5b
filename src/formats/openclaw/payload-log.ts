import { apiOfBody } from '../../apis';
import { reportsFailure } from '../../apis/errors';
import type { Outcome, Usage } from '../../apis/outcome';
import { itemsOf } from '../../apis/sections';
import { LineFault, type Problem, problemWith } from '../../log/faults';
import { asId, asTime } from '../../util/fields';
import { asString, type JsonObject } from '../../util/json';
import { remembered } from '../../util/maps';
import type { Records, Span } from '../../log/record-source';
import { objectIn } from '../call';
import { amend, type Exchange, type ExchangeWithBody, type Format, lineByLine, type Reader } from '../exchange';
import { CacheTrace, type Traced } from './cache-trace';
import { Transcripts } from './transcripts';
import { toUsage } from './usage';

class PayloadLogReader implements Reader {
  private readonly requests: Exchange[] = [];
  private readonly latestOfRun = new Map<string | undefined, Exchange>();
  private readonly conversationsWithTools = new Set<string | undefined>();
  private readonly logged = new Map<Exchange, Outcome>();
  private readonly transcripts: Transcripts;
  private readonly trace: CacheTrace;
  private readonly sessionIds = new Set<string>();
  private fromTranscripts = new Map<Exchange, Outcome>();
  /** By session, the line of the first request that neither the log nor a companion has answered. */
  private readonly unanswered = new Map<string | undefined, number>();
  private grew = false;

  constructor(private readonly records: Records) {
    this.transcripts = new Transcripts(records);
    this.trace = new CacheTrace(records);
  }

  read(record: JsonObject, span: Span): ExchangeWithBody | undefined {
    const runId = asId(record.runId);
    const sessionKey = asString(record.sessionKey);
    const conversationId = asId(record.sessionId) ?? sessionKey;
    this.grew = true;
    if (record.stage === 'usage') {
      // A usage line copies only the last response of its run.
      const request = this.latestOfRun.get(runId ?? conversationId);
      if (request && !this.logged.get(request)?.usage) {
        const outcome = { usage: toUsage(record.usage, 'logged'), failed: reportsFailure(record.error) };
        this.logged.set(request, outcome);
        amend(request, outcome);
      }
      return undefined;
    }

    const body = objectIn(record.payload);
    const model = asString(body?.model) ?? asString(record.modelId);
    const api = body && apiOfBody(body, model);
    if (!body || !api) throw new LineFault('no-request');
    const sections = api.sections(body);
    const hasTools = itemsOf(sections.tools).length > 0;
    if (hasTools) this.conversationsWithTools.add(conversationId);
    const followsOthers = this.conversationsWithTools.has(conversationId) || this.latestOfRun.has(runId);
    const time = asTime(record.ts);
    const exchange: Exchange = {
      span,
      id: time === undefined ? undefined : `${runId ?? conversationId} ${time}`,
      api,
      time,
      model,
      conversationId,
      conversationName: sessionKey,
      turnId: runId,
      side: !hasTools && itemsOf(sections.messages).length === 1 && followsOthers,
      masked: true,
    };
    this.requests.push(exchange);
    if (conversationId !== undefined) this.sessionIds.add(conversationId);
    if (!exchange.side) this.latestOfRun.set(runId ?? conversationId, exchange);
    return { exchange, body };
  }

  bodyAt(span: Span): JsonObject | undefined {
    return objectIn(this.records.recordAt(span).payload);
  }

  *join(): Generator<void, boolean> {
    const { grew } = this;
    this.grew = false;
    const transcriptsChanged = yield* this.transcripts.catchUp(this.sessionIds);
    if (grew || transcriptsChanged) this.fromTranscripts = new Map(this.transcripts.outcomes(this.inTimeOrder()));
    // The trace is larger than the log itself, so it is read only for what the transcripts leave open.
    const traceChanged = this.fromTranscripts.size < this.requests.length && (yield* this.trace.catchUp());
    if (grew || transcriptsChanged || traceChanged) this.assignOutcomes();
    return transcriptsChanged || traceChanged;
  }

  /** A damaged companion has cost nothing as long as every request has its outcome. */
  *losses(): Generator<Problem> {
    const [firstLine] = this.unanswered.values();
    if (firstLine === undefined) return;
    for (const { file, sessionId } of this.transcripts.lostFor(this.unanswered))
      yield problemWith(file, this.unanswered.get(sessionId) ?? firstLine);
    if (this.trace.lost) yield problemWith(this.trace.lost, firstLine);
  }

  private inTimeOrder(): Exchange[] {
    return this.requests.toSorted((a, b) => (a.time ?? 0) - (b.time ?? 0));
  }

  private assignOutcomes(): void {
    const fromTrace = new Map(this.trace.outcomes(this.inTimeOrder()));
    this.unanswered.clear();
    for (const request of this.requests) {
      const logged = this.logged.get(request);
      const joined: Traced | undefined = this.fromTranscripts.get(request) ?? fromTrace.get(request);
      const answered = joined?.failed !== undefined;
      amend(request, {
        usage: answered ? fuller(joined.usage, logged?.usage, joined.failed) : logged?.usage,
        failed: answered ? joined.failed : logged?.failed,
        digests: joined?.digests,
        id: joined?.id ?? request.id,
      });
      const { usage, failed, side, conversationId, span } = request;
      if (!usage && !failed && !side) remembered(this.unanswered, conversationId, () => span.line);
    }
  }
}

/** A companion knows each request for sure. The usage line, where it agrees, adds the output count. */
function fuller(joined: Usage | undefined, logged: Usage | undefined, failed: boolean | undefined): Usage | undefined {
  if (!joined) return failed ? undefined : logged;
  return logged?.cacheRead === joined.cacheRead && logged.cacheWrite === joined.cacheWrite ? logged : joined;
}

export const openClaw: Format = {
  name: 'OpenClaw',
  recognises: (record) => (record.stage === 'request' && 'payload' in record) || record.stage === 'usage',
  open: (records) => new PayloadLogReader(records),
};

/** A companion file, opened by mistake. */
export const openClawCacheTrace: Format = {
  name: 'OpenClaw',
  recognises: ({ stage }) => typeof stage === 'string' && /^(session|prompt|stream|cache):/.test(stage),
  open: lineByLine(() => {
    throw new LineFault('openclaw-cache-trace');
  }),
};
