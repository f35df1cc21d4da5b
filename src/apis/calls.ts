import { unescape } from 'node:querystring';
import { LRUCache } from 'lru-cache';
import { apiOfBody, APIS } from '.';
import { asArray, isObject, type JsonObject } from '../util/json';
import type { Api } from './api';
import { itemsOf } from './sections';

/** What an address says of the call that went to it. */
export type Address =
  /** `store` puts the start of a prompt on the server, and asks for no reply. */
  | { kind: 'prompt' | 'store'; apis: readonly Api[]; model: string | undefined }
  | { kind: 'no-prompt' }
  | { kind: 'unknown' };

/** Calls whose bodies can look like a prompt's, by whole segments of the path. */
const NO_PROMPT =
  /(?:^|[/:])(?:count[-_]?tokens|input_tokens|tokenize|embed|embeddings|embedContent|batchEmbedContents)$|\/(?:moderations|rerank|batches|audio|images|threads)(?:\/|$)/i;
/** Vertex counts tokens at the address of a prompt, with this in place of the model. */
const VERTEX_COUNT = /\/count-tokens:rawPredict$/;
const NO_PROMPT_MODEL = /embed|moderation|rerank|\btts\b/i;

/** A log has few addresses, each on many lines. */
const addresses = new LRUCache<string, Address>({ max: 64, memoMethod: (path) => addressAt(unescape(path)) });

export function addressOf(url: string | undefined): Address {
  return url === undefined ? { kind: 'unknown' } : addresses.memo(url.replace(/\/?(?:[?#].*)?$/s, ''));
}

function addressAt(path: string): Address {
  if (VERTEX_COUNT.test(path)) return { kind: 'no-prompt' };
  const storing = APIS.filter((api) => api.history?.storeAddress?.test(path));
  if (storing.length > 0) return { kind: 'store', apis: storing, model: undefined };
  const apis = APIS.filter((api) => api.address.test(path));
  // The end of a path decides, since a deployment or a gateway's route before it may have any name.
  if (apis[0]) return { kind: 'prompt', apis, model: apis[0].address.exec(path)?.groups?.model };
  return { kind: NO_PROMPT.test(path) ? 'no-prompt' : 'unknown' };
}

/** The API of a body that holds a prompt: by its address where that leaves only one, else by its shape. */
export function apiOf(body: JsonObject, model: string | undefined, address: Address): Api | undefined {
  const apis = address.kind === 'prompt' ? address.apis : APIS;
  const [only] = apis.length === 1 ? apis : [];
  const holdsPrompt = only && (itemsOf(only.sections(body).messages).length > 0 || only.history?.linkOf(body));
  return holdsPrompt ? only : apiOfBody(body, model);
}

/** With no address, an embedding's `model` and `input` would pass for a prompt to Responses. */
export function asksForNoReply(body: JsonObject, model: string | undefined): boolean {
  return !body.messages && (NO_PROMPT_MODEL.test(model ?? '') || 'encoding_format' in body || 'voice' in body);
}

/** The library whose own objects stand where an API's messages should. Their cache cannot be judged. */
export function foreignMessagesIn(body: JsonObject): 'langchain-messages' | 'foreign-messages' | undefined {
  const [opening] = asArray(body.messages);
  const first = Array.isArray(opening) ? opening[0] : opening;
  if (!isObject(first)) return undefined;
  const { role = first.type } = first;
  const hasLangChainField = ['lc', 'lc_kwargs', 'additional_kwargs'].some((field) => field in first);
  if (hasLangChainField || role === 'human' || role === 'ai') return 'langchain-messages';
  return 'role' in first && !('parts' in first) ? undefined : 'foreign-messages';
}
