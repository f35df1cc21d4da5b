import { appendFileSync, cpSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { decompress } from 'fzstd';
import { describe, expect, test } from 'vitest';
import { describeLog } from '../../src/formats/describe-log';
import { findLogs, logsAt } from '../../src/formats/find-logs';
import { whereItLooked } from '../../src/present/overview/where-it-looked';
import { Log } from '../../src/reading/log';
import { withLog } from '../../src/reading/with-log';
import { linesOf } from '../support/chat';
import { PLANTED_KEY } from '../support/fixtures';
import {
  copyOfFixture,
  diffOf,
  fixture,
  PRICES,
  recordsIn,
  reportAt,
  saved,
  sessionAt,
  temporaryFolder,
  verdictsOf,
} from '../support/logs';
import { writeFiles } from '../support/overview';
import { expectTheStory, failureAt, overviewOf, reportOf } from '../support/sources';

const documentIn = (name) => JSON.parse(readFileSync(fixture(name), 'utf8'));
const SPELLINGS = {
  'as it is': (document) => JSON.stringify(document, null, 2),
  'on one line': (document) => JSON.stringify(document),
  'from Windows': (document) => `\ufeff${JSON.stringify(document, null, '\t').replaceAll('\n', '\r\n')}`,
  'with its first record on the line of the bracket': (document) =>
    JSON.stringify(document, null, 2).replace(/\[\s+\{/g, '[{'),
  compressed: (document) => gzipSync(JSON.stringify(document)),
};
const oneBatch = { resourceSpans: recordsIn(fixture('otlp.jsonl')).flatMap(({ resourceSpans }) => resourceSpans) };

describe.each([
  ['HAR', documentIn('ferry.har'), 'volatile-value'],
  ['OTLP', oneBatch, 'volatile-value'],
  ['opencode’s export', documentIn('opencode-export.json'), 'not-visible'],
])('%s', (_, document, cause) => {
  test.each(Object.entries(SPELLINGS))('tells the story %s', (__, spell) =>
    expectTheStory(saved(spell(document), 'a.json'), cause),
  );
});

test('spans may lack the tools, and count input as Anthropic does', () => {
  const spans = oneBatch.resourceSpans.map(({ scopeSpans }, index) => {
    const [{ startTimeUnixNano, attributes }] = scopeSpans[0].spans;
    const map = Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
    const changed = { 'gen_ai.tool.definitions': undefined, 'gen_ai.usage.input_tokens': index < 3 ? 3 : 5000 };
    return { startTime: [startTimeUnixNano / 1e9, 0], attributes: { ...map, ...changed } };
  });
  const { requests } = reportAt(saved(linesOf(spans)));
  expect(requests.map(({ usage }) => usage.input)).toEqual([3, 3, 3, 5000]);
  expect(requests[2].break.cause).toBe('volatile-value');
});

test('a call that a framework and its SDK both record counts once', () => {
  const twice = structuredClone(oneBatch);
  for (const { scopeSpans } of twice.resourceSpans) {
    const [inner] = scopeSpans[0].spans;
    scopeSpans[0].spans.push({ ...inner, spanId: inner.parentSpanId, parentSpanId: undefined });
  }
  return expectTheStory(saved(JSON.stringify(twice)), 'volatile-value');
});

describe('a HAR', () => {
  test('has a diff that lands on the digit, and shows no key', async () => {
    const report = await reportOf(fixture('ferry.har'));
    const sides = diffOf(await sessionAt(fixture('ferry.har')), `r${report.requests[2].line}`);
    expect(sides.map(({ marked }) => marked)).toEqual(['7', '8']);
    expect(JSON.stringify([report, sides])).not.toContain(PLANTED_KEY.slice(-12));
  });

  test('that is cut off is read as far as it goes', async () => {
    const report = await reportOf(saved(readFileSync(fixture('ferry.har')).subarray(0, -900)));
    expect(report.totals).toMatchObject({ requests: 3, problems: 1 });
  });

  test('has failed calls, and calls that were saved without their bodies', async () => {
    const har = documentIn('ferry.har');
    har.log.entries[0].response = { status: 0, content: {} };
    delete har.log.entries[5].request.postData;
    const report = await reportOf(saved(JSON.stringify(har)));
    expect(report.requests[0].verdict).toBe('failed');
    expect(report.totals).toMatchObject({ requests: 3, problems: 1 });
  });

  test('has the calls on a WebSocket', async () => {
    const frames = [0, 2000].flatMap((read, index) => {
      const body = { type: 'response.create', model: 'gpt-5', input: [{ role: 'user', content: 'When?' }] };
      const usage = { input_tokens: 2100, input_tokens_details: { cached_tokens: read }, output_tokens: 5 };
      const done = { type: 'response.completed', response: { id: `resp_${index}`, output: [], usage } };
      return [body, done].map((data) => ({
        type: data === body ? 'send' : 'receive',
        time: 1.8e9 + index,
        data: JSON.stringify(data),
      }));
    });
    const request = { method: 'GET', url: 'wss://api.openai.com/v1/responses' };
    const entries = [{ startedDateTime: '2027-01-15T08:00:00Z', request, _webSocketMessages: frames }];
    const report = await reportOf(saved(JSON.stringify({ log: { version: '1.2', entries } })));
    expect(report.requests.map(({ usage }) => usage.cacheRead)).toEqual([0, 2000]);
  });
});

describe('zstd', () => {
  const packed = readFileSync(fixture('rollout-ferry.jsonl.zst'));

  test('reads as its text does, and gives its title to Open Log', async () => {
    const report = await reportOf(fixture('rollout-ferry.jsonl.zst'));
    expect(report).toEqual(reportAt(saved(decompress(packed))));
    expect(report.totals.requests).toBe(4);
    expect(describeLog(fixture('rollout-ferry.jsonl.zst')).title).toBe('When is the last boat tonight?');
  });

  test('is read past its first frame, and names damage', async () => {
    const twice = await withLog(saved(Buffer.concat([packed, packed])), (log) => log.reading(PRICES, false));
    expect(twice.repeatedCalls).toBe(4);
    expect(await failureAt(saved(Buffer.concat([packed, Buffer.alloc(99, 7)])))).toContain('zstd -dc');
  });
});

describe('files beside a log', () => {
  const BODIES = 'claude-code-bodies/index.jsonl';

  test.each([BODIES, 'codex-trace/trace.jsonl', 'copilot/main.jsonl'])('the folder of %s opens it', (name) => {
    expect(reportAt(dirname(fixture(name)))).toEqual(reportAt(fixture(name)));
  });

  test('a name that leads out of the folder is not followed', () => {
    const path = copyOfFixture(BODIES);
    const rows = recordsIn(path);
    const outside = join(dirname(path), '..', 'outside.json');
    cpSync(join(dirname(path), rows[0].request_file), outside);
    symlinkSync(outside, join(dirname(path), 'link.json'));
    const names = ['../outside.json', outside, 'link.json', rows[0].request_file];
    writeFileSync(path, linesOf(rows.map((row, index) => ({ ...row, request_file: names[index] }))));
    const { requests } = new Log(path).readToEnd().reading(PRICES, false);
    expect(requests.map(({ outline }) => outline !== undefined)).toEqual([false, false, false, true]);
    expect(requests.every(({ measured }) => measured)).toBe(true);
  });

  test('a response that is half-written when it is listed is read later', () => {
    const path = copyOfFixture(BODIES);
    const response = join(dirname(path), recordsIn(path)[3].response_file);
    const whole = readFileSync(response);
    writeFileSync(response, whole.subarray(0, 40));
    const log = new Log(path).readToEnd();
    expect(log.reading(PRICES, true).requests[3].measured).toBeUndefined();
    appendFileSync(response, whole.subarray(40));
    expect(log.readToEnd().reading(PRICES, true).requests[3].measured.cacheRead).toBeGreaterThan(0);
  });

  test('a raw body starts when its file was written', () => {
    const path = copyOfFixture(BODIES);
    const start = new Date('2026-06-01T08:00:01Z');
    utimesSync(join(dirname(path), recordsIn(path)[0].request_file), start, start);
    expect(new Log(path).readToEnd().reading(PRICES, false).requests[0].exchange.time).toBe(start.getTime());
  });

  test('an older Codex trace has a file for each payload', () => {
    const row = (payload) => ({ schema_version: 1, wall_time_unix_ms: 1.8e12, thread_id: 't', payload });
    const path = saved(
      linesOf([
        row({
          type: 'inference_started',
          inference_call_id: 'a',
          model: 'gpt-5',
          request_payload: { path: 'payloads/1.json' },
        }),
        row({ type: 'inference_completed', inference_call_id: 'a', response_payload: { path: 'payloads/2.json' } }),
      ]),
    );
    writeFiles(dirname(path), {
      'payloads/1.json': JSON.stringify({ model: 'gpt-5', input: [{ role: 'user', content: 'When?' }] }, null, 2),
      'payloads/2.json': JSON.stringify({
        token_usage: { input_tokens: 3000, cached_input_tokens: 2048, output_tokens: 1 },
      }),
    });
    const [request] = new Log(path).readToEnd().reading(PRICES, false).requests;
    expect([request.outline.ask, request.usage.input, request.usage.cacheRead]).toEqual(['When?', 952, 2048]);
  });
});

describe('Copilot Chat', () => {
  const changed = (change) => {
    const path = copyOfFixture('copilot/main.jsonl');
    writeFileSync(path, linesOf(recordsIn(path).map((row) => ({ ...row, attrs: { ...row.attrs, ...change } }))));
    return path;
  };

  test('costs what Copilot charged', () => {
    expect(reportAt(changed({ copilotUsageNanoAiu: 25e9 })).totals.cost).toBe(1);
  });

  test.each([
    ['lacks an edit of equal length', { systemPromptFile: 'system_prompt_0.json' }],
    ['has no side files', { toolsFile: undefined, systemPromptFile: undefined }],
    ['has its messages cut', { inputMessages: '[{"role":"user","par...[truncated, original 70000 chars]' }],
    ['has only the new messages', { requestShape: '{"hasPreviousResponseId":true}' }],
  ])('a miss is not visible in a log that %s', (_, change) => {
    expect(reportAt(changed(change)).requests[2].break.cause).toBe('not-visible');
  });

  test('a miss of the last request’s new part is found without prompts', () => {
    const path = changed({ inputMessages: undefined, inputTokens: 30_000, cachedTokens: 13_000 });
    expect(verdictsOf(reportAt(path))).toEqual(['first', 'break', 'break', 'break']);
  });

  test('its search loop is a conversation', () => {
    expect(verdictsOf(reportAt(changed({ debugName: 'searchSubagentTool' }))).slice(1)).toEqual([
      'hit',
      'break',
      'hit',
    ]);
  });

  test('a side call is no part of the conversation, and a child log is a sub-agent', () => {
    const path = copyOfFixture('copilot/main.jsonl');
    const rows = recordsIn(path);
    const side = { ...rows[2], ts: rows[2].ts + 1, attrs: { ...rows[2].attrs, debugName: 'title', inputTokens: 90 } };
    const child = { ...rows[0], type: 'child_session_ref', attrs: { childLogFile: 'runSubagent-1.jsonl' } };
    cpSync(path, join(dirname(path), 'runSubagent-1.jsonl'));
    writeFileSync(path, linesOf(rows.toSpliced(3, 0, side, child)));
    expect(verdictsOf(reportAt(path)).slice(2)).toEqual(['hit', 'break', 'hit']);
    const { subAgentPaths } = new Log(path).readToEnd().reading(PRICES, false);
    expect(subAgentPaths.map((log) => basename(log))).toEqual(['runSubagent-1.jsonl']);
  });
});

test.each([
  [recordsIn(fixture('copilot/main.jsonl'))[0], 'agentDebugLog.fileLogging.enabled'],
  [{ exportedAt: '2026-06-01', prompts: [] }, 'Chat Debug'],
  [{ spans: [{ name: 'GET /', start_time: 1.8e9, attributes: {} }] }, 'spans of a trace, but none is a model call'],
  [[{ ts: 1.8e12, type: 'say', say: 'api_req_started', text: '{}' }], 'Cline'],
  [{ records: [], blobs: {} }, 'JSONL from its dashboard'],
])('%j is named, with the way to a log that is read', async (content, words) => {
  expect(await failureAt(saved(JSON.stringify(content, null, 2)))).toContain(words);
});

test('only programs whose logs are read are named as looked for', () => {
  expect(whereItLooked([], { home: '/home', env: {}, workspaces: [] })).not.toContain('unread');
});

test('opencode’s store is found where its variable has moved it', () => {
  const home = writeFiles(temporaryFolder(), { 'work.db': '{}', '.local/share/opencode/team.db': '{}' });
  for (const OPENCODE_DB of [join(home, 'work.db'), 'team.db'])
    expect(findLogs({ home, env: { OPENCODE_DB }, workspaces: [] })).toMatchObject([{ producer: 'opencode' }]);
});

test('each is found in its usual place', () => {
  const home = temporaryFolder();
  const copilot = ['.config', 'Library/Application Support', 'AppData/Roaming'].map(
    (folder) => `${folder}/Code/User/workspaceStorage/a/GitHub.copilot-chat/debug-logs/s`,
  );
  for (const folder of copilot) cpSync(fixture('copilot'), join(home, folder), { recursive: true });
  writeFiles(home, {
    [`${copilot[0]}/title-1.jsonl`]: '{}',
    [`${copilot[0]}-off/main.jsonl`]: linesOf([recordsIn(fixture('copilot/main.jsonl'))[0]]),
    '.claude/settings.json': JSON.stringify({ env: { OTEL_LOG_RAW_API_BODIES: `file:${home}/bodies` } }),
    'bodies/index.jsonl': '{}',
    'traces/trace-1/trace.jsonl': '{}',
  });
  const found = findLogs({ home, env: { CODEX_ROLLOUT_TRACE_ROOT: '~/traces' }, workspaces: [] });
  expect(found.map(({ producer, parent }) => `${producer}${parent ? ' child' : ''}`).sort()).toEqual(
    ['Claude Code raw bodies', ...Array(3).fill('Copilot Chat'), 'Copilot Chat child', 'Codex trace'].sort(),
  );
});

describe('the overview of a folder', () => {
  test('counts a request once, whichever sources have it', async () => {
    const names = [
      'ferry.har',
      'otlp.jsonl',
      'claude-code-bodies',
      'codex-trace',
      'rollout-ferry.jsonl.zst',
      'opencode-export.json',
    ];
    const folder = temporaryFolder();
    for (const name of names) cpSync(fixture(name), join(folder, name), { recursive: true });
    expect(await overviewOf(logsAt([folder]))).toMatchObject({ totals: { requests: 8 }, repeated: 16, skipped: [] });
  });

  test('finds JSON arrays and documents, and passes over other JSON in silence', async () => {
    const folder = temporaryFolder();
    writeFiles(folder, {
      'calls.json': JSON.stringify(recordsIn(fixture('plain.jsonl'))),
      'session.json': readFileSync(fixture('opencode-export.json'), 'utf8').replaceAll(
        '"created": 178',
        '"created": 179',
      ),
      'users.json': '[{"name":"a"}]',
      'package.json': '{"name":"a"}',
    });
    expect(await overviewOf(logsAt([folder]))).toMatchObject({ totals: { requests: 8 }, skipped: [] });
  });

  test('warns of an unreadable file only in a period that it may be in', async () => {
    const path = saved('noise\n');
    utimesSync(path, 1e9, 1e9);
    expect((await overviewOf(logsAt([path]), 2e12)).skipped).toEqual([]);
    expect((await overviewOf(logsAt([path]), 0.5e12)).skipped).toHaveLength(1);
  });
});

test('claude-tap has each call on a WebSocket', async () => {
  const ask = { type: 'response.create', model: 'gpt-5', input: [{ role: 'user', content: 'When?' }] };
  const frames = [0, 2000].flatMap((read, index) => {
    const usage = { input_tokens: 2100, input_tokens_details: { cached_tokens: read }, output_tokens: 5 };
    const response = { id: `resp_${index}`, created_at: 1.8e9 + index, output: [] };
    return [
      { type: 'codex.rate_limits' },
      { type: 'response.created', response },
      { type: 'response.completed', response: { ...response, usage } },
    ];
  });
  const request = { method: 'WEBSOCKET', path: '/v1/responses', body: ask, ws_events: [ask, ask] };
  const report = await reportOf(saved(linesOf([{ request, response: { status: 101, body: {}, ws_events: frames } }])));
  expect(report.requests.map(({ usage }) => usage.cacheRead)).toEqual([0, 2000]);
});
