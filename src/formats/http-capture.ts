import * as z from 'zod/mini';
import { apiOfBody } from '../apis';
import type { Api } from '../apis/api';
import { readResponse } from '../apis/response';
import { LineFault } from '../log/faults';
import { count } from '../log/fields';
import { asString, dig, isObject, type JsonObject } from '../log/json';
import type { Span } from '../log/line-file';
import type { RecordFile } from '../log/record-file';
import { isBody, objectIn } from './body';
import type { ExchangeWithBody } from './exchange';

const MODEL_CALL = /(\/messages|\/chat\/completions|[rR]awPredict|\/invoke(-with-response-stream)?)\/?(\?|$)/;
const FOREIGN_CALL = /(\/responses|[gG]enerateContent|\/converse(-stream)?)\/?(\?|$)/;
/** Bedrock and Vertex name the model in the URL, not in the body. */
const MODEL_IN_URL = /\/models?\/([^/?]+?)(?::\w*[rR]awPredict|\/invoke)/;

const Status = z.object({ status_code: count, status: count });

/** A plain log may note the address too, but it has no `response`, or usage outside the response's body. */
export function isCapture(record: JsonObject, addressField: string): boolean {
  const hasPlainUsage = Boolean(record.usage ?? dig(record, 'response', 'usage'));
  return typeof dig(record, 'request', addressField) === 'string' && 'response' in record && !hasPlainUsage;
}

/** What the HTTP recorders share: `request.body`, and a `response` or null. Headers are never read. */
export function readCapture(
  record: JsonObject,
  span: Span,
  file: RecordFile,
  { url, time }: { url: string; time: number | undefined },
): ExchangeWithBody | undefined {
  if (url.includes('count-tokens') || !(MODEL_CALL.test(url) || FOREIGN_CALL.test(url))) return undefined;
  const body = objectIn(dig(record, 'request', 'body'), file);
  if (!isBody(body)) throw new LineFault('no-request');

  const { response } = record;
  const model = asString(body.model) ?? MODEL_IN_URL.exec(url)?.[1]?.replaceAll('%3A', ':');
  const api = apiOfBody(body, model) as Api;
  if (!isObject(response)) return { exchange: { span, api, time, model, failed: true }, body };
  const { status_code, status } = Status.parse(response);
  const outcome = readResponse(response.body ?? response.body_raw, status_code ?? status);
  return { exchange: { span, api, time, model, ...outcome }, body };
}
