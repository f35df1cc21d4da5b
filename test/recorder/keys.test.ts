import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import OpenAI, { AzureOpenAI, toFile } from 'openai';
import { describe, expect, test } from 'vitest';
import { recorderWarningText } from '../../src/present/words/recording';
import { reportAt, temporaryFolder } from '../support/logs';
import { MOCK_TEXT } from '../support/mock-provider';
import { KEY, mockProvider, PROMPT, recording, send, setVariables } from '../support/recorder';

const OPENAI_KEY = `sk-proj-${KEY}`;
const tokenFrom = (iss) =>
  ['{"alg":"RS256"}', JSON.stringify({ iss }), KEY].map((part) => Buffer.from(part).toString('base64url')).join('.');
const urlsAt = (...mocks) => mocks.map(({ calls }) => calls.map(({ url }) => url));

/** No upstream is named unless the options do. Clients get the variables that a recorded command would. */
async function recordingFor(optionsWith = () => ({})) {
  let options;
  const started = await recording((mock) => (options = { upstream: undefined, ...optionsWith(mock) }));
  const unset = { OPENAI_BASE_URL: undefined, OPENAI_API_BASE: undefined, AZURE_OPENAI_ENDPOINT: undefined };
  setVariables({ ...unset, ...options.environment, ...started.recorder.environment });
  return started;
}

async function chat(client, model = 'gpt-5.4') {
  // A client that found no variable would call the real provider.
  expect(client.baseURL).toMatch(/^http:\/\/127\.0\.0\.1:/);
  return (await client.chat.completions.create({ model, messages: PROMPT.messages })).choices[0].message.content;
}
const openai = (apiKey, options = {}) => new OpenAI({ apiKey, ...options });
const azure = (options = {}) => new AzureOpenAI({ apiKey: KEY, apiVersion: '2025-04-01', ...options });
const AZURE_CALL = '/openai/deployments/gpt-5.4/chat/completions?api-version=2025-04-01';
const refusal = (provider) => ({ status: 400, message: expect.stringContaining(`--upstream ${provider}=URL`) });

describe('an upstream that nobody named', () => {
  test.each([OPENAI_KEY, `sk-svcacct-${KEY}`, `sk-madeUpT3BlbkFJ${KEY}`])("takes OpenAI's key %s", async (key) => {
    const { provider, warnings } = await recordingFor();
    expect(await chat(openai(key))).toBe(MOCK_TEXT);
    expect([urlsAt(provider), warnings]).toEqual([[['/v1/chat/completions']], []]);
  });

  test("takes Anthropic's and Google's keys, each for its own", async () => {
    const { provider } = await recordingFor();
    const gemini = (apiKey) =>
      new GoogleGenAI({ apiKey, vertexai: false }).models.generateContent({
        model: 'gemini-2.5-pro',
        contents: 'When?',
      });
    await new Anthropic({ apiKey: `sk-ant-api03-${KEY}` }).messages.create(PROMPT);
    await new Anthropic({ apiKey: null, authToken: `sk-ant-oat01-${KEY}` }).messages.create(PROMPT);
    await gemini(`AIza${KEY}`);
    await gemini(`AQ.${KEY}`);
    await expect(new Anthropic({ apiKey: OPENAI_KEY }).messages.create(PROMPT)).rejects.toMatchObject(
      refusal('anthropic'),
    );
    await expect(gemini(`sk-${KEY}`)).rejects.toMatchObject(refusal('gemini'));
    expect(provider.calls).toHaveLength(4);
  });

  test.each([
    ["DeepSeek's key", `sk-${'0123456789abcdef'.repeat(2)}`, {}],
    ["OpenRouter's key", `sk-or-v1-${KEY}`, {}],
    ["a key of the length of OpenAI's old ones", `sk-${'Ab3'.repeat(16)}`, {}],
    ["Anthropic's key", `sk-ant-api03-${KEY}`, {}],
    ["a local server's stand-in", 'ollama', {}],
    ["another company's sign-in", tokenFrom('https://login.test'), { defaultHeaders: { 'chatgpt-account-id': 'a' } }],
    ['a call with no key', OPENAI_KEY, { defaultHeaders: { authorization: null } }],
    ["a gateway's key beside OpenAI's", OPENAI_KEY, { defaultHeaders: { 'Helicone-Auth': `Bearer ${KEY}` } }],
    ["a key in the query beside OpenAI's", OPENAI_KEY, { defaultQuery: { key: KEY } }],
  ])('is not even connected to for %s', async (_, key, options) => {
    const { provider, recorder, warnings, text } = await recordingFor();
    let connections = 0;
    provider.server.on('connection', () => connections++);
    await expect(chat(openai(key, options))).rejects.toMatchObject(refusal('openai'));
    expect([connections, text(), warnings]).toMatchObject([0, '', [{ kind: 'withheld', provider: 'openai' }]]);
    expect(await recorder.stop()).toEqual({ received: 1, recorded: 0, missed: 1 });
  });

  test("does not get a second Authorization header that hides behind OpenAI's", async () => {
    const { provider, recorder } = await recordingFor();
    const headers = ['Host', 'localhost', 'Authorization', OPENAI_KEY, 'Authorization', KEY];
    expect((await send(`${recorder.address}/v1/responses`, { headers })).status).toBe(400);
    expect(provider.calls).toEqual([]);
  });

  test('does not get a check of the connection, which is no cause for a warning', async () => {
    const { provider, recorder, warnings } = await recordingFor();
    await send(`${recorder.address}/anthropic/api/hello`, { method: 'HEAD', body: null });
    expect([provider.calls, warnings, await recorder.stop()]).toEqual([
      [],
      [],
      { received: 1, recorded: 0, missed: 0 },
    ]);
  });
});

test.each([
  ['--upstream openai', (address) => ({ upstreamOf: { openai: address } })],
  ['OPENAI_BASE_URL', (address) => ({ environment: { OPENAI_BASE_URL: address } })],
  [
    'OPENAI_API_BASE, with the same in OPENAI_BASE_URL,',
    (address) => ({ environment: { OPENAI_API_BASE: address, OPENAI_BASE_URL: address } }),
  ],
])('the host in %s takes any key', async (_, naming) => {
  const { mock, provider, lines } = await recordingFor(({ address }) => naming(`${address}/team/v1`));
  await chat(openai('ollama'));
  // The order in which LangChain reads them.
  await chat(openai('ollama', { baseURL: process.env.OPENAI_API_BASE ?? process.env.OPENAI_BASE_URL }));
  expect(urlsAt(mock, provider)).toEqual([Array(2).fill('/team/v1/chat/completions'), []]);
  expect(await lines(2)).toHaveLength(2);
});

describe('the model of a call to an upstream that nobody named', () => {
  const authorization = `Bearer ${OPENAI_KEY}`;

  test.each(['gpt-4o-mini', 'gpt-5.3-codex', 'o3', 'chatgpt-4o-latest', 'ft:gpt-4.1-2025-04-14:team::a1'])(
    'may be %s',
    async (model) => {
      const { provider, lines } = await recordingFor();
      expect(await chat(openai(OPENAI_KEY), model)).toBe(MOCK_TEXT);
      expect(await lines()).toMatchObject([{ request: provider.calls[0].body }]);
    },
  );

  test.each([
    'llama3.1:8b',
    'local-model',
    'gpt-oss-20b',
    'gpt-4o:latest',
    'gpt-5-distill.Q4_K_M.gguf',
    'openai/gpt-5.4',
    'claude-sonnet-4-6',
    'text-embedding-nomic-embed-text-v1.5',
    '',
    null,
  ])("may not be %j, although the key is OpenAI's", async (model) => {
    const { provider, recorder, warnings } = await recordingFor();
    let connections = 0;
    provider.server.on('connection', () => connections++);
    await expect(chat(openai(OPENAI_KEY), model)).rejects.toMatchObject(refusal('openai'));
    expect([connections, warnings]).toMatchObject([0, [{ kind: 'withheld', why: 'model' }]]);
    expect(await recorder.stop()).toEqual({ received: 1, recorded: 0, missed: 1 });
  });

  test('counts for every provider, and in calls that are not logged', async () => {
    const { provider } = await recordingFor();
    const [client, file] = [openai(OPENAI_KEY), await toFile(Buffer.from([0xff, 0xfe]), 'talk.wav')];
    const { models } = new GoogleGenAI({ apiKey: `AIza${KEY}`, vertexai: false });
    for (const [name, call] of [
      ['anthropic', () => new Anthropic({ apiKey: `sk-ant-${KEY}` }).messages.create({ ...PROMPT, model: 'glm-5' })],
      ['gemini', () => models.generateContent({ model: 'qwen3', contents: 'When?' })],
      ['openai', () => client.embeddings.create({ model: 'bge-m3', input: 'When?' })],
      ['openai', () => client.audio.transcriptions.create({ model: 'Systran/faster-whisper-small', file })],
    ])
      await expect(call()).rejects.toMatchObject(refusal(name));
    expect(provider.calls).toEqual([]);
  });

  test('may be in a form or a stored prompt, and some calls need none', async () => {
    const { provider } = await recordingFor();
    const [client, sound] = [openai(OPENAI_KEY), Buffer.from([0xff, 0xfe, 0x00])];
    const file = await toFile(sound, 'talk.wav');
    const calls = [
      () => client.audio.transcriptions.create({ file, model: 'whisper-1' }),
      () => client.responses.create({ prompt: { id: 'pmpt_1' } }),
      () => client.files.create({ file, purpose: 'user_data' }),
      () => client.responses.cancel('resp_1'),
      () => client.models.list(),
    ];
    for (const call of calls) {
      provider.next((response) => response.writeHead(200, { 'content-type': 'application/json' }).end('{}'));
      await call();
    }
    expect(provider.calls).toHaveLength(calls.length);
    expect(provider.calls[0].bytes.includes(sound)).toBe(true);
  });

  test('is found at the end of a compressed body, which goes on as it was sent', async () => {
    const { provider, recorder } = await recordingFor();
    const bodyFor = (model) => gzipSync(JSON.stringify({ input: '"model":"gpt-5.4" '.repeat(1e5), model }));
    const headers = { authorization, 'content-encoding': 'gzip' };
    provider.next((response) => response.end('{}'));
    const statuses = [];
    for (const body of [bodyFor('qwen3'), Buffer.from('not gzip'), bodyFor('gpt-5.4')])
      statuses.push((await send(`${recorder.address}/v1/responses`, { headers, body })).status);
    expect(statuses).toEqual([400, 400, 200]);
    expect(provider.calls.map(({ bytes }) => bytes)).toEqual([bodyFor('gpt-5.4')]);
  });

  test('is not waited for once the recorder stops', async () => {
    const { provider, recorder } = await recordingFor();
    const headers = { authorization, expect: '100-continue' };
    const unfinished = request(`${recorder.address}/v1/responses`, { method: 'POST', headers });
    await once(unfinished, 'continue');
    unfinished.on('error', () => {}).write('{"model":"gpt-5.4"');
    expect([await recorder.stop(), provider.calls]).toEqual([{ received: 1, recorded: 0, missed: 0 }, []]);
  });
});

describe('the host in a variable gets only the calls of clients that read it', () => {
  test('OPENAI_API_BASE alone leaves OPENAI_BASE_URL unset, and has an address of its own', async () => {
    const { mock, provider, recorder, warnings } = await recordingFor(({ address }) => ({
      environment: { OPENAI_API_BASE: `${address}/team/v1` },
    }));
    expect(process.env.OPENAI_BASE_URL).toBeUndefined();
    expect(warnings).toMatchObject([{ variable: 'OPENAI_BASE_URL', obstacle: { kind: 'alias' } }]);
    await chat(openai('ollama', { baseURL: process.env.OPENAI_API_BASE }));
    await chat(openai(OPENAI_KEY, { baseURL: recorder.routes.openai.address }));
    expect(urlsAt(mock, provider)).toEqual([['/team/v1/chat/completions'], ['/v1/chat/completions']]);
    expect(await recorder.stop()).toMatchObject({ recorded: 2 });
  });

  test('OPENAI_API_BASE and OPENAI_BASE_URL each keep their host, and both are recorded', async () => {
    const other = await mockProvider();
    const { mock, recorder } = await recordingFor(({ address }) => ({
      environment: { OPENAI_API_BASE: `${address}/v1`, OPENAI_BASE_URL: `${other.address}/v1` },
    }));
    await chat(openai('first', { baseURL: process.env.OPENAI_API_BASE }));
    await chat(openai('second'));
    const keysAt = ({ calls }) => calls.map(({ headers }) => headers.authorization);
    expect([mock, other].map(keysAt)).toEqual([['Bearer first'], ['Bearer second']]);
    expect(await recorder.stop()).toMatchObject({ recorded: 2 });
  });

  test("Codex's key goes to OpenAI, and another company's nowhere", async () => {
    const { mock, provider, warnings } = await recordingFor(({ address }) => ({
      environment: { OPENAI_BASE_URL: `${address}/v1` },
    }));
    const codex = (key) => openai(key, { defaultHeaders: { originator: 'codex_exec' } });
    await chat(codex(OPENAI_KEY));
    await expect(chat(codex(KEY))).rejects.toMatchObject(refusal('openai'));
    expect(urlsAt(mock, provider)).toEqual([[], ['/v1/chat/completions']]);
    expect(warnings.map(recorderWarningText)).toEqual([expect.not.stringContaining('OPENAI_BASE_URL')]);
  });

  test.each([
    ['the provider', (address) => ({ environment: { ANTHROPIC_BASE_URL: address } }), [[], ['/v1/messages']]],
    ['--upstream', (address) => ({ upstreamOf: { anthropic: address } }), [['/v1/messages'], []]],
  ])('the direct address leads to %s', async (_, naming, urls) => {
    const { mock, provider, recorder } = await recordingFor(({ address }) => naming(address));
    const baseURL = `${recorder.address}/direct/anthropic`;
    await new Anthropic({ apiKey: `sk-ant-${KEY}`, baseURL }).messages.create(PROMPT);
    expect(urlsAt(mock, provider)).toEqual(urls);
  });
});

describe('Azure', () => {
  test.each([
    ['the environment', ({ address }) => ({ environment: { AZURE_OPENAI_ENDPOINT: `${address}/` } })],
    ['--upstream azure', ({ address }) => ({ upstreamOf: { azure: address } })],
  ])('is recorded with its endpoint in %s, whether or not the code passes it on', async (_, options) => {
    const { mock, provider, recorder, text, warnings } = await recordingFor(options);
    expect(await chat(azure())).toBe(MOCK_TEXT);
    expect(await chat(azure({ endpoint: process.env.AZURE_OPENAI_ENDPOINT }))).toBe(MOCK_TEXT);
    expect(urlsAt(mock, provider)).toEqual([[AZURE_CALL, AZURE_CALL], []]);
    expect(mock.calls[0].headers['api-key']).toBe(KEY);
    expect(text()).not.toContain(KEY);
    expect(reportAt(recorder.logPath).requests).toHaveLength(2);
    expect(warnings).toMatchObject([{ variable: 'OPENAI_BASE_URL', obstacle: { kind: 'azure' } }]);
  });

  test.each([
    ['--upstream openai', ({ address }) => ({ upstreamOf: { openai: `${address}/openai` } })],
    ['--upstream', ({ address }) => ({ upstream: `${address}/openai` })],
  ])('is recorded with its address in %s', async (_, options) => {
    const { mock } = await recordingFor(options);
    await chat(azure());
    expect(urlsAt(mock)).toEqual([[AZURE_CALL]]);
  });

  test('and OpenAI in one program each get their own key', async () => {
    const other = await mockProvider();
    const { mock } = await recordingFor(({ address }) => ({
      environment: { AZURE_OPENAI_ENDPOINT: address },
      upstreamOf: { openai: `${other.address}/v1` },
    }));
    await chat(azure());
    await chat(openai(OPENAI_KEY));
    expect(urlsAt(mock, other)).toEqual([[AZURE_CALL], ['/v1/chat/completions']]);
  });

  test.each([
    ['OpenAI', () => ({})],
    ['the host in OPENAI_API_BASE', ({ address }) => ({ environment: { OPENAI_API_BASE: address } })],
  ])('with an endpoint that the recorder cannot see sends nothing to %s', async (_, options) => {
    const { mock, provider, recorder } = await recordingFor(options);
    setVariables({ OPENAI_BASE_URL: recorder.routes.openai.address });
    await expect(chat(azure())).rejects.toMatchObject(refusal('azure'));
    const signedIn = azure({ apiKey: null, azureADTokenProvider: async () => tokenFrom('https://login.test') });
    await expect(chat(signedIn)).rejects.toMatchObject(refusal('azure'));
    expect(urlsAt(mock, provider)).toEqual([[], []]);
  });
});

test.each([
  ['no upstream', () => ({})],
  ['OPENAI_API_BASE, which Codex does not read', ({ address }) => ({ environment: { OPENAI_API_BASE: address } })],
  ['OPENAI_BASE_URL, which Codex does not read', ({ address }) => ({ environment: { OPENAI_BASE_URL: address } })],
])("a sign-in with ChatGPT goes to ChatGPT's host, with %s", async (_, options) => {
  const { mock, provider, recorder, text } = await recordingFor(options);
  const token = tokenFrom('https://auth.openai.com');
  const client = openai(token, {
    baseURL: recorder.routes.openai.address,
    defaultHeaders: { 'ChatGPT-Account-ID': 'a' },
  });
  await client.responses.create({ model: 'gpt-5.4', input: 'When?' });
  expect(urlsAt(mock, provider)).toEqual([[], ['/backend-api/codex/responses']]);
  expect(reportAt(recorder.logPath).requests).toHaveLength(1);
  expect(text()).not.toContain(token);
});

describe('an address in a file', () => {
  /** A project two folders deep and a home folder, with one file among them. */
  function withFile(name, content) {
    const top = temporaryFolder();
    const [path, folder] = [join(top, name), join(top, 'work', 'project')];
    for (const place of [folder, dirname(path)]) mkdirSync(place, { recursive: true });
    writeFileSync(path, content);
    return { folder, environment: { HOME: join(top, 'home') } };
  }
  const ALL = ['ANTHROPIC_BASE_URL', 'OPENAI_BASE_URL', 'GOOGLE_GEMINI_BASE_URL'];

  test.each([
    ['work/project/.env', 'OPENAI_BASE_URL', 'OPENAI_BASE_URL', 'openai'],
    ['work/project/.env.local', 'ANTHROPIC_BASE_URL', 'ANTHROPIC_BASE_URL', 'anthropic'],
    ['.env', 'OPENAI_API_BASE', 'OPENAI_BASE_URL', 'openai'],
    ['work/.env', 'AZURE_OPENAI_ENDPOINT', 'OPENAI_BASE_URL', 'azure'],
    ['home/.gemini/.env', 'GOOGLE_GEMINI_BASE_URL', 'GOOGLE_GEMINI_BASE_URL', 'gemini'],
  ])('in %s, %s keeps %s from being set, and the flag is named', async (name, inFile, variable, provider) => {
    const content = `\ufeff# Ours\r\nexport ${inFile}="https://ada:hunter2@gateway.test/v1"\r\n`;
    const { recorder, warnings } = await recordingFor(() => withFile(name, content));
    expect(Object.keys(recorder.environment)).toEqual(ALL.filter((other) => other !== variable));
    expect(warnings.map(recorderWarningText)).toEqual([
      expect.stringContaining(`--upstream ${provider}=https://gateway.test/v1`),
    ]);
  });

  test.each(['A=1\n  # Ours\n', 'A=1\n   \n', 'KEY= \n'])('is found after %j', async (before) => {
    const { recorder } = await recordingFor(() =>
      withFile('.env', `${before}OPENAI_BASE_URL="http://127.0.0.1:1/v1"\n`),
    );
    expect(recorder.environment).not.toHaveProperty('OPENAI_BASE_URL');
  });

  test('is reached by the client itself, or through the recorder once the user names it', async () => {
    const gateway = await mockProvider();
    const baseURL = `${gateway.address}/v1`;
    for (const [upstreamOf, recorded] of [
      [{}, 0],
      [{ openai: baseURL }, 1],
    ]) {
      const { provider, recorder } = await recordingFor(() => ({
        ...withFile('.env', `OPENAI_BASE_URL=${baseURL}`),
        upstreamOf,
      }));
      // As dotenv does, which leaves a set variable alone.
      process.env.OPENAI_BASE_URL ??= baseURL;
      await chat(openai(OPENAI_KEY));
      expect([provider.calls, await recorder.stop()]).toMatchObject([[], { recorded }]);
    }
    expect(gateway.calls).toHaveLength(2);
  });

  test.each([
    ['https://api.openai.com/v1', true],
    ['', true],
    ['https://api.openai.com.gateway.test/v1', false],
    ['${GATEWAY}/v1', false],
  ])('that is "%s" lets the variable be set: %s', async (address, isSet) => {
    const { recorder } = await recordingFor(() => withFile('.env', `OPENAI_BASE_URL=${address}`));
    expect('OPENAI_BASE_URL' in recorder.environment).toBe(isSet);
  });

  test('is not suggested if a shell would act on it', async () => {
    const { warnings } = await recordingFor(() => withFile('.env', 'OPENAI_BASE_URL=https://gateway.test/$(id)'));
    expect(warnings).toMatchObject([{ obstacle: { address: 'URL' } }]);
  });

  test("of a workspace's settings is left to the terminal, even over the user's own", async () => {
    const terminalSettings = { path: 'settings', variables: { OPENAI_BASE_URL: 'https://gateway.test' } };
    const { recorder } = await recordingFor(({ address }) => ({
      terminalSettings,
      environment: { OPENAI_BASE_URL: address },
    }));
    expect(Object.keys(recorder.environment)).toEqual(['ANTHROPIC_BASE_URL', 'GOOGLE_GEMINI_BASE_URL']);
  });
});
