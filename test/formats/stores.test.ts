import { copyFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as zlib from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { sourceAt } from '../../src/formats';
import { describeLog } from '../../src/formats/describe-log';
import { findLogs, logsAt } from '../../src/formats/find-logs';
import { LiveLog } from '../../src/reading/live-log';
import { readSession } from '../../src/reading/sub-agents';
import { linesOf } from '../support/chat';
import { PLANTED_KEY } from '../support/fixtures';
import { copyOfFolder, fixture, PRICES, recordsIn, reportAt, saved, temporaryFolder } from '../support/logs';
import { expectTheStory, failureAt, overviewOf, reportOf } from '../support/sources';

const sqlite = process.getBuiltinModule?.('node:sqlite');
const EVENTS = recordsIn(fixture('openclaw-exact/agents/main/sessions/ferry-1.jsonl'));
const { messages: MESSAGES } = JSON.parse(readFileSync(fixture('opencode-export.json'), 'utf8'));

/** It stays open, as its agent's does, so that all rows are still in the write-ahead log. */
function store(path, schema) {
  mkdirSync(dirname(path), { recursive: true });
  const database = new sqlite.DatabaseSync(path);
  onTestFinished(() => database.close());
  database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; ${schema}`);
  const insert = (table, ...values) =>
    database.prepare(`INSERT OR REPLACE INTO ${table} VALUES (${values.map(() => '?')})`).run(...values);
  return { path, database, insert };
}

function openClaw(state = temporaryFolder()) {
  const made = store(
    join(state, 'agents/main/agent/openclaw-agent.sqlite'),
    readFileSync(fixture('openclaw-store.sql'), 'utf8'),
  );
  made.insert('auth_profile_store', PLANTED_KEY);
  made.insert('session_windows', 'ferry-1', 'agent:main:main', 1, 1);
  EVENTS.forEach((event, seq) => {
    const [text, isPacked] = [JSON.stringify(event), seq % 2 === 1];
    made.insert(
      'transcript_events',
      'ferry-1',
      seq,
      isPacked ? null : text,
      seq,
      isPacked ? zlib.zstdCompressSync(text) : null,
    );
  });
  return made;
}

function openCode(messages = MESSAGES, home = temporaryFolder()) {
  const made = store(
    join(home, '.local/share/opencode/opencode.db'),
    readFileSync(fixture('opencode-store.sql'), 'utf8'),
  );
  const add = (session, { info: { id, ...data }, parts }) => {
    const { created, completed = created } = data.time;
    made.insert('message', session + id, session, created, completed, JSON.stringify(data));
    for (const part of parts) made.insert('part', session + part.id, session + id, JSON.stringify(part));
  };
  made.insert('session', 'ses_ferry', null, '/work/ferry', 'Boats', 1, 1);
  for (const message of messages) add('ses_ferry', message);
  return { ...made, add, home };
}

test.runIf(process.env.PREFIXBREAK_NEEDS_SQLITE)('this run has SQLite', () => expect(sqlite).toBeDefined());

test('without SQLite a store is listed, and needs Node 22', async () => {
  if (sqlite) vi.spyOn(process, 'getBuiltinModule').mockReturnValue(undefined);
  const path = saved('SQLite format 3\0', 'opencode.db');
  expect(await failureAt(path)).toContain('needs Node 22');
  expect((await overviewOf(logsAt([dirname(path)]))).skipped).toEqual([
    { path, why: { kind: 'file', fault: 'needs-node-22' } },
  ]);
});

describe.runIf(sqlite)('a store', () => {
  test('of opencode 1 tells the story, whole or by session', async () => {
    const { path } = openCode();
    await expectTheStory(path, 'not-visible');
    await expectTheStory(`${path}#ses_ferry`, 'not-visible');
    expect(await failureAt(`${path}#ses_other`)).toContain('does not exist');
    expect(describeLog(`${path}#ses_ferry`)).toEqual({ agent: 'opencode', title: 'Boats', project: '/work/ferry' });
  });

  test('of opencode 2 counts a message once, although the old tables are still there', async () => {
    const { path, insert } = openCode(MESSAGES.slice(0, 2));
    MESSAGES.forEach(({ info: { id, role, time, modelID, tokens }, parts }, seq) => {
      const data = { time, text: parts[0]?.text, model: { id: modelID }, tokens: { ...tokens, total: undefined } };
      insert('session_message', id, 'ses_ferry', role, seq, time.created, time.created, JSON.stringify(data));
    });
    await expectTheStory(path, 'not-visible');
  });

  test('counts a fork’s copies once, and judges the fork by its parent', async () => {
    const { path, insert, add } = openCode(MESSAGES.slice(0, -1));
    insert('session', 'ses_fork', null, '/work/ferry', 'Boats (fork)', 2, 2);
    for (const message of MESSAGES) add('ses_fork', message);
    const { requests } = await reportOf(path);
    expect(requests.map(({ verdict }) => verdict).slice(1)).toEqual(['hit', 'break', 'hit']);
  });

  test.each(['TRUNCATE', undefined])('is read where no file can be made beside it (checkpoint: %s)', async (mode) => {
    const { path, database } = openCode();
    if (mode) database.exec(`PRAGMA wal_checkpoint(${mode})`);
    const copy = join(temporaryFolder(), 'a store.db');
    for (const ending of mode ? [''] : ['', '-wal']) copyFileSync(path + ending, copy + ending);
    // Permissions would not stop a test that runs as root, but a link to nowhere does.
    symlinkSync(join(copy, 'nowhere'), copy + (mode ? '-wal' : '-shm'));
    expect((await reportOf(copy)).totals.requests).toBe(4);
  });

  test('of OpenClaw reads as its transcript did, also once it is archived', async () => {
    const { path, database, insert } = openClaw();
    const { requests } = reportAt(saved(linesOf(EVENTS)));
    expect((await reportOf(`${path}#ferry-1`)).requests).toEqual(requests);
    expect(describeLog(`${path}#ferry-1`).agent).toBe('OpenClaw');
    database.exec('DELETE FROM transcript_events; DELETE FROM session_windows');
    insert('session_transcript_archives', 'ferry-1', 'zstd', zlib.zstdCompressSync(linesOf(EVENTS)), 9);
    expect((await reportOf(`${path}#ferry-1`)).requests).toEqual(requests);
    insert('session_transcript_cold_archives', 'ferry-1');
    expect(await failureAt(`${path}#ferry-1`)).toContain('cold storage');
  });

  test('gives OpenClaw’s payload log the usage of each request, which then counts once', async () => {
    const state = copyOfFolder('openclaw-exact');
    rmSync(join(state, 'agents'), { recursive: true });
    openClaw(state);
    const log = 'logs/anthropic-payload.jsonl';
    expect(reportAt(join(state, log))).toEqual(reportAt(fixture(`openclaw-exact/${log}`)));
    expect(await overviewOf(logsAt([state]))).toMatchObject({ totals: { requests: 4 }, repeated: 4 });
  });

  test('is followed as rows are added, filled in and taken back', async () => {
    const { path, add, database } = openCode(MESSAGES.slice(0, -1));
    let count;
    const events = {
      read: (_, reading) => (count = reading.requests.length),
      progressed() {},
      failed: expect.unreachable,
    };
    const live = new LiveLog(`${path}#ses_ferry`, PRICES, events);
    const last = MESSAGES.at(-1);
    const requestsAfter = async (change) => {
      change();
      // A log that has changed is dropped by one poll, and read again by the next.
      await live.poll();
      await live.poll();
      return count;
    };
    const coming = { ...last.info, finish: undefined, tokens: undefined, time: { created: last.info.time.created } };
    expect(await requestsAfter(() => add('ses_ferry', { ...last, info: coming }))).toBe(3);
    expect(await requestsAfter(() => add('ses_ferry', last))).toBe(4);
    expect(await requestsAfter(() => database.exec("DELETE FROM message WHERE id > 'ses_ferrymsg_2'"))).toBe(2);
  });

  test('has each session listed, with its sub-agents, and only a changed one read again', async () => {
    const { path, home, insert, add } = openCode();
    const later = (message, by) => ({
      ...message,
      info: { ...message.info, time: { created: message.info.time.created + by } },
    });
    insert('session', 'ses_child', 'ses_ferry', '/work/ferry', 'Tides', 2, 2);
    add('ses_child', later(MESSAGES[1], 1));
    const found = () => ({ logs: findLogs({ home, env: {}, workspaces: [] }), unreadable: [] });
    const [cache, read] = [temporaryFolder(), []];
    const { totals, sessions } = await overviewOf(found(), undefined, cache);
    expect([totals.requests, sessions.length]).toEqual([5, 1]);
    expect((await readSession(`${path}#ses_ferry`, PRICES)).subAgents).toHaveLength(1);
    add('ses_child', later(MESSAGES[2], 1));
    expect((await overviewOf(found(), undefined, cache, read)).totals.requests).toBe(6);
    expect(read).toEqual([`${path}#ses_child`]);
  });

  test.each([
    ['opencode', openCode, 'ses_ferry', (id) => ['session', id, null, '/work', 'Other', 3, 3]],
    ['OpenClaw', openClaw, 'ferry-1', (id) => ['session_windows', id, id, 3, 3]],
  ])('of %s gives one session without listing the others', async (_, make, session, rowOf) => {
    const { path, insert } = make();
    for (let other = 0; other < 100; other++) insert(...rowOf(`other-${other}`));
    const all = vi.spyOn(sqlite.StatementSync.prototype, 'all');
    await reportOf(`${path}#${session}`);
    expect(Math.max(...all.mock.results.map(({ value }) => value.length))).toBeLessThan(100);
  });

  test('is only read, and never in the table of credentials', async () => {
    const { path } = openClaw();
    const before = [readFileSync(path), readFileSync(`${path}-wal`)];
    const prepare = vi.spyOn(sqlite.DatabaseSync.prototype, 'prepare');
    await reportOf(path);
    const tables = prepare.mock.calls.flatMap(([sql]) => [...sql.matchAll(/FROM (\w+)/g)].map(([, table]) => table));
    expect(tables).toContain('transcript_events');
    expect(tables.filter((table) => !/^(sqlite_master|session_|transcript_)/.test(table))).toEqual([]);
    expect([readFileSync(path), readFileSync(`${path}-wal`)]).toEqual(before);
  });

  test('tells how much is still to come without reading it', () => {
    const { path, insert, add } = openCode();
    for (const session of ['ses_2', 'ses_3']) {
      insert('session', session, null, '/work/ferry', 'Boats', 2, 2);
      for (const message of MESSAGES) add(session, message);
    }
    const source = sourceAt(path);
    onTestFinished(() => source.close());
    source.refresh();
    source.newRecords()[Symbol.iterator]().next();
    expect([source.isOver(2.9), source.isOver(3)]).toEqual([true, false]);
  });

  test.each([
    ['locked', 'PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE', 'has locked the file'],
    ['newer', 'ALTER TABLE message RENAME COLUMN data TO body', 'a newer agent'],
    ['another program’s', 'DROP TABLE session', 'neither OpenClaw'],
    ['claude-tap’s', 'CREATE TABLE record_blobs (hash)', 'JSONL from its dashboard'],
    ['damaged', undefined, 'store is damaged'],
  ])('that is %s gets its cause, and stops nothing else', async (_, sql, words) => {
    const { path, database } = openCode();
    database.exec(sql ?? 'PRAGMA journal_mode = DELETE');
    if (!sql) writeFileSync(path, readFileSync(path).fill(9, 100));
    expect(await failureAt(path)).toContain(words);
    const { totals, skipped } = await overviewOf(logsAt([path, fixture('plain.jsonl')]));
    expect([totals.requests, skipped.length]).toEqual([4, 1]);
  });
});
