import type { ParsedLine } from '../../log/line-parser';
import { asString, dig, isObject, type Json, type JsonObject, withFields } from '../../util/json';
import { asMap, isSpan, startOf } from './span';

/** What the objects around a span say of it. Each span that is found takes it along, under `around`. */
type Around = { service?: string; session?: string };

/** OTLP names it in a resource, and Jaeger in a process. */
export function serviceOf(holder: JsonObject, processes?: Json): string | undefined {
  const process = holder.process ?? dig(processes, asString(holder.processID) ?? '');
  return asString(asMap(dig(holder.resource, 'attributes'))['service.name'] ?? dig(process, 'serviceName'));
}

function* spansUnder(value: Json | undefined, outer: Around, processes?: Json): Generator<JsonObject> {
  if (Array.isArray(value)) for (const item of value) yield* spansUnder(item, outer, processes);
  if (!isObject(value)) return;
  const around = {
    service: serviceOf(value, processes) ?? outer.service,
    session: asString(value.sessionId ?? dig(value.trace, 'sessionId')) ?? outer.session,
  };
  const isOne = isSpan(value);
  if (isOne) yield withFields(value, { around });
  // Some exports are trees, in which a span holds its children. Its events and its metadata only look like spans.
  for (const key in value)
    if (!isOne || /child|spans/i.test(key)) yield* spansUnder(value[key], around, value.processes ?? processes);
}

/** The spans in a record, however it wraps them, in the order of their starts. Undefined if it wraps none. */
export function spansWithin(record: JsonObject): ParsedLine[] | undefined {
  if ('around' in record) return undefined;
  const spans = [...spansUnder(record, {})].map((span) => ({ record: span, start: startOf(span) ?? 0 }));
  // A collector writes its metrics and logs to the same file.
  const isTelemetry = ['resourceSpans', 'resourceMetrics', 'resourceLogs'].some((field) => field in record);
  if (spans.length === (isSpan(record) ? 1 : 0) && !isTelemetry) return undefined;
  return spans.sort((a, b) => a.start - b.start).map(({ record }) => ({ record }));
}
