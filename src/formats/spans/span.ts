import { asCount, asId, asTime } from '../../util/fields';
import { asArray, asString, dig, isObject, type Json, type JsonObject } from '../../util/json';
import { hasBodyField } from '../call';
import { attributesOfObservation, isObservation } from './langfuse';

/** A span in one spelling, whichever exporter wrote it. Its times are in epoch milliseconds. */
export interface TraceSpan {
  name: string | undefined;
  id: string | undefined;
  parentId: string | undefined;
  traceId: string | undefined;
  start: number | undefined;
  end: number | undefined;
  failed: boolean;
  /** By their dotted names. */
  attributes: JsonObject;
  /** A limit on their number has cost it some attributes. */
  lacksAttributes: boolean;
}

export function isSpan(record: JsonObject): boolean {
  if ('startTimeUnixNano' in record || 'spanID' in record || isObservation(record)) return !hasBodyField(record);
  const { attributes } = record;
  if (typeof attributes !== 'object' || !attributes || hasBodyField(record) || 'model' in record) return false;
  return loggedStartOf(record) !== undefined || 'gen_ai.operation.name' in attributes;
}

const loggedStartOf = (span: JsonObject): Json | undefined =>
  span.startTimeUnixNano ?? span.startTime ?? span.start_time ?? span.start_time_unix_nano;

/** JavaScript's SDK writes seconds and nanoseconds. */
const timeIn = (logged: Json | undefined): number | undefined =>
  asTime(Array.isArray(logged) ? Number(logged[0]) + Number(logged[1]) / 1e9 : logged);

export const startOf = (span: JsonObject): number | undefined => timeIn(loggedStartOf(span));

function endOf(span: JsonObject): number | undefined {
  const end = timeIn(span.endTimeUnixNano ?? span.endTime ?? span.end_time ?? span.end_time_unix_nano);
  // Jaeger counts both in microseconds.
  const [start, duration] = [asCount(span.startTime), asCount(span.duration)];
  return end ?? (start && duration ? asTime(start + duration) : undefined);
}

/** OTLP wraps each value in an object that names its type. Jaeger does not. */
function valueOf(wrapped: Json | undefined): Json {
  if (!isObject(wrapped)) return wrapped ?? null;
  const [type, value = null] = Object.entries(wrapped)[0] ?? [];
  if (type === 'arrayValue') return asArray(dig(value, 'values')).map(valueOf);
  return type === 'kvlistValue' ? asMap(dig(value, 'values')) : value;
}

/** An SDK's own dump has a map already. */
export function asMap(pairs: Json | undefined): JsonObject {
  if (isObject(pairs)) return pairs;
  return Object.fromEntries(
    asArray(pairs).map((pair) => [asString(dig(pair, 'key')) ?? '', valueOf(dig(pair, 'value'))]),
  );
}

export function spanIn(record: JsonObject): TraceSpan {
  const attributes = isObservation(record) ? attributesOfObservation(record) : asMap(record.attributes ?? record.tags);
  const context = [record.spanContext, record.context, record].find(isObject) ?? record;
  const { parent, parentSpanContext, references } = record;
  const status = dig(record.status, 'code') ?? dig(record.status, 'status_code') ?? record.level;
  return {
    name: asString(record.name ?? record.operationName),
    id: asId(context.spanId ?? context.spanID ?? context.span_id ?? record.id),
    parentId: asId(
      record.parentSpanId ??
        record.parent_id ??
        record.parentObservationId ??
        dig(parentSpanContext, 'spanId') ??
        dig(parent, 'span_id') ??
        dig(references, 0, 'spanID'),
    ),
    traceId: asId(context.traceId ?? context.traceID ?? context.trace_id),
    start: startOf(record),
    end: endOf(record),
    failed:
      'error.type' in attributes || attributes.error === true || status === 2 || /error/i.test(asString(status) ?? ''),
    attributes,
    lacksAttributes: Boolean(asCount(record.droppedAttributesCount)),
  };
}
