import type { Api } from '../apis/api';
import type { Outcome } from '../apis/outcome';
import type { LineFaultReason, Problem } from '../log/faults';
import type { Records, Span } from '../log/record-source';
import type { Json, JsonObject } from '../util/json';
import type { Description } from './description';
import type { History } from './history';

/** One request and its outcome, without the text. A reader may `amend` it later. */
export interface Exchange extends Readonly<Outcome> {
  readonly span: Span;
  readonly api: Api;
  /**
   * The same in every log that repeats this request: the provider's id of the response, or else something that
   * the producer copies with it.
   */
  readonly id?: string;
  /** Changes with each amendment. */
  readonly revision?: number;
  /** When the request started, in epoch milliseconds. */
  time?: number;
  model?: string;
  /** Where it was sent, and under which of the user's accounts. */
  host?: string;
  account?: string;
  /** Its address, without the user and the query, which may hold a key. */
  url?: string;
  /** The program that made the call, where the log names it. It is text from the log. */
  service?: string;
  /** The beta features that its header turns on, sorted, with commas. Undefined if the log has no headers. */
  betas?: string;
  /** From a header. Sub-agents and side calls often share it, so it is weaker than `conversationId`. */
  sessionId?: string;
  /** The call puts the start of later prompts on the server, and is no request of its own. */
  onlyStores?: boolean;
  conversationId?: string;
  conversationName?: string;
  turnId?: string;
  /** A summary, title or the like, which the conversation does not go on from. */
  side?: boolean;
  /** The producer masks values or leaves parts out: see log/placeholders.ts. */
  masked?: boolean;
  /** The prompt is the producer's retelling of what was sent: it has no breakpoints, and may hide a change. */
  normalised?: boolean;
  /** The producer's own digests, which stand in for segments that the log leaves out. */
  readonly digests?: { tools?: string; system?: string };
  history?: History;
  /** For a fork's first request: the size in tokens of its parent's last prompt, which it goes on from. */
  inheritedTokens?: number;
}

/** Fills in what was learnt after the request's own line, in a way that the analysis notices. */
export function amend(
  exchange: Exchange,
  late: Outcome & Pick<Exchange, 'digests' | 'id' | 'inheritedTokens' | 'side' | 'history' | 'time'>,
): void {
  const isNews = (Object.keys(late) as (keyof typeof late)[]).some((field) => late[field] !== exchange[field]);
  if (isNews) Object.assign(exchange, late, { revision: (exchange.revision ?? 0) + 1 });
}

export interface ExchangeWithBody {
  exchange: Exchange;
  body: JsonObject | undefined;
  response?: Json;
  /** What an earlier record gave for the same call, of which this one tells more. */
  replaces?: Exchange;
}

/** Reads one producer's records of one session. */
export interface Reader {
  /** The request that a record starts, if any. Throws LineFault for a record it cannot use. */
  read(record: JsonObject, span: Span): ExchangeWithBody | undefined;
  /** Whether a row that opens another session is only a copy, as in a fork that begins with its parent's rows. */
  isReplayed?(header: JsonObject): boolean;
  /** The next line is no record, so that it may have been any. */
  missRow?(): void;
  /** The body again, from disk, where the format has bodies. */
  bodyAt?(span: Span): JsonObject | undefined;
  /** The response again, from disk, where it is on the same line. */
  responseAt?(span: Span): Json | undefined;
  /** Catches up with the files beside the log, in small steps. Returns whether they changed. */
  join?(): Generator<void, boolean>;
  /** What it could not get from those files, as of now. */
  losses?(): Iterable<Problem>;
  /** Other logs that belong to this one. */
  related?(): string[];
  /** Why the records so far hold no request, where that is known and the user can change it. */
  whyEmpty?(): LineFaultReason | undefined;
  /** The session, by the records so far. */
  describe?(): Description | undefined;
}

export interface Format {
  readonly name: string;
  /** Each message is on one line only, so there is no use in looking for it on later ones. */
  readonly writesMessagesOnce?: boolean;
  recognises(record: JsonObject): boolean;
  /** The id of the session that starts at this record. The rows after it belong to that session. */
  sessionOpenedBy?(record: JsonObject): string | undefined;
  open(records: Records): Reader;
}

/** The reader for a format in which each line stands alone. */
export function lineByLine(read: (record: JsonObject, span: Span) => ExchangeWithBody | undefined): Format['open'] {
  return (records) => ({
    read,
    bodyAt: (span) => read(records.recordAt(span), span)?.body,
    responseAt: (span) => read(records.recordAt(span), span)?.response,
  });
}
