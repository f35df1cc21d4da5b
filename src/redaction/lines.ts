import { replyIn } from '../apis/response';
import { itemsOf } from '../apis/sections';
import { REDACTED_MARK } from '../formats/redacted';
import type { Problem } from '../log/faults';
import type { Json } from '../log/json';
import type { Reading } from '../present/reading';
import type { Log, LoggedCall } from '../session/log';
import { BodyRedactor } from './body';
import { ExchangeRedactor } from './exchange';
import type { Scrambler } from './scrambler';

/** The records of a redacted copy. Each request is on the line that it has in the log, and so is each bad line. */
export function* redactedRecords(log: Log, reading: Reading, scrambler: Scrambler): Generator<object> {
  const bodies = new BodyRedactor(scrambler);
  const exchanges = new ExchangeRedactor(scrambler, bodies, replyKeysIn(log, reading, bodies));
  const problems = problemsIn(reading);
  let line = 1;
  let nextProblem = 0;
  const withoutRequest = (): object => {
    const problem = problems[nextProblem];
    if (!problem || problem.line > line) return REDACTED_MARK;
    nextProblem++;
    return { ...REDACTED_MARK, problem: problem.reason };
  };

  for (const call of log.calls()) {
    const { exchange, body } = call;
    for (; line < exchange.span.line; line++) yield withoutRequest();
    const reply = heldReplyOf(call);
    yield {
      ...REDACTED_MARK,
      producer: reading.formats[0],
      api: exchange.api.storedName,
      timestamp: exchange.time === undefined ? undefined : new Date(exchange.time).toISOString(),
      exchange: exchanges.exchange(exchange),
      request: body && bodies.body(body, exchange.redacted === true),
      reply: reply && bodies.items(reply),
    };
    line++;
  }
  for (; nextProblem < problems.length; line++) yield withoutRequest();
}

/** A reply is part of a later prompt only where the server keeps it. No other is copied. */
export function heldReplyOf({ exchange: { api }, body, response }: LoggedCall): readonly Json[] | undefined {
  return body && api.history?.isKept(body) ? replyIn(response(), api) : undefined;
}

/** Bad lines past those that are listed have only to be counted, so any free line will do for them. */
function problemsIn({ problems, problemCount }: Reading): Problem[] {
  const unlisted = new Array<Problem>(problemCount - problems.length).fill({ line: 0, reason: 'garbled' });
  return [...problems, ...unlisted];
}

/** A reply may be known by a hash of its first words, which only the request that replays it can give anew. */
function replyKeysIn(log: Log, { requests }: Reading, bodies: BodyRedactor): Map<string, string> {
  const logged = new Set(requests.map(({ exchange }) => exchange.replyKey));
  const keys = new Map<string, string>();
  for (const request of requests) {
    const key = request.outline?.replyKey;
    if (key === undefined || !/^[\da-f]{32}$/.test(key) || !logged.has(key) || keys.has(key)) continue;
    const { api } = request.exchange;
    const messages = itemsOf(api.sections(log.promptOf(request).body).messages);
    const reply = messages.findLast((message) => api.replyKeyOf([message]) === key);
    const redacted = reply && api.replyKeyOf(bodies.items([reply]));
    if (redacted) keys.set(key, redacted);
  }
  return keys;
}
