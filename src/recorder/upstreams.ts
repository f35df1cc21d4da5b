import type { IncomingHttpHeaders } from 'node:http';
import { httpAddress } from './start-error';
import type { Environment, Provider } from './types';

interface ProviderFacts {
  variable: string;
  origin: string;
  version: string;
  /** What the provider's own SDK expects its variable to end in. */
  variableSuffix: string;
  /** The paths that need `version` in front, if the client has left it out. */
  versionedPaths: RegExp;
}

export const PROVIDERS: Record<Provider, ProviderFacts> = {
  anthropic: {
    variable: 'ANTHROPIC_BASE_URL',
    origin: 'https://api.anthropic.com',
    version: '/v1',
    variableSuffix: '',
    versionedPaths: /^\/(messages|models|files|skills)\b/,
  },
  openai: {
    variable: 'OPENAI_BASE_URL',
    origin: 'https://api.openai.com',
    version: '/v1',
    variableSuffix: '/v1',
    // Azure has paths of its own under `/openai`.
    versionedPaths: /^\/(?!openai\/)./,
  },
  gemini: {
    variable: 'GOOGLE_GEMINI_BASE_URL',
    origin: 'https://generativelanguage.googleapis.com',
    version: '/v1beta',
    variableSuffix: '',
    versionedPaths: /^\/(models|cachedContents|files)\b/,
  },
};

export function byProvider<Value>(valueOf: (provider: Provider) => Value): Record<Provider, Value> {
  return { anthropic: valueOf('anthropic'), openai: valueOf('openai'), gemini: valueOf('gemini') };
}

export interface Upstream {
  url: URL;
  /** The variable or option that named it. */
  setting: string;
  /** Whether a path that comes without the API's version needs one. */
  lacksVersion: boolean;
}

export type Upstreams = Record<Provider, Upstream>;

/** Where one request goes. */
export interface Destination {
  upstream: URL;
  path: string;
  /** Without the `?`. */
  query: string;
}

const LEADING_VERSION = /^\/v1(alpha|beta)?(?=\/|$)/;
const TRAILING_VERSION = /\/v1(alpha|beta)?$/;

export function chooseUpstreams(environment: Environment, forAll: string | undefined): Upstreams {
  return byProvider((provider) => {
    if (forAll !== undefined) {
      const url = httpAddress('--upstream', forAll);
      return { url, setting: '--upstream', lacksVersion: !/\/v\d/.test(url.pathname) };
    }
    const { variable, origin, variableSuffix } = PROVIDERS[provider];
    const before = environment[variable]?.trim();
    if (!before) return { url: new URL(origin), setting: variable, lacksVersion: true };
    // The client worked with this address, so it is kept as it is. Some OpenAI-compatible hosts have no version at all.
    const url = httpAddress(variable, before);
    return { url, setting: variable, lacksVersion: url.pathname === '/' && variableSuffix === '' };
  });
}

/** Only the path and query of `requestUrl` count, so no request can choose a host. */
export function destinationOf(
  requestUrl: string,
  headers: IncomingHttpHeaders,
  upstreams: Upstreams,
): Destination | undefined {
  const [, rawPath = '', query = ''] = /^(?:https?:\/\/[^/?]*)?\/*([^?]*)\??(.*)$/is.exec(requestUrl) ?? [];
  // Resolving `..` here keeps a request under the upstream's own path.
  const { pathname } = new URL(`http://recorder/${rawPath}`);
  const named = /^\/(anthropic|openai|gemini)(?=\/|$)/.exec(pathname);
  const provider = (named?.[1] as Provider | undefined) ?? providerOf(pathname, headers, upstreams);
  if (!provider) return undefined;

  const upstream = upstreams[provider];
  const path = upstreamPath(pathname.slice(named?.[0].length ?? 0), PROVIDERS[provider], upstream);
  return { upstream: upstream.url, path, query: [upstream.url.search.slice(1), query].filter(Boolean).join('&') };
}

/**
 * Joins the upstream's own path and the one that the client asked for. Some clients add the API's version, such as
 * `/v1`, and some expect it in the address that they are given. The result has it once in either case.
 */
function upstreamPath(asked: string, facts: ProviderFacts, { url, lacksVersion }: Upstream): string {
  const { version, variableSuffix, versionedPaths } = facts;
  let rest = asked.replace(/^\/+/, '/');
  if (rest.startsWith(`${variableSuffix}/`)) rest = rest.slice(variableSuffix.length);
  rest = rest.replace(/^\/+/, '/').replace(/^\/v1(?=\/v1)/, '');

  let base = url.pathname.replace(/\/+$/, '');
  if (LEADING_VERSION.test(rest)) base = base.replace(TRAILING_VERSION, '');
  else if (lacksVersion && versionedPaths.test(rest)) base += version;
  return base + rest || '/';
}

/**
 * Tells the provider from the request, for a client whose address names none. It does not guess, because that could
 * hand a key to the wrong company.
 */
function providerOf(path: string, headers: IncomingHttpHeaders, upstreams: Upstreams): Provider | undefined {
  if (headers['anthropic-version'] || /^(\/v1)*\/messages\b/.test(path)) return 'anthropic';
  if (headers['x-goog-api-key'] || /^\/v1(alpha|beta)\/|:(streamG|g)enerateContent$/.test(path)) return 'gemini';
  if (/^(\/v1)*\/(responses|chat\/completions|embeddings)\b/.test(path)) return 'openai';
  if (upstreams.openai.setting !== '--upstream') return undefined;
  // With one upstream the choice only decides whether `/v1` is added, and an unknown path is best left as it is.
  return LEADING_VERSION.test(path) ? 'openai' : 'anthropic';
}
