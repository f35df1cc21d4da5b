import { cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { RESULTS, writeTranscript } from '../bench/transcripts';
import { linesOf } from '../support/chat';
import {
  diffOf,
  fixture,
  recordsIn,
  reportAt,
  reportOn,
  saved,
  sessionAt,
  sessionOn,
  verdictsOf,
} from '../support/logs';
import { readingOf } from '../support/sessions';

const SESSION = fixture('claude-code/ferry-session.jsonl');
const rows = recordsIn(SESSION);
const hashesOf = (report) => report.requests.map((request) => request.hashes);

test('rebuilt requests have the hashes of those on the wire', () => {
  expect(hashesOf(reportAt(SESSION))).toEqual(hashesOf(reportAt(fixture('claude-tap.jsonl'))));
});

test('a response in several rows is paid for once', () => {
  const old = recordsIn(fixture('claude-code-old.jsonl'));
  const doubled = old.flatMap((row) => (row.type === 'assistant' ? [row, row] : [row]));
  expect(reportOn(linesOf(doubled)).totals).toEqual(reportOn(linesOf(old)).totals);
});

test('rows that a fork copied are not its cost', () => {
  const copied = {
    ...rows[3],
    requestRef: 'elsewhere',
    requestSessionId: 'parent',
    message: { ...rows[3].message, id: 'msg_0' },
  };
  expect(reportOn(linesOf([copied, ...rows])).totals).toEqual(reportAt(SESSION).totals);
});

test('an API error fails its attempt, and the retry is the predecessor', () => {
  const attempt = { ...rows[5], id: 'attempt' };
  const error = { type: 'system', subtype: 'api_error', sessionId: rows[0].sessionId };
  const report = reportOn(linesOf(rows.toSpliced(5, 0, attempt, error)));
  expect(verdictsOf(report)).toEqual(['first', 'failed', 'hit', 'break', 'hit']);
});

test('in a piece from the middle, what is missing is unknown and not changed', () => {
  const report = reportOn(linesOf(rows.slice(5)));
  expect(verdictsOf(report)).toEqual(['first', 'break', 'hit']);
  expect(report.requests[1].break).toMatchObject({ cause: 'not-visible', divergences: [] });
  expect(report.requests[0].hashes).toEqual({ tools: null, system: null, messages: null });
  expect(report.notices.join()).toContain('Open the whole transcript');
});

test('an older transcript shows expiry and a model switch from usage alone', () => {
  const old = linesOf(recordsIn(fixture('claude-code-old.jsonl')));
  const causeIn = (log) => reportOn(log).requests[2].break.cause;
  expect(causeIn(old.replace(/08:00:(?=[34])/g, '08:09:'))).toBe('expired');
  expect(causeIn(old.replace(/(msg_[34].*)claude-sonnet-4-6/g, '$1claude-opus-4-8'))).toBe('model-changed');
});

test('a sub-agent’s log is listed with its parent', async () => {
  const session = await sessionAt(SESSION);
  expect(session.summary().subAgents).toEqual(['agent-tides.jsonl']);
  expect(reportAt(session.relatedPath(0)).totals.requests).toBeGreaterThan(0);
});

test('a message that is stored again later still belongs to the requests before it', async () => {
  const message = { role: 'user', content: [{ type: 'text', text: rows[0].message.content }] };
  const blob = { type: 'api-request-blob', sessionId: rows[0].sessionId, hash: rows[2].tail[0], message };
  const log = linesOf([...rows, blob, blob]);
  expect(reportOn(log)).toEqual(reportOn(linesOf(rows)));
  expect(diffOf(await sessionOn(log), 'r10').map(({ marked }) => marked)).toEqual(['7', '8']);
});

test('a sub-agent that starts while the log is open is listed', async () => {
  const path = saved(linesOf(rows), 'main.jsonl');
  const session = await sessionAt(path);
  expect(session.summary().subAgents).toEqual([]);
  cpSync(fixture('claude-code/ferry-session'), join(dirname(path), 'main'), { recursive: true });
  await session.poll();
  await session.poll();
  expect(session.status().isWhole).toBe(true);
  expect(session.summary().headlines.at(-1).label).toContain('sub-agent');
  expect(session.summary().subAgents).toEqual(['agent-tides.jsonl']);
});

test('requests that a resume appends again are paid for once', () => {
  expect(reportOn(linesOf([...rows, ...rows])).totals).toEqual(reportAt(SESSION).totals);
});

test('a damaged row leaves a break its cause or makes it not visible, and makes no other break', () => {
  const lines = rows.map((row) => JSON.stringify(row));
  const causesOf = (report) => report.requests.flatMap((request) => request.break?.cause ?? []);
  const [cause] = causesOf(reportAt(SESSION));
  for (const [index, line] of lines.entries()) {
    for (const damaged of [line.slice(0, 40), '']) {
      const causes = causesOf(reportOn(`${lines.with(index, damaged).join('\n')}\n`));
      expect([[], [cause], ['not-visible']], `line ${index + 1}`).toContainEqual(causes);
    }
  }
});

test.each([1, 3])('a reply with %i calls and its results are found by their hashes', (calls) => {
  const path = saved('');
  const written = writeTranscript(path, { requests: 7, result: RESULTS.ordinary, calls, compactEvery: 4 });
  const report = reportAt(path);
  expect(report.totals).toMatchObject(written);
  expect(report.requests.map((request) => request.messageCount)).toEqual([1, 3, 5, 7, 1, 3, 5]);
  expect(report.requests.map((request) => request.hashes.messages)).not.toContain(null);
});

describe('in an older transcript', () => {
  const row = (uuid, parentUuid, fields) => ({ uuid, parentUuid, sessionId: 'ferry', cwd: '/ferry', ...fields });
  const user = (uuid, parent, content = 'Go on', fields = {}) =>
    row(uuid, parent, { type: 'user', message: { role: 'user', content }, ...fields });
  const system = (uuid, parent, subtype, fields = {}) => row(uuid, parent, { type: 'system', subtype, ...fields });
  const reply = (uuid, parent, id = uuid) => {
    const usage = { input_tokens: 3, cache_creation_input_tokens: 9000, cache_read_input_tokens: 0 };
    return row(uuid, parent, { type: 'assistant', message: { id, model: 'claude-sonnet-4-6', content: [], usage } });
  };
  const start = [user('a', null, 'When is the last boat?'), reply('b', 'a')];
  const historyAfter = (...between) => readingOf([...start, ...between, reply('z', 'y')]).requests[1].exchange.history;
  const plain = {
    previousLine: 2,
    ask: 'Go on',
    compacted: false,
    addedBlocks: expect.any(Number),
    added: expect.any(Array),
  };

  test('a row may be written before its parent', () => {
    expect(historyAfter(user('y', 'c'), reply('c', 'b', 'b'))).toEqual(plain);
  });

  test('a compaction or a hook may name a row that was never written', () => {
    const boundary = system('c', null, 'compact_boundary', { logicalParentUuid: 'unwritten' });
    expect(historyAfter(boundary, user('y', 'c'))).toEqual({ ...plain, compacted: true });
    expect(historyAfter(row('c', 'unwritten', { type: 'progress' }), user('y', 'c'))).toEqual(plain);
  });

  test('a lost row is a gap, and a summary still shows its compaction', () => {
    expect(historyAfter(user('y', 'lost'))).toEqual({ ...plain, hasGap: true });
    expect(historyAfter(user('y', 'lost', 'Go on', { isCompactSummary: true })).compacted).toBe(true);
  });

  test('a clear starts afresh', () => {
    expect(historyAfter(row('c', null, { type: 'progress' }), user('y', 'c')).previousLine).toBeUndefined();
  });

  test('rows that name each other still lead to the request before', () => {
    expect(historyAfter(user('x', 'y'), user('y', 'x'))).toEqual(plain);
  });

  test('cleared tool results are noted', () => {
    const history = historyAfter(system('c', 'b', 'microcompact_boundary'), user('y', 'c'));
    expect(history).toEqual({ ...plain, resultsCleared: true });
  });

  test('the title is the user’s, else the agent’s, else the first words that are no command', () => {
    const titleOf = (...records) => readingOf(records).description.title;
    const command = user('0', null, '<command-name>/clear</command-name>');
    const [custom, generated] = [{ customTitle: 'Boats' }, { aiTitle: 'Find the last boat' }].map((title) => ({
      type: 'title',
      sessionId: 'ferry',
      ...title,
    }));
    expect(titleOf(command)).toBe('/clear');
    expect(titleOf(command, ...start)).toBe('When is the last boat?');
    expect(titleOf(user('0', null, '[Request interrupted by user]'), ...start)).toBe('When is the last boat?');
    expect(titleOf(...start, generated)).toBe('Find the last boat');
    expect(titleOf(...start, custom, generated)).toBe('Boats');
    expect(titleOf(user('a', null, 'Use CI_TOKEN=hunter2hunter2hunter2'))).not.toContain('hunter2hunter2');
  });
});

test('a request has its response’s id, whether or not the transcript records requests', () => {
  const idsIn = (records) => readingOf(records).requests.map(({ exchange }) => exchange.id);
  expect(idsIn(rows)).toEqual(['msg_1', 'msg_2', 'msg_3', 'msg_4']);
  expect(idsIn(rows.filter(({ type }) => type !== 'api-request'))).toEqual(idsIn(rows));
});
