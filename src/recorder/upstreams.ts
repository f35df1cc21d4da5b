import { DEFAULT_ADDRESSES, OPENAI_ALIAS, PROVIDERS } from './providers';
import { httpAddress } from './start-error';
import type { Environment, Provider, RecorderOptions } from './types';

/** The option without a provider's name. */
export const FOR_ALL = '--upstream';

export interface Upstream {
  url: URL;
  /** The variable or option with which the user named it. Undefined for a default. */
  setting: string | undefined;
  /** Whether a path that comes without the API's version needs one. */
  lacksVersion: boolean;
}

export interface Upstreams {
  anthropic: Upstream;
  openai: Upstream;
  gemini: Upstream;
  azure: Upstream | undefined;
  /** The host in `OPENAI_API_BASE`, unless an option replaces it. */
  alias: Upstream | undefined;
  /** Takes the calls of a client that is signed in with ChatGPT, unless an option names a host for them. */
  chatgpt: Upstream;
  /** OpenAI's own origin, even where the user named another upstream. */
  openaiOrigin: string;
}

/** A variable names a host only for the clients that read it. `direct` is for the others. */
export type AllUpstreams = Upstreams & { direct: Upstreams };

type Choices = Pick<RecorderOptions, 'environment' | 'upstream' | 'upstreamOf' | 'defaults'>;

export function chooseUpstreams(choices: Choices): AllUpstreams {
  return { ...upstreamsFor(choices), direct: upstreamsFor({ ...choices, environment: {} }) };
}

function upstreamsFor(choices: Choices): Upstreams {
  const { defaults = DEFAULT_ADDRESSES, environment } = choices;
  const namedOrDefault = (provider: Exclude<Provider, 'azure'>): Upstream =>
    namedUpstream(provider, choices) ?? { url: new URL(defaults[provider]), setting: undefined, lacksVersion: true };
  const openai = namedOrDefault('openai');
  const byOption = isNamedByOption(openai) ? openai : undefined;
  return {
    anthropic: namedOrDefault('anthropic'),
    openai,
    gemini: namedOrDefault('gemini'),
    azure: namedUpstream('azure', choices),
    alias: byOption ? undefined : inVariable('openai', OPENAI_ALIAS, environment),
    chatgpt: byOption ?? { url: new URL(defaults.chatgpt), setting: undefined, lacksVersion: false },
    openaiOrigin: new URL(defaults.openai).origin,
  };
}

export const isNamedByOption = ({ setting }: Upstream): boolean => setting?.startsWith(FOR_ALL) ?? false;

export const optionFor = (provider: Provider): string => `${FOR_ALL} ${provider}`;

/** The providers that have an upstream, each with it. */
export function providersIn(upstreams: Upstreams): [Provider, Upstream][] {
  return (Object.keys(PROVIDERS) as Provider[]).flatMap((provider): [Provider, Upstream][] =>
    upstreams[provider] ? [[provider, upstreams[provider]]] : [],
  );
}

function namedUpstream(provider: Provider, { environment, upstream, upstreamOf }: Choices): Upstream | undefined {
  const own = upstreamOf?.[provider];
  if (own !== undefined) return asGiven(provider, optionFor(provider), own);
  if (upstream === undefined) return inVariable(provider, PROVIDERS[provider].variable, environment);
  if (provider === 'azure') return undefined;
  const url = httpAddress(FOR_ALL, upstream);
  return { url, setting: FOR_ALL, lacksVersion: !/\/v\d|\/backend-api\//.test(url.pathname) };
}

function inVariable(provider: Provider, variable: string, environment: Environment): Upstream | undefined {
  const value = environment[variable]?.trim();
  return value ? asGiven(provider, variable, value) : undefined;
}

/** A client works with this address, so its path is kept. Some OpenAI-compatible hosts have no version at all. */
function asGiven(provider: Provider, setting: string, value: string): Upstream {
  const url = httpAddress(setting, value);
  return { url, setting, lacksVersion: url.pathname === '/' && PROVIDERS[provider].variableSuffix === '' };
}

/** An address without its password and query. */
export function shownAddress({ origin, pathname }: URL): string {
  return origin + pathname.replace(/\/+$/, '');
}
