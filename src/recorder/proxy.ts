import { httpAddress } from './start-error';
import type { Environment } from './types';

function variable(environment: Environment, name: string): string {
  return environment[name.toLowerCase()] || environment[name] || '';
}

/**
 * The proxy for an upstream, if any. undici's EnvHttpProxyAgent would print a warning into the agent's terminal, and
 * does not take `example.com` in NO_PROXY to cover `api.example.com`, as curl and Python do.
 */
export function proxyFor(upstream: URL, environment: Environment): URL | undefined {
  const name = upstream.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const proxy = variable(environment, name);
  const exceptions = variable(environment, 'NO_PROXY').split(/[\s,]+/);
  if (!proxy || exceptions.some((exception) => covers(exception, upstream))) return undefined;
  return httpAddress(name, proxy.includes('://') ? proxy : `http://${proxy}`);
}

function covers(exception: string, { hostname, port, protocol }: URL): boolean {
  if (exception === '*') return true;
  const suffix = `.${exception.toLowerCase().replace(/^\*?\./, '')}`;
  const names = [hostname.replace(/^\[|\]$/g, ''), `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  return names.some((name) => `.${name}`.endsWith(suffix));
}

/** Variables that keep a child from asking its proxy for the recorder, which the proxy could not reach. */
export function proxyExceptionFor(host: string, environment: Environment): Record<string, string> {
  const hasProxy = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY'].some((name) => variable(environment, name));
  const before = variable(environment, 'NO_PROXY');
  if (!hasProxy || before === '*') return {};
  const extended = (list: string): string => (list ? `${list},${host}` : host);
  return { NO_PROXY: extended(environment.NO_PROXY || before), no_proxy: extended(before) };
}
