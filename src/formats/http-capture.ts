import * as z from 'zod/mini';
import { count } from '../log/fields';
import { dig, isObject, type JsonObject } from '../log/json';
import type { Span } from '../log/line-file';
import { readCall } from './call';
import type { ExchangeWithBody } from './exchange';

const Status = z.object({ status_code: count, status: count });

/** A plain log may note the address too, but it has no `response`, or usage outside the response's body. */
export function isCapture(record: JsonObject, addressField: string): boolean {
  const hasPlainUsage = Boolean(record.usage ?? dig(record, 'response', 'usage'));
  return typeof dig(record, 'request', addressField) === 'string' && 'response' in record && !hasPlainUsage;
}

/** What the HTTP recorders share: `request.body`, and a `response` or null. */
export function readCapture(
  record: JsonObject,
  span: Span,
  { url, time }: { url: string; time: number | undefined },
): ExchangeWithBody | undefined {
  const { request, response } = record;
  const { status_code, status } = Status.parse(isObject(response) ? response : {});
  return readCall({
    span,
    time,
    url,
    request: isObject(request) ? request : undefined,
    headers: dig(request, 'headers'),
    status: status_code ?? status,
    response: isObject(response) ? (response.body ?? response.body_raw ?? undefined) : null,
  });
}
