import { asTime } from '../util/fields';
import { asArray, asString, dig, isObject, type Json, type JsonObject } from '../util/json';
import { type ParsedLine, parseLine } from '../log/line-parser';
import { threadParser } from '../log/sharing-parser';
import { formatOf, PRODUCERS } from '.';
import { BODY_FIELDS, hasBodyField } from './call';
import { plain } from './plain';
import type { Wrapper } from './producer';
import { spans } from './spans';
import { spansWithin } from './spans/find-spans';

/** What a program printed, with the time at which a log service took it in. */
function printed(text: Json | undefined, time: Json | undefined): ParsedLine[] {
  const parsed = parseLine(Buffer.from(asString(text) ?? ''), (json) => threadParser().parse(json, BODY_FIELDS));
  return parsed ? [{ record: parsed.record, loggedAt: parsed.loggedAt ?? asTime(time) }] : [];
}

/** Docker cuts a line into pieces of 16 KB, of which only the last ends in a line break. */
const docker: Wrapper = ({ log, stream, time }) => {
  if (typeof log !== 'string' || stream === undefined) return undefined;
  return log.endsWith('\n') ? printed(log, time) : [{ record: 'docker-piece' }];
};

/** One event, a page of events from the `aws` command or a subscription, or a row from Logs Insights. */
const cloudWatch: Wrapper = (record) => {
  if ('@message' in record) return printed(record['@message'], record['@timestamp']);
  const isEvent = 'ingestionTime' in record || 'logStreamName' in record;
  const events = isEvent ? [record] : asArray(record.events ?? record.logEvents);
  if (typeof dig(events, 0, 'message') !== 'string' || dig(events, 0, 'timestamp') === undefined) return undefined;
  return events.flatMap((event) => printed(dig(event, 'message'), dig(event, 'timestamp')));
};

const logService: Wrapper = (record) => (hasBodyField(record) ? undefined : (docker(record) ?? cloudWatch(record)));

/** Searching a whole record takes time, so it is done only where the record would be of no other use. */
const anyTrace: Wrapper = (record) => {
  const format = formatOf(record);
  const isOfNoUse = format === plain && !hasBodyField(record) && !('model' in record || 'contents' in record);
  return isOfNoUse || format === spans ? spansWithin(record) : undefined;
};

const WRAPPERS = [logService, ...PRODUCERS.flatMap(({ unwrap }) => unwrap ?? []), anyTrace];

/** A wrapper may hold another, as when Docker has taken in a batch of spans. */
export function recordsWithin(record: JsonObject): ParsedLine[] | undefined {
  for (const unwrap of WRAPPERS) {
    const inner = unwrap(record);
    if (inner) return inner.flatMap((one) => (isObject(one.record) && recordsWithin(one.record)) || one);
  }
  return undefined;
}
