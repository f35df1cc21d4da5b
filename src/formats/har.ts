import { addressOf } from '../apis/calls';
import type { Span } from '../log/record-source';
import { asCount, asTime } from '../util/fields';
import { asArray, asString, dig, isObject, type Json, type JsonObject, tryParse } from '../util/json';
import { headerIn, objectIn, readCall } from './call';
import { type ExchangeWithBody, type Format, lineByLine } from './exchange';
import { textOfBody } from './http-body';
import type { Producer, Wrapper } from './producer';

const headersOf = (message: Json | undefined): JsonObject =>
  Object.fromEntries(
    asArray(dig(message, 'headers')).map((header) => [asString(dig(header, 'name')) ?? '', dig(header, 'value')]),
  );

/** Polly keeps a binary body as a list of the chunks in which it came: in base64, and in older versions in hex. */
function textOf(message: Json | undefined, field: string): string | undefined {
  const text = asString(dig(message, field, 'text'));
  const encoding = dig(message, field, 'encoding') === 'base64' ? 'base64' : dig(message, field, '_isBinary') && 'hex';
  if (!text || !encoding) return text;
  const chunks = text.startsWith('[') ? asArray(tryParse(text)) : [text];
  const bytes = Buffer.concat(chunks.map((chunk) => Buffer.from(asString(chunk) ?? '', encoding)));
  return textOfBody(bytes, headerIn(headersOf(message), 'content-encoding'));
}

function read({ startedDateTime, request, response }: JsonObject, span: Span): ExchangeWithBody | undefined {
  const url = asString(dig(request, 'url'));
  const address = addressOf(url);
  if (dig(request, 'method') !== 'POST' || !('apis' in address)) return undefined;
  const text = textOf(request, 'postData');
  const body = objectIn(text);
  // Chat and mail services have a `/messages` too, but name no model. A body that was not saved is a listed problem.
  if (text && !address.model && typeof body?.model !== 'string') return undefined;
  const status = asCount(dig(response, 'status'));
  return readCall({
    span,
    url,
    time: asTime(startedDateTime),
    request: body && { body },
    headers: headersOf(request),
    status,
    response: status ? textOf(response, 'content') : null,
  });
}

/** Over a WebSocket, each `response.create` is a call, and the frames up to the next one are its stream. */
function callsOnSocket(request: JsonObject, frames: Json[]): JsonObject[] {
  const calls: JsonObject[] = [];
  let stream = { text: '' };
  for (const { type, time = null, data } of frames.filter(isObject)) {
    const text = asString(data) ?? '';
    if (type === 'receive') stream.text += `data: ${text}\n\n`;
    else if (dig(tryParse(text), 'type') === 'response.create') {
      const response = { status: 200, content: (stream = { text: '' }) };
      calls.push({ startedDateTime: time, request: { ...request, method: 'POST', postData: { text } }, response });
    }
  }
  return calls;
}

const unwrap: Wrapper = ({ log, request, _webSocketMessages: frames }) => {
  const inner = Array.isArray(frames) && isObject(request) ? callsOnSocket(request, frames) : dig(log, 'entries');
  return Array.isArray(inner) ? inner.filter(isObject).map((record) => ({ record })) : undefined;
};

const har: Format = { name: 'HAR', recognises: (record) => 'startedDateTime' in record, open: lineByLine(read) };

const START = /^\{\s*"log"\s*:\s*\{\s*"(_recordingName|version|creator|browser|pages|entries|comment)"/;

export const harProducer: Producer = {
  name: har.name,
  formats: [har],
  usualLogs: () => [],
  unwrap,
  envelopes: [{ start: START, field: 'entries' }],
};
