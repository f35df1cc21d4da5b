import type { NotRedirected } from '../log/recording-faults';
import { withoutSecrets } from '../secrets/secrets';
import { ALIAS_ROUTE, DEFAULT_ADDRESSES, OPENAI_ALIAS, PROVIDERS } from './providers';
import type { Provider, Recorder, RecorderOptions, SettingsFile } from './types';
import { isNamedByOption, optionFor, providersIn, shownAddress, type Upstream, type Upstreams } from './upstreams';

export interface Surroundings {
  options: RecorderOptions;
  upstreams: Upstreams;
  dotenv: readonly SettingsFile[];
  /** Claude Code's settings file, if it would make Claude Code ask a proxy for the recorder. */
  proxiesRecorder: string | undefined;
}

export interface Redirects {
  routes: Recorder['routes'];
  /** The variables that point a child at the recorder. */
  variables: Record<string, string>;
  /** Why the others are left alone. */
  warnings: NotRedirected[];
}

/**
 * Decides which variables to point at the recorder. One is left alone where setting it would replace an address that the
 * recorder may not use: a file in a cloned project must not choose who gets the keys.
 */
export function redirectsTo(recorder: string, surroundings: Surroundings): Redirects {
  const { environment, terminalSettings } = surroundings.options;
  const routes: Partial<Redirects['routes']> = {};
  const variables: Redirects['variables'] = {};
  const warnings: NotRedirected[] = [];
  for (const [provider, upstream] of providersIn(surroundings.upstreams)) {
    const { variable, variableSuffix } = PROVIDERS[provider];
    // Programs add `openai/…` to Azure's endpoint, and count on the slash with which the portal shows it.
    const slash = provider === 'azure' && environment[variable]?.endsWith('/') ? '/' : '';
    const address = `${recorder}/${provider}${variableSuffix}${slash}`;
    routes[provider] = { variable, address, upstream: shownAddress(upstream.url) };

    const obstacle = obstacleTo(provider, upstream, recorder, surroundings);
    if (obstacle) warnings.push({ kind: 'not-redirected', variable, obstacle });
    else variables[variable] = address;
  }

  const { alias, openai } = surroundings.upstreams;
  if (alias) {
    const address = `${recorder}/${ALIAS_ROUTE}${PROVIDERS.openai.variableSuffix}`;
    routes[ALIAS_ROUTE] = { variable: OPENAI_ALIAS, address, upstream: shownAddress(alias.url) };
  }
  const isReplaced = openai.setting === optionFor('openai') || (isNamedByOption(openai) && environment[OPENAI_ALIAS]);
  const aliasRoute = isReplaced ? routes.openai : routes[ALIAS_ROUTE];
  if (aliasRoute && !terminalSettings?.variables[OPENAI_ALIAS]) variables[OPENAI_ALIAS] = aliasRoute.address;
  return { routes: routes as Redirects['routes'], variables, warnings };
}

function obstacleTo(
  provider: Provider,
  upstream: Upstream,
  recorder: string,
  { options: { environment, terminalSettings }, upstreams, dotenv, proxiesRecorder }: Surroundings,
): NotRedirected['obstacle'] | undefined {
  if (provider === 'anthropic' && proxiesRecorder) return { kind: 'claude-proxy', path: proxiesRecorder };

  const { variable } = PROVIDERS[provider];
  const isNamed = upstream.setting !== undefined;
  const { alias, openaiOrigin } = upstreams;
  // LiteLLM would leave the alias's host for this variable, and the recorder cannot tell its calls from those of an SDK.
  if (provider === 'openai' && !isNamed && alias && alias.url.origin !== openaiOrigin) return { kind: 'alias' };

  // Some clients prefer `OPENAI_BASE_URL` to these, so setting it would replace them too.
  const rivals = provider === 'openai' && !isNamed ? [OPENAI_ALIAS, PROVIDERS.azure.variable] : [];
  const files = [...(terminalSettings ? [terminalSettings] : []), ...(isNamed ? [] : dotenv)];
  for (const file of files) {
    for (const name of [variable, ...rivals]) {
      const value = file.variables[name]?.trim();
      const isUsed = file === terminalSettings ? value !== environment[name] : !environment[name];
      if (!value || !isUsed) continue;
      const url = URL.canParse(value) ? new URL(value) : undefined;
      const isDefault = provider !== 'azure' && !upstream.setting && url?.origin === DEFAULT_ADDRESSES[provider];
      if (isDefault || url?.origin === recorder) continue;
      const owner = name === PROVIDERS.azure.variable ? 'azure' : provider;
      return { kind: 'file', path: file.path, variable: name, provider: owner, address: suggestion(url) };
    }
  }
  // Node's `AzureOpenAI` throws if it is given an endpoint while `OPENAI_BASE_URL` is set.
  return rivals.length > 0 && upstreams.azure ? { kind: 'azure' } : undefined;
}

/** The user may paste this into a shell, so it must hold nothing that a shell would act on. */
function suggestion(url: URL | undefined): string {
  const address = url?.host ? withoutSecrets(shownAddress(url)) : '';
  return /^[\w.:/-]+$/.test(address) ? address : 'URL';
}
