import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findLogs, logsAt } from '../../src/formats/find-logs';
import { withLog } from '../../src/reading/with-log';
import { linesOf } from '../support/chat';
import { ClaudeRows } from '../support/claude-rows';
import { copyOfFolder, fixture, PRICES, readingAt, recordsIn, saved } from '../support/logs';
import { at, gemini, pi, readingOf } from '../support/sessions';

// docs/sessions.md says how the files in fixtures/agents were made.
const [CODEX, CODEX_FORK] = readdirSync(fixture('agents/codex')).sort();
const storyOf = ({ requests }) => requests.map((request) => request.break?.cause ?? request.verdict);
const readsOf = ({ requests }) => requests.map(({ usage }) => usage.cacheRead / 1000);

test.each([
  ['claude-code.jsonl', ['first', 'hit', 'history-dropped'], [0, 62, 0]],
  [`codex/${CODEX}`, ['uncached', 'hit', 'hit', 'history-dropped'], [0, 67, 71, 0]],
  ['pi.jsonl', ['first', 'hit', 'hit', 'first', 'history-dropped'], [0, 61, 65, 61, 61]],
  ['pi-warm.jsonl', ['first', 'hit', 'hit'], [0, 161, 161]],
  ['gemini-cli.jsonl', ['uncached', 'hit', 'hit'], [0, 61, 63]],
])('%s has each call that the agent wrote down', (name, story, reads) => {
  const reading = readingAt(fixture(`agents/${name}`));
  expect(reading.problems).toEqual([]);
  expect([storyOf(reading), readsOf(reading)]).toEqual([story, reads]);
});

test.each([
  ['claude-code-fork.jsonl', 64_003],
  [`codex/${CODEX_FORK}`, 69_000],
  ['pi-fork.jsonl', 63_003],
])('%s pays for its own request, and knows its parent’s last prompt', (name, tokens) => {
  const { requests } = readingAt(fixture(`agents/${name}`));
  expect(requests.map(({ exchange }) => exchange.inheritedTokens)).toEqual([tokens]);
});

describe('a Codex fork that only names its parent', () => {
  const MISSED = { story: { cause: 'fork-missed' }, loss: { lostTokens: 69_000 } };

  function forkWithParentIn(parentFolder) {
    const home = copyOfFolder('agents/codex');
    const [parent, fork] = [join(home, parentFolder, CODEX), join(home, 'sessions/2026/12/29', CODEX_FORK)];
    for (const path of [parent, fork]) mkdirSync(dirname(path), { recursive: true });
    renameSync(join(home, CODEX), parent);
    const text = readFileSync(join(home, CODEX_FORK), 'utf8');
    writeFileSync(fork, text.replace('"cached_input_tokens":69000', '"cached_input_tokens":0'));
    return { parent, fork };
  }

  test.each(['sessions/2026/11/30', 'archived_sessions'])('misses the history that is in %s', (folder) => {
    expect(readingAt(forkWithParentIn(folder).fork).items).toMatchObject([MISSED]);
  });

  test('misses it too once the parent has been compressed', () => {
    const { parent, fork } = forkWithParentIn('archived_sessions');
    // A zstd frame of one block that is stored as it is.
    const text = readFileSync(parent);
    const head = Buffer.from('28b52ffd0058000000', 'hex');
    head.writeUIntLE(text.length * 8 + 1, 6, 3);
    writeFileSync(`${parent}.zst`, Buffer.concat([head, text]));
    rmSync(parent);
    expect(readingAt(fork).items).toMatchObject([MISSED]);
  });

  test('is read without it', () => {
    const { parent, fork } = forkWithParentIn('archived_sessions');
    rmSync(parent);
    expect(readingAt(fork)).toMatchObject({ findings: [], totals: { requests: 1 } });
  });
});

describe('pi', () => {
  const start = [pi.header(), pi.user('a', null, 0, 'When is the last boat?'), pi.reply('b', 'a', 1, 0, 90_000)];
  const usage = { input: 0, output: 1, cacheRead: 90_000, cacheWrite: 0 };
  const call = (id, parentId, second, kind) => ({
    type: 'usage',
    id,
    parentId,
    timestamp: at(second),
    kind,
    model: 'claude-sonnet-4-6',
    usage,
  });

  test.each([
    ['cache_warm', 'not-visible'],
    ['an-extension', 'expired'],
  ])('bills a call of the kind %s, after which a miss is %s', (kind, cause) => {
    const reading = readingOf([...start, call('c', 'b', 270, kind), pi.reply('d', 'c', 500, 0, 91_000)]);
    expect(readsOf(reading)).toEqual([0, 90, 0]);
    expect(storyOf(reading)[2]).toBe(cause);
  });

  test('does not take a refresh during a reply for that reply’s predecessor', () => {
    const waiting = [...start, pi.user('c', 'b', 10, 'Book it'), call('d', 'c', 280, 'cache_warm')];
    const { requests } = readingOf([...waiting, pi.reply('e', 'd', 10, 90_000, 100)]);
    expect(requests[1]).toMatchObject({ line: 6, verdict: 'hit', previous: { line: 3 } });
  });

  test('names an edit of its history', () => {
    const edit = { type: 'context_edit', id: 'c', parentId: 'b', targetId: 'a', replacement: null };
    expect(storyOf(readingOf([...start, edit, pi.reply('d', 'c', 9, 0, 89_000)]))[1]).toBe('history-edited');
  });
});

describe('Gemini CLI', () => {
  test('has a compaction where a patch removes the first message', () => {
    const { requests } = readingAt(fixture('agents/gemini-cli.jsonl'));
    expect(requests.map(({ exchange }) => exchange.history.compacted)).toEqual([false, false, true]);
  });

  test.each([0, 2])('has its older chats found and read, each one object with an indent of %i', async (indent) => {
    const messages = [
      gemini.user('a', 0, 'Hello'),
      gemini.reply('b', 1, 20_000, 0),
      gemini.reply('c', 2, 21_000, 19_500),
    ];
    const path = saved(
      JSON.stringify({ ...gemini.header(), messages }, null, indent),
      '.gemini/tmp/ferry/chats/session-1.json',
    );
    const home = path.slice(0, path.indexOf('.gemini'));
    for (const logs of [findLogs({ home, env: {}, workspaces: [] }), logsAt([home]).logs])
      expect(logs).toMatchObject([{ path }]);
    const { requests, description } = await withLog(path, (log) => log.reading(PRICES, false));
    expect(requests.map(({ verdict }) => verdict)).toEqual(['uncached', 'hit']);
    expect(description.agent).toBe('Gemini CLI');
  });

  test('has an edit where it removes a later one', () => {
    const rows = [gemini.header(), gemini.user('a', 0, 'Hello'), gemini.reply('b', 1, 50_000, 9000)];
    const reading = readingOf([...rows, { $patch: { removeIds: ['b'] } }, gemini.reply('c', 2, 50_000, 0)]);
    expect(storyOf(reading)[1]).toBe('history-edited');
  });
});

describe('Claude Code', () => {
  test.each([
    ['as they were', {}],
    ['with a new field', { slug: 'ferry' }],
  ])('goes on from the latest request when a compaction appends old rows again %s', (_, fields) => {
    const log = ClaudeRows.warm().wait(250).user().reply(100_000, 1000).wait(250);
    log.rows = [...log.rows, ...log.rows.slice(0, 2).map((row) => ({ ...row, ...fields }))];
    log.row('system', { subtype: 'compact_boundary', parentUuid: null, logicalParentUuid: 'row-1' });
    const last = readingOf(log.user().reply(0, 9000).rows).requests.at(-1);
    expect(last).toMatchObject({ previous: { line: 6 }, break: { cause: 'history-dropped' } });
  });

  test('blames a compaction for only the request after it', () => {
    const rows = recordsIn(fixture('agents/claude-code.jsonl'));
    const again = { ...rows.findLast(({ type }) => type === 'api-request'), id: 'next' };
    const { requests } = readingAt(saved(linesOf([...rows, again])));
    expect(requests.map(({ exchange }) => exchange.history?.compacted)).toEqual([
      undefined,
      undefined,
      true,
      undefined,
    ]);
  });
});
