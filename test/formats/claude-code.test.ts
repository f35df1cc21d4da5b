import { cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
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
  expect(session.summary().related).toEqual(['agent-tides.jsonl']);
  expect(reportAt(session.relatedLog(0)).totals.requests).toBeGreaterThan(0);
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
  expect(session.summary().related).toEqual([]);
  cpSync(fixture('claude-code/ferry-session'), join(dirname(path), 'main'), { recursive: true });
  await session.poll();
  await session.poll();
  expect(session.told.statuses.filter(({ isWhole }) => isWhole)).toHaveLength(2);
  expect(session.summary().related).toEqual(['agent-tides.jsonl']);
});
