import type { IncomingMessage } from 'node:http';
import type { Withheld } from '../log/recording-faults';
import { keysOf } from './credentials';
import { isChatGptToken, issuerOf } from './issuers';
import { ALIAS_ROUTE, DIRECT, isProvider, type ProviderFacts, PROVIDERS } from './providers';
import type { Provider } from './types';
import { type AllUpstreams, FOR_ALL, providersIn, type Upstream, type Upstreams } from './upstreams';

/** Where one request goes, and the keys that it carries. */
export interface Destination {
  upstream: URL;
  path: string;
  /** Without the `?`. */
  query: string;
  keys: readonly string[];
}

export type Refusal = (Withheld & { provider: Provider }) | { kind: 'unknown-provider' };

export interface Passage {
  kind: 'pass';
  destination: Destination;
  /** The answer to a call for another company's model. Undefined if the user named the upstream, which takes any. */
  ifForeignModel: Extract<Refusal, Withheld> | undefined;
}

type RequestHead = Pick<IncomingMessage, 'url' | 'headersDistinct'>;
type Headers = RequestHead['headersDistinct'];

interface Asked {
  provider: Provider;
  /** How the client came by the recorder's address. */
  through: 'variable' | 'alias' | 'own-setting';
  /** Without the provider's name. */
  path: string;
  query: string;
}

const LEADING_VERSION = /^\/v1(alpha|beta)?(?=\/|$)/;
const TRAILING_VERSION = /\/v1(alpha|beta)?$/;

/**
 * Recorded or not, a call reaches the same company. The recorder's variables replace whatever address a client had, so a
 * call that reaches a default upstream may have been meant for anyone. It is passed on only if it has a key, and all its
 * keys and its model are that provider's.
 */
export function routingOf({ url = '/', headersDistinct: headers }: RequestHead, all: AllUpstreams): Passage | Refusal {
  const asked = askedIn(url, headers, all);
  if (!asked) return { kind: 'unknown-provider' };
  const keys = keysOf(headers, asked.query);
  const isForChatGpt = asked.provider === 'openai' && headers['chatgpt-account-id'] && keys.some(isChatGptToken);
  // Codex takes its address from its own settings alone, whichever of ours is put there.
  const isCodex = isForChatGpt || headers.originator?.some((name) => /^codex/i.test(name));
  const through = isCodex ? 'own-setting' : asked.through;
  const upstreams = through === 'own-setting' ? all.direct : all;
  const { provider, path, query } = isMisledAzureCall(asked, upstreams) ? atAzure(asked) : asked;
  const upstream = isForChatGpt ? upstreams.chatgpt : upstreams[through === 'alias' ? 'alias' : provider];

  const variable = through === 'variable' ? PROVIDERS[provider].variable : undefined;
  const withheld = (why: Withheld['why']) => ({ kind: 'withheld', provider, variable, why }) as const;
  const isNamed = upstream?.setting !== undefined;
  const isIssuer = keys.length > 0 && keys.every((key) => issuerOf(key) === provider);
  if (!upstream || !(isNamed || isIssuer)) return withheld(keys.length > 0 ? 'key' : 'no-key');

  const fullQuery = [upstream.url.search.slice(1), query].filter(Boolean).join('&');
  const destination = {
    upstream: upstream.url,
    path: upstreamPath(path, PROVIDERS[provider], upstream),
    query: fullQuery,
    keys: keysOf(headers, fullQuery),
  };
  return { kind: 'pass', destination, ifForeignModel: isNamed ? undefined : withheld('model') };
}

/** Only the path and query of `requestUrl` count, so no request can choose a host. */
function askedIn(requestUrl: string, headers: Headers, upstreams: Upstreams): Asked | undefined {
  const [, rawPath = '', query = ''] = /^(?:https?:\/\/[^/?]*)?\/*([^?]*)\??(.*)$/is.exec(requestUrl) ?? [];
  // Resolving `..` here keeps a request under the upstream's own path.
  const { pathname } = new URL(`http://recorder/${rawPath}`);
  const isDirect = pathname.startsWith(`/${DIRECT}/`);
  const through = isDirect ? 'own-setting' : 'variable';
  const route = isDirect ? pathname.slice(DIRECT.length + 1) : pathname;
  const [, first = ''] = route.split('/');
  const path = route.slice(first.length + 1);
  if (first === ALIAS_ROUTE) return { provider: 'openai', through: 'alias', path, query };
  if (isProvider(first)) return { provider: first, through, path, query };
  const provider = providerOf(route, headers, upstreams);
  return provider && { provider, through, path: route, query };
}

/**
 * Tells the provider from the request, for a client whose address names none. It does not guess, because that could
 * hand a key to the wrong company.
 */
function providerOf(path: string, headers: Headers, upstreams: Upstreams): Provider | undefined {
  if (headers['anthropic-version'] || /^(\/v1)*\/messages\b/.test(path)) return 'anthropic';
  if (headers['x-goog-api-key'] || /^\/v1(alpha|beta)\/|:(streamG|g)enerateContent$/.test(path)) return 'gemini';
  if (/^(\/v1)*\/(responses|chat\/completions|embeddings)\b/.test(path)) return 'openai';
  if (providersIn(upstreams).some(([, { setting }]) => setting !== FOR_ALL)) return undefined;
  // With one upstream the choice only decides whether `/v1` is added, and an unknown path is best left as it is.
  return LEADING_VERSION.test(path) ? 'openai' : 'anthropic';
}

/**
 * Node's `AzureOpenAI` prefers `OPENAI_BASE_URL` to its own endpoint. If only the recorder set that variable, the call
 * was meant for Azure. Azure's calls have an `api-version`.
 */
function isMisledAzureCall(asked: Asked, { openai, azure, openaiOrigin }: Upstreams): boolean {
  const { provider, through, path, query } = asked;
  if (provider !== 'openai' || through === 'alias' || !new URLSearchParams(query).has('api-version')) return false;
  if (openai.url.origin === openaiOrigin) return true;
  // A client that adds `/openai` itself was given the address as its endpoint.
  if (openai.setting === PROVIDERS.openai.variable || path.includes('/openai/')) return false;
  return azure !== undefined;
}

function atAzure(asked: Asked): Asked {
  return { ...asked, provider: 'azure', path: asked.path.replace(/^(\/v1)?(\/openai)?/, '/openai') };
}

/**
 * Joins the upstream's own path and the one that the client asked for. Some clients add the API's version, such as
 * `/v1`, and some expect it in the address that they are given. The result has it once in either case.
 */
function upstreamPath(asked: string, { version, variableSuffix }: ProviderFacts, upstream: Upstream): string {
  let rest = asked.replace(/^\/+/, '/');
  if (rest.startsWith(`${variableSuffix}/`)) rest = rest.slice(variableSuffix.length);
  rest = rest.replace(/^\/+/, '/').replace(/^\/v1(?=\/v1)/, '');

  let base = upstream.url.pathname.replace(/\/+$/, '');
  // Azure's clients add a deployment only to an address that has none, and the recorder's never has one.
  if (base.includes('/deployments/')) rest = rest.replace(/^(\/openai)?\/deployments\/[^/]+/, '');
  if (LEADING_VERSION.test(rest)) base = base.replace(TRAILING_VERSION, '');
  else if (upstream.lacksVersion && version?.paths.test(rest)) base += version.prefix;
  return base + rest || '/';
}
