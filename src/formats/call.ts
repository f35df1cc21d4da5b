import type { Api } from '../apis/api';
import { type Address, addressOf, apiOf, asksForNoReply, foreignMessagesIn } from '../apis/calls';
import { readResponse } from '../apis/response';
import { readUsage } from '../apis/usage';
import { LineFault } from '../log/faults';
import { asString, dig, isObject, type Json, type JsonObject } from '../util/json';
import type { Span } from '../log/record-source';
import { threadParser } from '../log/sharing-parser';
import type { Exchange, ExchangeWithBody } from './exchange';

/** One call to an API, as a log's envelope holds it. */
export interface Call {
  span: Span;
  time: number | undefined;
  url: string | undefined;
  /** Holds the body, itself or in one of `BODY_FIELDS`. */
  request: JsonObject | undefined;
  headers: Json | undefined;
  account?: string;
  status: number | undefined;
  /** Null if none came. */
  response: Json | undefined;
  /** Where the envelope has it apart from the response. */
  usage?: Json;
}

export const BODY_FIELDS = ['raw_request', 'request', 'body', 'payload', 'params'];
const MAX_NESTING = 2;

/** A row of an agent's session file has none of these. */
export function hasBodyField(record: JsonObject): boolean {
  return 'messages' in record || BODY_FIELDS.some((field) => field in record);
}

/** No other header is ever read, since they hold the keys. */
const BETA_HEADER = 'anthropic-beta';
const SESSION_HEADERS = ['thread-id', 'session-id', 'x-session-id', 'x-claude-code-session-id'];

/** An object, or one that was logged as a string of JSON. */
export function objectIn(value: Json | undefined): JsonObject | undefined {
  const parsed = typeof value === 'string' && /^\s*\{/.test(value) ? threadParser().parse(Buffer.from(value)) : value;
  return isObject(parsed) ? parsed : undefined;
}

interface FoundBody {
  body: JsonObject;
  api: Api;
  model: string | undefined;
}

/** A nested body wins: LiteLLM's top-level `messages` lacks the tools and the system prompt. */
function bodyIn(
  holder: JsonObject,
  outerModel: string | undefined,
  address: Address,
  depth = 0,
): FoundBody | undefined {
  const model = asString(holder.model) ?? asString(holder.modelId) ?? outerModel;
  for (const field of depth < MAX_NESTING ? BODY_FIELDS : []) {
    const nested = objectIn(holder[field]);
    const found = nested && bodyIn(nested, model, address, depth + 1);
    if (found) return found;
  }
  const isStored = address.kind === 'store' && depth > 0;
  const api = isStored ? address.apis[0] : apiOf(holder, model, address);
  return api && { body: holder, api, model };
}

/** Undefined for a call that sends no prompt. Throws LineFault if it should hold one and does not. */
export function readCall(call: Call): ExchangeWithBody | undefined {
  const { span, time, url, request, response, status } = call;
  const address = addressOf(url);
  if (address.kind === 'no-prompt') return undefined;
  const found = request && bodyIn(request, 'model' in address ? address.model : undefined, address);
  if (!found) {
    // Bedrock has one address for prompts and embeddings alike.
    const needsPrompt = url === undefined || (address.kind === 'prompt' && address.apis.length === 1);
    if (needsPrompt) throw new LineFault('no-request');
    return undefined;
  }
  const { body, api, model } = found;
  if (address.kind === 'unknown' && asksForNoReply(body, model)) return undefined;
  const foreign = foreignMessagesIn(body);
  if (foreign) throw new LineFault(foreign);

  const outcome = readResponse(response, api, status);
  if (!outcome.usage && call.usage) Object.assign(outcome, readUsage(call.usage, api));
  outcome.failed ||= response === null && !call.usage;
  const exchange: Exchange = {
    span,
    api,
    time,
    id: outcome.responseId,
    model: model ?? outcome.responseModel,
    host: url === undefined ? undefined : /^\w+:\/\/(?:[^/]*@)?([^/?]+)/.exec(url)?.[1]?.toLowerCase(),
    url: url?.replace(/[?#].*/s, '').replace(/(?<=^\w+:\/\/)[^/]*@/, ''),
    account: call.account,
    betas: url === undefined && !call.headers ? undefined : betasIn(call.headers),
    sessionId: SESSION_HEADERS.map((name) => headerIn(call.headers, name)).find(Boolean),
    onlyStores: address.kind === 'store',
    ...outcome,
  };
  return { exchange, body, response };
}

export function headerIn(headers: Json | undefined, name: string): string | undefined {
  const key = isObject(headers) ? Object.keys(headers).find((key) => key.toLowerCase() === name) : undefined;
  const value = key && dig(headers, key);
  return Array.isArray(value) ? value.map(asString).join() : asString(value);
}

/** Their order means nothing. */
function betasIn(headers: Json | undefined): string {
  return (headerIn(headers, BETA_HEADER) ?? '')
    .split(',')
    .map((beta) => beta.trim())
    .sort()
    .join();
}
