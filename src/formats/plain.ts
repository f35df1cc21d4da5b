import * as z from 'zod/mini';
import { apiOfBody } from '../apis';
import type { Api } from '../apis/api';
import { readResponse } from '../apis/response';
import { readUsage } from '../apis/usage';
import { LineFault } from '../log/faults';
import { count, lenient, text, time } from '../log/fields';
import { asString, dig, type JsonObject } from '../log/json';
import type { RecordFile } from '../log/record-file';
import { isBody, objectIn } from './body';
import { type Format, lineByLine } from './exchange';

export const BODY_FIELDS = ['raw_request', 'request', 'body', 'payload', 'params'];

const status = { status: count, status_code: count };
const Envelope = z.object({
  start_time: time,
  timestamp: time,
  ts: time,
  model: text,
  modelId: text,
  ...status,
  response: lenient(z.object(status)),
});

/** A nested body wins: LiteLLM's top-level `messages` lacks the tools and the system prompt. */
function bodyIn(holder: JsonObject, file: RecordFile, depth = 0): JsonObject | undefined {
  for (const field of depth < 2 ? BODY_FIELDS : []) {
    const nested = objectIn(holder[field], file);
    const body = nested && bodyIn(nested, file, depth + 1);
    if (body) return body;
  }
  return isBody(holder) ? holder : undefined;
}

export const plain: Format = {
  name: 'plain',
  recognises: () => true,
  open: lineByLine((record, span, file) => {
    const body = bodyIn(record, file);
    if (!body) throw new LineFault('no-request');

    const envelope = Envelope.parse(record);
    const status =
      envelope.response?.status_code ?? envelope.response?.status ?? envelope.status_code ?? envelope.status;
    const outcome = readResponse(dig(record.response, 'body') ?? record.response, status);
    if (!outcome.usage && record.usage) Object.assign(outcome, readUsage(record.usage));
    outcome.failed ||= Boolean(record.error) || (record.response === null && !record.usage);
    return {
      exchange: {
        span,
        api: apiOfBody(body, asString(body.model) ?? envelope.model ?? envelope.modelId) as Api,
        time: envelope.start_time ?? envelope.timestamp ?? envelope.ts,
        model: asString(body.model) ?? envelope.model ?? envelope.modelId,
        ...outcome,
      },
      body,
    };
  }),
};
