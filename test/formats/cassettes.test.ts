import { readFileSync } from 'node:fs';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { run } from '../../src/cli/run';
import { logsAt } from '../../src/formats/find-logs';
import { sortedJson } from '../../src/util/json';
import { FERRY_CALLS } from '../support/ferry-calls';
import { PLANTED_KEY } from '../support/fixtures';
import { fixture, saved, temporaryFolder, verdictsOf } from '../support/logs';
import { writeFiles } from '../support/overview';
import { expectTheStory, failureAt, overviewOf, reportOf } from '../support/sources';

const uri = 'https://api.anthropic.com/v1/messages';
const headers = { 'x-api-key': [PLANTED_KEY] };
const json = JSON.stringify;
const dated = (time) => ({ Date: [new Date(time).toUTCString()] });

const python = ({ body, response, time }) => ({
  request: { body: json(body), headers, method: 'POST', uri },
  response: { body: { string: gzipSync(json(response)) }, headers: dated(time), status: { code: 200 } },
});
const withParsedBodies = ({ body, response, time }) => ({
  request: { parsed_body: JSON.parse(sortedJson(body)), headers, method: 'POST', uri },
  response: { parsed_body: response, headers: dated(time), status: { code: 200 } },
});
const go = ({ body, response, time }, id) => ({
  id,
  request: { body: json(body), headers, url: uri, method: 'POST' },
  response: { body: json(response), headers: dated(time), code: 200 },
});
const ruby = ({ body, response, time }) => ({
  request: { method: 'post', uri, body: { encoding: 'UTF-8', string: json(body) }, headers },
  response: { status: { code: 200 }, body: { base64_string: btoa(json(response)) } },
  recorded_at: new Date(time).toUTCString(),
});
const yaml = (interactions) => stringify({ interactions, version: 1 }, { customTags: ['binary'] });
const WEB_PAGE = { request: { method: 'GET', uri: 'https://example.com/' }, response: { status: { code: 200 } } };

test.each([
  ['Python’s', yaml([WEB_PAGE, ...FERRY_CALLS.map(python)])],
  ['with parsed bodies', yaml(FERRY_CALLS.map(withParsedBodies))],
  ['Go’s', `---\n${stringify({ version: 2, interactions: FERRY_CALLS.map(go) })}`],
  ['Ruby’s', `---\n${stringify({ http_interactions: FERRY_CALLS.map(ruby) })}`],
  ['in JSON', json({ http_interactions: FERRY_CALLS.map(ruby) })],
])('a cassette, %s, tells the story and shows no key', async (_, content) => {
  const path = saved(content, 'test.yaml');
  await expectTheStory(path, 'volatile-value');
  expect(json(await reportOf(path))).not.toContain(PLANTED_KEY.slice(-12));
});

test.each([
  ['gzip', gzipSync],
  ['br', brotliCompressSync],
])('Polly’s chunks in %s are one body', (value, pack) => {
  const { log } = JSON.parse(readFileSync(fixture('ferry.har'), 'utf8'));
  for (const { response } of log.entries) {
    const packed = pack(Buffer.from(response.content.text ?? '', response.content.encoding));
    const chunks = [packed.subarray(0, 10), packed.subarray(10)].map((chunk) => chunk.toString('base64'));
    response.content = { encoding: 'base64', text: json(chunks) };
    response.headers = [{ name: 'content-encoding', value }];
  }
  return expectTheStory(saved(json({ log: { _recordingName: 'a', ...log } }, null, 2)), 'volatile-value');
});

test('a cassette without model calls is named', async () => {
  expect(await failureAt(saved(yaml([WEB_PAGE])))).toContain('This is a cassette');
});

describe('a folder of cassettes', () => {
  const folderWith = (first, second) =>
    writeFiles(temporaryFolder(), {
      'a.yaml': first,
      'deeper/b.yml': second,
      'settings.yaml': 'entries: []\n',
      'web.yaml': yaml([WEB_PAGE]),
    });
  const half = (spell, from) => yaml(FERRY_CALLS.slice(from, from + 2).map(spell));

  test('is one log, and each is one in the overview', async () => {
    const folder = folderWith(half(python, 0), half(go, 2));
    await expectTheStory(folder, 'volatile-value');
    expect(await overviewOf(logsAt([folder]))).toMatchObject({ totals: { requests: 4 }, skipped: [] });
  });

  test('is no log if it also holds one in JSON Lines, which would be passed over', async () => {
    const folder = writeFiles(folderWith(half(python, 0), half(go, 2)), { 'deeper/agent.jsonl': '{}\n' });
    expect(await run(['check', folder])).toMatchObject({ status: 2, output: expect.stringContaining('folder') });
  });

  test.each([
    ['cut off', (text) => text.slice(0, text.lastIndexOf('response:'))],
    ['left with a merge conflict', (text) => text.replace('    response:', '<<<<<<< HEAD\n$&')],
    ['damaged in a body', (text) => text.replace(/(H4sI.{20}).{8}/, '$1AAAAAAAA')],
  ])('names one that is %s', async (_, damage) => {
    const { problems } = await reportOf(folderWith(half(python, 0), damage(half(python, 2))));
    expect(problems).toMatchObject([{ message: expect.stringContaining('b.yml') }]);
  });

  const tools = [{ name: 'tides', input_schema: { type: 'object', properties: { port: {}, day: {} } } }];
  const unsorted = FERRY_CALLS.map((call) => ({ ...call, body: { ...call.body, tools } }));

  test.each([
    [python, withParsedBodies],
    [withParsedBodies, python],
  ])('has no finding in keys that only some have sorted', async (...spellings) => {
    const report = await reportOf(folderWith(...spellings.map((spell, index) => yaml([spell(unsorted[index])]))));
    expect([verdictsOf(report)[1], report.findings]).toEqual(['hit', []]);
    expect(report.requests[1].hashes.tools).toBe(report.requests[0].hashes.tools);
  });

  test('still shows keys that were sent in another order', async () => {
    const [first, second] = unsorted;
    const missed = { ...second, body: JSON.parse(sortedJson(second.body)), response: { ...first.response, id: 'b' } };
    const report = await reportOf(folderWith(yaml([python(first)]), yaml([python(missed)])));
    expect(report.requests[1].break.cause).toBe('key-order');
  });
});
