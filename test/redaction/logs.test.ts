import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { differenceBetween } from '../../src/redaction/same-analysis';
import { wordLeftIn } from '../../src/redaction/words-left';
import { readLog } from '../../src/reading/log';
import { Agent } from '../support/apis';
import { Chat, linesOf, logWithChange } from '../support/chat';
import { FIXTURES, PLANTED_KEY } from '../support/fixtures';
import { fixture, readingAt, reportAt, saved } from '../support/logs';
import { codex, gemini, pi } from '../support/sessions';
import { copyOf, inVersion1 } from './support';

const copyOfRecords = (records) => copyOf(saved(linesOf(records)));

test.each([
  ...FIXTURES.map(({ name }) => name),
  'recording-format.jsonl',
  'redacted-format.jsonl',
  'redacted-format-2.jsonl',
])('%s gives the same report away from its companions, with no word of its story', async (name) => {
  const { text } = await copyOf(fixture(name));
  expect(text).not.toMatch(/ferry|sailing|harbour|12847|12848/i);
  expect(text).not.toContain(PLANTED_KEY.slice(7));
});

const ASK = 'Reschedule Bartholomew';
test.each([
  [
    'Codex',
    [
      codex.header(),
      ...[...codex.turn(1, 1, ASK), ...codex.reply(2, 9000, 0)],
      ...[...codex.turn(2, 3, ASK, { effort: 'high' }), ...codex.reply(4, 9500, 0)],
    ],
  ],
  [
    'pi',
    [
      pi.header(),
      ...[pi.user('a', null, 1, ASK), pi.reply('b', 'a', 2, 0, 9000)],
      ...[pi.user('c', 'b', 900, ASK), pi.reply('d', 'c', 901, 0, 9500)],
    ],
  ],
  [
    'Gemini CLI',
    [
      gemini.header(),
      ...[gemini.user('a', 1, ASK), gemini.reply('b', 2, 20_000, 10_000)],
      ...[gemini.user('c', 3, ASK), gemini.reply('d', 4, 21_000, 0)],
    ],
  ],
])('a session of %s keeps its break and its producer, and loses its words', async (_, records) => {
  const log = saved(linesOf(records));
  const { causes, text, out } = await copyOf(log);
  expect(causes).toHaveLength(1);
  expect(text).not.toMatch(/Reschedule|Bartholomew|ferry/);
  expect(readingAt(out).formats).toEqual(readingAt(log).formats);
});

test('history that the server holds stays linked, with its replies', async () => {
  const call = (id, instructions, more) => ({
    url: 'https://api.openai.com/v1/responses',
    request: { model: 'gpt-5', instructions, input: 'Where to?', ...more },
    response: {
      id,
      output: [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'To Kirkwall.' }] }],
      usage: { input_tokens: 9000, input_tokens_details: { cached_tokens: 0 } },
    },
  });
  const { causes, text, analysis } = await copyOfRecords([
    call('resp_first', 'It is 09:14.'),
    call('resp_second', 'It is 09:15.', { previous_response_id: 'resp_first' }),
  ]);
  expect(causes).toEqual(['volatile-value']);
  expect(analysis.notices.join()).not.toContain('holds the start');
  expect(text).not.toMatch(/Kirkwall|resp_first/);
});

test('a cache that was made ahead of time is found by its scrambled name', async () => {
  const host = 'https://generativelanguage.googleapis.com/v1beta';
  const contents = [{ role: 'user', parts: [{ text: 'Timetable of Stromness' }] }];
  const { out, text } = await copyOfRecords([
    {
      url: `${host}/cachedContents`,
      request: { contents },
      response: { name: 'cachedContents/tides', usageMetadata: {} },
    },
    {
      url: `${host}/models/gemini-2.5-pro:generateContent`,
      request: { contents, cachedContent: 'projects/orkney/cachedContents/tides' },
    },
  ]);
  expect(readingAt(out).requests.map(({ outline }) => outline.held.startsOutside)).toEqual([false]);
  expect(text).not.toMatch(/Stromness|orkney|tides/);
});

test('a request that is linked only by the first words of a reply stays linked', async () => {
  const reply = { role: 'assistant', content: [{ type: 'text', text: 'The boat leaves at noon. '.repeat(5) }] };
  const request = (...messages) => ({ model: 'claude-sonnet-4-6', messages });
  const { analysis } = await copyOfRecords([
    { request: request({ role: 'user', content: 'When?' }), response: reply },
    { request: request({ role: 'user', content: 'Summary' }, reply, { role: 'user', content: 'Thanks' }) },
  ]);
  expect(analysis.requests[1].previousLine).toBe(1);
});

test.each([
  '<system-reminder>Mind the gap</system-reminder>',
  '<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nMind the gap',
  'Sender (untrusted metadata):\n```json\n{}\n```',
])('a note that an agent adds starts no turn: %s', async (note) => {
  const { analysis } = await copyOf(saved(Chat.warm().ask(note).send().ask().send().log));
  expect(new Set(analysis.requests.map(({ turn }) => turn)).size).toBe(2);
});

test('a clock in two conversations is still one finding', async () => {
  const conversation = (name, hour) =>
    [1, 3].map((count) => ({
      usage: { input_tokens: 3, cache_creation_input_tokens: 9000, cache_read_input_tokens: 0 },
      request: {
        model: 'claude-sonnet-4-6',
        cache_control: { type: 'ephemeral' },
        system: `Time now: ${hour}:1${count}`,
        messages: ['user', 'assistant', 'user'].slice(0, count).map((role) => ({ role, content: `${role} ${name}` })),
      },
    }));
  const { analysis, causes } = await copyOfRecords([...conversation('Ann', 9), ...conversation('Bartholomew', 10)]);
  expect([causes.length, analysis.findings]).toEqual([2, ['volatile-value']]);
});

test('the billing header is still no part of the prompt', async () => {
  const header = (nonce) => ({
    edit: ({ request }) => request.system.unshift({ type: 'text', text: `x-anthropic-billing-header: cch=${nonce};` }),
  });
  const chat = new Chat().ask().send('miss', header('1a2b3')).ask().send('miss', header('4c5d6'));
  expect(reportAt((await copyOf(saved(chat.log))).out).findings[0].summary).toContain('x-anthropic-billing-header');
});

test.each([
  [
    'acmecorp.openai.azure.com',
    'ft:gpt-4o-2024-08-06:acmecorp::abc',
    /^\w{8}\.openai\.azure\.com ft:gpt-4o-2024-08-06:/,
  ],
  [
    'llm.acmecorp.example:8443',
    'arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/acmecorp',
    / arn:aws/,
  ],
  ['acmecorp:11434', '/home/acmecorp/qwen3-8b.gguf', /:11434 .*\/qwen3-8b\.gguf$/],
  ['api.anthropic.com', 'projects/acmecorp/models/claude-sonnet-4-6', /^api\.anthropic\.com .*\/claude-sonnet-4-6$/],
])('of %s and %s, only what gives rules and prices stays', async (host, model, kept) => {
  const { records } = new Chat()
    .change((chat) => (chat.model = model))
    .ask()
    .send('miss');
  const { text, outcome } = await copyOfRecords([{ ...records[0], url: `https://${host}/v1/messages` }]);
  expect(text).not.toMatch(/acmecorp|123456789012|example/);
  expect(`${outcome.hosts} ${outcome.models}`).toMatch(kept);
});

test('bad lines stay bad, on their lines and in their number, without their text', async () => {
  const { analysis, text } = await copyOf(
    saved(`{"cut": "Stromness\n\n${Chat.warm().log}${'Stromness\n'.repeat(120)}`),
  );
  expect(analysis.totals.problems).toBe(121);
  expect(text).not.toContain('Stromness');
});

test('the words that tell a cause are kept only where the log needs them', async () => {
  const clock = await copyOf(saved(logWithChange(' Tuesday 09:14', ' Tuesday 09:15')));
  const day = await copyOf(saved(logWithChange(' Tuesday', ' Thursday')));
  expect([clock, day].map(({ text }) => text.includes('Tuesday'))).toEqual([false, true]);
  expect([clock, day].map(({ outcome }) => outcome.keepsCauseWords)).toEqual([false, true]);
});

test('the check finds a copy that differs, or that holds a word', async () => {
  const log = saved(logWithChange(' Be brief, Bartholomew.', ' Be briefer, Bartholomew.'));
  const { out } = await copyOf(log);
  const faultAfter = (damage) => {
    const records = inVersion1(out);
    damage(records[1], records[0]);
    const copy = saved(linesOf(records));
    return differenceBetween(readingAt(log), readingAt(copy)) ?? wordLeftIn(readLog(copy), readLog(log));
  };
  const rewrite = (change) => (record) => (record.request.system[1].text = change(record.request.system[1].text));
  expect(faultAfter(() => undefined)).toBeUndefined();
  expect(
    [
      (record) => (record.exchange.failed = true),
      (record) => (record.exchange.model = 'claude-opus-4-6'),
      rewrite((text) => `!${text.slice(1)}`),
      (record) => record.exchange.usage.output++,
      rewrite((text) => `${text.slice(0, -12)}Bartholomew.`),
    ].map((damage) => faultAfter(damage)),
  ).toEqual(['verdict', 'cause', 'offset', 'dollars', 'words'].map((aspect) => ({ aspect, line: 2 })));
});

// Users keep redacted logs. These were written by the first release of each version, and must never be edited.
test.each(['redacted-format.jsonl', 'redacted-format-2.jsonl'])('the stored %s opens whole', (name) => {
  const path = fixture(name);
  const { requests, problems } = reportAt(path);
  expect(problems.map(({ line }) => line)).toEqual([2]);
  expect(
    requests.map(({ line, previousLine, verdict, break: broke }) =>
      [line, previousLine, verdict, broke?.cause, broke?.divergences[0]?.offset].filter(Boolean).join(' '),
    ),
  ).toEqual([
    '1 first',
    '3 1 break volatile-value 36',
    '4 uncached',
    '5 4 break volatile-value 36',
    '6 uncached',
    '7 6 break volatile-value 36',
    '8 uncached',
    '9 8 break volatile-value 36',
    '10 first',
    '11 10 break volatile-value 36',
    '12 uncached',
    '13 12 break volatile-value 10',
    '14 first',
    '15 uncached',
    '17 first',
    '19 17 break expired',
  ]);

  // No stored field is passed over.
  const stored = readFileSync(path, 'utf8')
    .split('\n')
    .filter(Boolean)
    .flatMap((line) => JSON.parse(line).exchange ?? []);
  expect(Array.from(readLog(path).calls(), ({ exchange }) => exchange)).toMatchObject(stored);
});

test('a line of a later version, or a damaged one, is a problem and no request', () => {
  const [first] = readFileSync(fixture('redacted-format.jsonl'), 'utf8').split('\n');
  const record = JSON.parse(first);
  const odd = [{ prefixbreakRedacted: 3 }, { api: 'telegraph' }, { exchange: { usage: { input: 'many' } } }];
  const { totals } = reportAt(saved(linesOf([record, ...odd.map((fields) => ({ ...record, ...fields }))])));
  expect(totals).toMatchObject({ requests: 1, problems: 3 });
});

test('a copy keeps which requests had the same `user`, by which a host may pick its server', async () => {
  const url = 'https://ferry.openai.azure.com/openai/v1/chat/completions';
  const records = ['Ingrid', 'Torvald', 'Solveig', 'Magnus'].flatMap(
    (user, pier) => new Agent('Chat', { url, user }).ask(`Pier ${pier}?`).send(0, { after: 60 * pier }).records,
  );
  const { text } = await copyOfRecords(records);
  expect(text).not.toMatch(/Ingrid|Torvald/);
  expect(readingAt(saved(text)).items).toMatchObject([{ story: { pattern: { kind: 'one-cache-key' } } }]);
});

test.each([
  ['127.0.0.1:45911', /^127\./],
  ['localhost:45911', /^localhost:/],
])('a copy keeps that %s may be a mock, whose calls come faster than real ones', async (host, kept) => {
  const { outcome } = await copyOfRecords(
    Chat.warm().records.map((one) => ({ ...one, url: `http://${host}/v1/messages` })),
  );
  expect(outcome.hosts).toEqual([expect.stringMatching(kept)]);
});
