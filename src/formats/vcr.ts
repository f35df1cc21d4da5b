import { addressOf } from '../apis/calls';
import { LineFault } from '../log/faults';
import type { Span } from '../log/record-source';
import { asCount, asTime } from '../util/fields';
import { asString, dig, isObject, type Json, type JsonObject } from '../util/json';
import { headerIn, readCall } from './call';
import { type ExchangeWithBody, type Format, lineByLine } from './exchange';
import { textOfBody } from './http-body';
import { KeyOrders } from './key-orders';
import { parsed } from './normalised-call';
import type { Producer } from './producer';

/** VCR's ports to Python, Ruby and Go, and their serialisers, each have a place of their own for a body. */
function bodyOf(message: Json | undefined): Json | undefined {
  const body = dig(message, 'parsed_body') ?? dig(message, 'body') ?? dig(message, 'content');
  if (body === dig(message, 'parsed_body')) return body;
  const content = dig(body, 'string') ?? body;
  const base64 = asString(dig(content, 'base64') ?? dig(content, 'base64_string'));
  const encoding = headerIn(dig(message, 'headers'), 'content-encoding');
  return base64 === undefined ? content : textOfBody(Buffer.from(base64, 'base64'), encoding);
}

/** Only Ruby notes a time. Else the server's is the nearest that there is. */
function timeOf({ recorded_at: recordedAt, response }: JsonObject, reply: Json | undefined): number | undefined {
  const noted = asString(recordedAt) ?? headerIn(dig(response, 'headers'), 'date');
  const created =
    typeof reply === 'string'
      ? /"created(?:_at)?": ?(\d{10})\b/.exec(reply)?.[1]
      : (dig(reply, 'created') ?? dig(reply, 'created_at'));
  return Date.parse(noted ?? '') || asTime(created) || undefined;
}

function read(interaction: JsonObject, span: Span, orders: KeyOrders): ExchangeWithBody | undefined {
  const { request, response } = interaction;
  // A cassette that is cut off is mostly still valid YAML. One of another protocol, such as gRPC, has no `request`.
  if (!isObject(response) && 'request' in interaction) throw new LineFault('ends-early');
  const url = asString(dig(request, 'uri') ?? dig(request, 'url'));
  const address = addressOf(url);
  if (!/^post$/i.test(asString(dig(request, 'method')) ?? '') || address.kind === 'no-prompt') return undefined;
  const logged = bodyOf(request);
  const body = parsed(logged);
  // Other services are called too, some at a `/messages`, but name no model. A body that is lost is a listed problem.
  const namesModel = ('model' in address && address.model) || typeof dig(body, 'model') === 'string';
  if (!namesModel && (address.kind === 'unknown' || isObject(body) || /^\w+=/.test(asString(logged) ?? '')))
    return undefined;
  if (logged && !isObject(body)) throw new LineFault('damaged-body');
  const reply = bodyOf(response);
  return readCall({
    span,
    url,
    time: timeOf(interaction, reply),
    request: isObject(body) ? { body: orders.aligned(body, logged === dig(request, 'parsed_body')) } : undefined,
    headers: dig(request, 'headers'),
    status: asCount(dig(response, 'status', 'code') ?? dig(response, 'code') ?? dig(response, 'status_code')),
    response: reply,
  });
}

/** As a cassette in JSON has it. Other logs have a `request` too, but call its address `url` or `path`. */
const isInteraction = ({ request, response }: JsonObject): boolean =>
  isObject(request) && 'uri' in request && isObject(dig(response, 'status'));

const vcr: Format = {
  name: 'VCR',
  recognises: (record) => 'yamlList' in record || isInteraction(record),
  open(records) {
    const orders = new KeyOrders();
    const reader = lineByLine((record, span) => read(record, span, orders))(records);
    return { ...reader, whyEmpty: () => 'cassette-without-calls' };
  },
};

export const vcrProducer: Producer = {
  name: vcr.name,
  formats: [vcr],
  usualLogs: () => [],
  envelopes: ['interactions', 'http_interactions'].flatMap((field) => [
    { start: new RegExp(`^(?:(?:---|#|version:).*[\\r\\n]\\s*)*${field}:`), field, isYaml: true },
    { start: new RegExp(`^\\{\\s*(?:"version":\\s*\\d+,\\s*)?"${field}"\\s*:\\s*\\[\\s*\\{\\s*"request"`), field },
  ]),
};
