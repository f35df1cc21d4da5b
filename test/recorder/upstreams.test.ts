import { once } from 'node:events';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { dotenvWarnings } from '../../src/recorder/dotenv';
import { proxyExceptionFor, proxyFor } from '../../src/recorder/proxy';
import { chooseUpstreams, destinationOf } from '../../src/recorder/upstreams';
import { saved } from '../support/logs';
import { mockProvider, recording, send, serverWith } from '../support/recorder';

describe('the chosen address, with no connection made', () => {
  function addressFor(path, environment = {}, upstream = undefined, headers = {}) {
    const target = destinationOf(path, headers, chooseUpstreams(environment, upstream));
    return target && `${target.upstream.origin}${target.path}${target.query && '?'}${target.query}`;
  }
  const GEMINI = 'https://generativelanguage.googleapis.com/v1beta/models/m:generateContent';

  test.each([
    ['/anthropic/v1/messages?beta=true', 'https://api.anthropic.com/v1/messages?beta=true'],
    ['/anthropic/messages', 'https://api.anthropic.com/v1/messages'],
    ['/anthropic//v1/messages', 'https://api.anthropic.com/v1/messages'],
    ['/anthropic/v1/v1/messages', 'https://api.anthropic.com/v1/messages'],
    ['/anthropic/api/hello', 'https://api.anthropic.com/api/hello'],
    ['/anthropic', 'https://api.anthropic.com/'],
    ['/openai/v1/responses', 'https://api.openai.com/v1/responses'],
    ['/openai/responses', 'https://api.openai.com/v1/responses'],
    ['/openai/v1/v1/responses', 'https://api.openai.com/v1/responses'],
    ['/gemini/v1beta/models/m:generateContent', GEMINI],
    ['/gemini/models/m:generateContent', GEMINI],
    ['/v1/messages', 'https://api.anthropic.com/v1/messages'],
    ['/v1/chat/completions', 'https://api.openai.com/v1/chat/completions'],
    ['/v1beta/models/m:generateContent', GEMINI],
    ['/v1/models', undefined],
  ])('by default, %s goes to %s', (path, address) => {
    expect(addressFor(path)).toBe(address);
  });

  test("at the bare address, a provider's own header outweighs the path", () => {
    const headers = { 'anthropic-version': '2023-06-01' };
    expect(addressFor('/v1/models', {}, undefined, headers)).toBe('https://api.anthropic.com/v1/models');
  });

  test.each([
    ['ANTHROPIC_BASE_URL', '', '/anthropic/v1/messages', '/v1/messages'],
    ['ANTHROPIC_BASE_URL', '/', '/anthropic/messages', '/v1/messages'],
    ['ANTHROPIC_BASE_URL', '/v1', '/anthropic/messages', '/v1/messages'],
    ['ANTHROPIC_BASE_URL', '/v1/', '/anthropic/v1/messages', '/v1/messages'],
    ['ANTHROPIC_BASE_URL', '/v1/team/anthropic', '/anthropic/v1/messages', '/v1/team/anthropic/v1/messages'],
    ['ANTHROPIC_BASE_URL', '/team', '/anthropic/../../v1/messages', '/team/v1/messages'],
    ['OPENAI_BASE_URL', '', '/openai/v1/chat/completions', '/chat/completions'],
    ['OPENAI_BASE_URL', '', '/openai/v1/v1/chat/completions', '/v1/chat/completions'],
    ['OPENAI_BASE_URL', '/api/paas/v4', '/openai/v1/chat/completions', '/api/paas/v4/chat/completions'],
    ['OPENAI_BASE_URL', '/v1?api-version=2', '/openai/v1/responses?a=1', '/v1/responses?api-version=2&a=1'],
  ])('with %s ending in "%s", %s goes to %s', (variable, suffix, path, expected) => {
    expect(addressFor(path, { [variable]: `https://gateway.test${suffix}` })).toBe(`https://gateway.test${expected}`);
  });

  test.each(['/api', '/api/v1', '/api/v1/'])('--upstream ending in %s wins, and suits every client', (suffix) => {
    const paths = ['/anthropic/messages', '/v1/messages', '/openai/v1/responses', '/v1/models', '/v1beta/models'];
    const environment = { OPENAI_BASE_URL: 'https://other.test' };
    expect(paths.map((path) => addressFor(path, environment, `https://gateway.test${suffix}`))).toEqual(
      ['v1/messages', 'v1/messages', 'v1/responses', 'v1/models', 'v1beta/models'].map(
        (path) => `https://gateway.test/api/${path}`,
      ),
    );
  });

  test.each([
    [{}, undefined],
    [{ HTTP_PROXY: 'http://proxy.test' }, undefined],
    [{ HTTPS_PROXY: 'proxy.test:3128' }, 'http://proxy.test:3128/'],
    [{ https_proxy: 'http://proxy.test', NO_PROXY: 'way.test,api.gateway.test:80,' }, 'http://proxy.test/'],
    ...['*', 'gateway.test', '.gateway.test', '*.gateway.test', 'a.test, API.gateway.test:443'].map((list) => [
      { HTTPS_PROXY: 'http://proxy.test', no_proxy: list },
      undefined,
    ]),
  ])('with %j the proxy is %s', (environment, proxy) => {
    expect(proxyFor(new URL('https://api.gateway.test'), environment)?.href).toBe(proxy);
  });

  test('an address that is only in .env is not taken, and the user is told where requests go', () => {
    const dotenv =
      '\ufeffOPENAI_BASE_URL="https://gateway.test/v1"\r\nANTHROPIC_BASE_URL=https://api.anthropic.com\r\n';
    const folder = dirname(saved(dotenv, '.env'));
    expect(dotenvWarnings({ folder, environment: {} })).toEqual([
      { kind: 'dotenv-ignored', variable: 'OPENAI_BASE_URL', origin: 'https://api.openai.com' },
    ]);
    expect(dotenvWarnings({ folder, environment: { OPENAI_BASE_URL: 'https://gateway.test' } })).toEqual([]);
    expect(dotenvWarnings({ folder, environment: {}, upstream: 'https://gateway.test' })).toEqual([]);
  });

  test('a child with a proxy is told to reach the recorder directly', () => {
    expect(proxyExceptionFor('127.0.0.1', { NO_PROXY: 'a.test' })).toEqual({});
    expect(proxyExceptionFor('127.0.0.1', { HTTPS_PROXY: 'proxy.test', NO_PROXY: 'a.test' })).toEqual({
      NO_PROXY: 'a.test,127.0.0.1',
      no_proxy: 'a.test,127.0.0.1',
    });
  });
});

const allAt = (address) => ({
  ANTHROPIC_BASE_URL: address,
  OPENAI_BASE_URL: `${address}/v1`,
  GOOGLE_GEMINI_BASE_URL: address,
});

test('each provider goes on to where its own variable pointed', async () => {
  const other = await mockProvider();
  const { mock, recorder, messages, warnings } = await recording(({ address }) => ({
    upstream: undefined,
    environment: { ...allAt(address), OPENAI_BASE_URL: `${other.address}/v1` },
  }));
  await send(messages);
  await send(`${recorder.environment.OPENAI_BASE_URL}/chat/completions`);
  expect((await send(`${recorder.address}/v1/models`)).status).toBe(404);
  expect([mock, other].map(({ calls }) => calls.map(({ url }) => url))).toEqual([
    ['/v1/messages'],
    ['/v1/chat/completions'],
  ]);
  expect(warnings).toEqual([{ kind: 'unknown-provider' }]);
});

test("neither a request's address nor its Host header chooses where it goes", async () => {
  const other = await mockProvider();
  const { mock, recorder } = await recording();
  const { host } = new URL(other.address);
  for (const path of ['/v1/messages', `${other.address}/v1/messages`, `//${host}/v1/messages`, `/anthropic/@${host}`]) {
    await send(recorder.address, { path, headers: { host } });
  }
  await expect(send(recorder.address, { method: 'CONNECT', path: host, body: null })).rejects.toThrow('hang up');
  expect(mock.calls.map(({ headers }) => `http://${headers.host}`)).toEqual(Array(4).fill(mock.address));
  expect(other.calls).toEqual([]);
});

/** A proxy that tunnels to one server only, whatever it is asked for. */
async function proxyTo({ server }) {
  const [proxy, asked] = [await serverWith(() => {}), []];
  proxy.server.on('connect', (request, client) => {
    asked.push(request.url);
    const tunnel = connect(server.address().port, '127.0.0.1');
    onTestFinished(() => [client, tunnel].forEach((socket) => socket.destroy()));
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client
      .on('error', () => {})
      .pipe(tunnel.on('error', () => {}))
      .pipe(client);
  });
  return { ...proxy, asked };
}

test.each([
  ['', 1],
  ['127.0.0.1', 0],
])('with NO_PROXY="%s", a call makes %i tunnels through HTTP_PROXY', async (NO_PROXY, tunnels) => {
  const upstream = await mockProvider();
  const proxy = await proxyTo(upstream);
  const environment = { HTTP_PROXY: proxy.address, NO_PROXY };
  const { messages } = await recording({ upstream: upstream.address, environment });
  expect((await send(messages)).status).toBe(200);
  expect(proxy.asked).toEqual(Array(tunnels).fill(new URL(upstream.address).host));
});

test('an https upstream is asked of HTTPS_PROXY, whose refusal is a 502 with the reason', async () => {
  const [proxy, upstream] = [await serverWith(() => {}), await mockProvider()];
  const { host } = new URL(upstream.address);
  const { messages } = await recording({ upstream: `https://${host}`, environment: { HTTPS_PROXY: proxy.address } });
  const reply = send(messages);
  const [request, socket] = await once(proxy.server, 'connect');
  socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
  expect(request.url).toBe(host);
  expect([(await reply).status, String((await reply).bytes)]).toEqual([502, expect.stringContaining('407')]);
});
