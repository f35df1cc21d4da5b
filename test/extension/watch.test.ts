import { appendFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { mostUrgent } from '../../src/assessment/entry-at-stake';
import { CurrentSessions } from '../../src/extension/watch/current-sessions';
import { LogBytes } from '../../src/log/log-bytes';
import { countdownOf } from '../../src/present/words/countdown';
import { linesOf } from '../support/chat';
import { ClaudeRows } from '../support/claude-rows';
import { PRICES, temporaryFolder } from '../support/logs';
import { writeFiles } from '../support/overview';
import { at, codex, pi } from '../support/sessions';

const START = Date.parse(at(0));
const CLAUDE = '.claude/projects/-ferry/one.jsonl';
const warm = (common = {}) => ClaudeRows.warm(START, common);

/** `shownAt` gives the status bar's text, so many seconds after the start. */
function watching(files, workspaces = ['/ferry']) {
  const home = writeFiles(temporaryFolder(), files);
  const sessions = new CurrentSessions({ home, env: {}, workspaces }, PRICES);
  function countdownAt(second) {
    const now = START + second * 1000;
    sessions.search(now);
    const urgent = mostUrgent(sessions.read(now), now);
    return urgent && countdownOf(urgent.entry, urgent.description, now);
  }
  return { countdownAt, shownAt: (second) => countdownAt(second)?.text, path: join(home, Object.keys(files)[0]) };
}
const shownFor = (log, second) => watching({ [CLAUDE]: log.text }).shownAt(second);

test('the countdown comes near the end, gives way to the cost of going on, and is gone the next day', () => {
  const { shownAt } = watching({ [CLAUDE]: warm().text });
  expect([179, 220, 300, 86_400].map(shownAt)).toEqual([
    undefined,
    'Cache 1:20 · $0.35',
    'Cache gone · $0.38 to continue',
    undefined,
  ]);
});

test('the tooltip gives what is at stake, and advises no compaction, which can raise the bill', () => {
  const { tooltip } = watching({ [CLAUDE]: warm().text }).countdownAt(220);
  expect(tooltip).toMatch(/which is \$0\.35 more\.\nSend your next message before then\.$/);
});

test('it counts from the start of the last request, not from its reply', () => {
  expect(shownFor(warm().user().wait(100).reply(100_000, 0), 220)).toMatch(/^Cache 1:20/);
});

test('a one-hour entry has its own lifetime and price', () => {
  const usage = { cache_creation: { ephemeral_1h_input_tokens: 100_000, ephemeral_5m_input_tokens: 0 } };
  const log = new ClaudeRows(START).user().reply(0, 100_000, { usage });
  expect([280, 3360].map((second) => shownFor(log, second))).toEqual([undefined, 'Cache 4:00 · $0.57']);
});

test('a request whose reply is still to come has renewed the entry', () => {
  expect(shownFor(warm().wait(200).user(), 220)).toBeUndefined();
  expect(shownFor(warm().wait(200).results(), 220)).toBeUndefined();
});

test.each(['<command-name>/cost</command-name>', '<bash-stdout>ok</bash-stdout>', '[Request interrupted by user]'])(
  '%s has not',
  (words) => expect(shownFor(warm().wait(200).user(words), 220)).toMatch(/^Cache 1:20/),
);

test.each([
  ['that has little to lose', () => new ClaudeRows(START).user().reply(0, 9000)],
  ['that has been compacted', () => warm().row('system', { subtype: 'compact_boundary' })],
  ['of another folder', () => warm({ cwd: '/ferry-2' })],
])('there is no warning for a session %s', (_, log) => {
  expect(shownFor(log(), 220)).toBeUndefined();
});

test('a folder within the workspace counts, and a sub-agent does not', () => {
  expect(shownFor(warm({ cwd: '/ferry/dock' }), 220)).toBeDefined();
  expect(watching({ '.claude/projects/-ferry/one/subagents/agent-1.jsonl': warm().text }).shownAt(220)).toBeUndefined();
});

test('a model with no price is warned of in tokens', () => {
  const log = new ClaudeRows(START).user().reply(0, 100_000, { message: { model: 'claude-ferry-9' } });
  expect(shownFor(log, 220)).toBe('Cache 1:20 · 100k tokens');
});

test('Codex’s lifetime is only likely', () => {
  const rows = [codex.header(), ...codex.turn(1, 0, 'When is the last boat?'), ...codex.reply(5, 100_000, 0)];
  const { shownAt } = watching({ '.codex/sessions/2026/06/01/rollout-1.jsonl': linesOf(rows) });
  expect([220, 400].map(shownAt)).toEqual(['Cache likely 1:20 · $0.23', 'Cache likely gone · $0.25 to continue']);
});

test('pi’s refresh renews the entry, and the next is waited for', () => {
  const usage = { input: 0, output: 1, cacheRead: 100_000, cacheWrite: 0 };
  const refresh = { type: 'usage', id: 'b', parentId: 'a', timestamp: at(270), kind: 'cache_warm', usage };
  const rows = [pi.header(), pi.reply('a', null, 0, 0, 100_000), refresh];
  const { shownAt } = watching({ '.pi/agent/sessions/--ferry--/one.jsonl': linesOf(rows) });
  expect([290, 530, 550].map(shownAt)).toEqual([undefined, undefined, 'Cache 0:20 · $0.35']);
});

test.each([
  ['gpt-5.4', 30],
  ['gpt-4.1', 5],
])('the lifetime of %s is a minimum', (model, minutes) => {
  const reply = pi.reply('a', null, 0, 0, 0);
  const usage = { input: 200_000, output: 1, cacheRead: 0, cacheWrite: 0 };
  Object.assign(reply.message, { api: 'openai-responses', model, usage });
  const { shownAt } = watching({ '.pi/agent/sessions/--ferry--/one.jsonl': linesOf([pi.header(), reply]) });
  expect(shownAt((minutes - 1) * 60)).toMatch(/^Cache at least 1:00/);
  expect(shownAt((minutes + 1) * 60)).toMatch(/^Cache may be gone · up to \$/);
  expect(shownAt(61 * 60)).toMatch(/^Cache likely gone/);
});

test('of two entries that end together, the costlier is shown', () => {
  const large = new ClaudeRows(START + 5000).user().reply(0, 150_000);
  const { shownAt } = watching({ [CLAUDE]: warm().text, '.claude/projects/-ferry/two.jsonl': large.text });
  expect(shownAt(220)).toBe('Cache 1:25 · $0.52');
});

const CLEAR = '<command-name>/clear</command-name>';

test('a session that was cleared is not warned of until it is resumed, and one beside it still is', () => {
  const cleared = new ClaudeRows(START + 5000).user().reply(0, 150_000);
  const { shownAt, path } = watching({
    '.claude/projects/-ferry/cleared.jsonl': cleared.text,
    '.claude/projects/-ferry/next.jsonl': new ClaudeRows(START + 9000).user(CLEAR).text,
    [CLAUDE]: warm().text,
  });
  expect(shownAt(220)).toBe('Cache 1:20 · $0.35');
  writeFileSync(path, cleared.wait(15).user().reply(150_000, 0).text);
  expect(shownAt(220)).toBe('Cache 1:40 · $0.52');
  expect(shownFor(warm().wait(9).user(CLEAR), 220)).toBeUndefined();
});

test('a call that failed renews nothing', () => {
  expect(shownFor(warm().wait(200).user().row('system', { subtype: 'api_error' }), 220)).toMatch(/^Cache 1:20/);

  const turns = [...codex.turn(1, 0, 'When?'), ...codex.reply(5, 100_000, 0), ...codex.turn(2, 200, 'And back?')];
  const rollout = linesOf([codex.header(), ...turns, codex.event(201, { type: 'error', message: 'Overloaded' })]);
  expect(watching({ '.codex/sessions/2026/06/01/rollout-1.jsonl': rollout }).shownAt(220)).toMatch(/1:20/);

  const failed = [pi.user('b', 'a', 200, 'And back?'), pi.reply('c', 'b', 201, 0, 0, 'error')];
  const session = linesOf([pi.header(), pi.reply('a', null, 0, 0, 100_000), ...failed]);
  expect(watching({ '.pi/agent/sessions/--ferry--/one.jsonl': session }).shownAt(220)).toMatch(/1:20/);
});

test('nor does one of Qwen Code', () => {
  const words = { type: 'user', message: { role: 'user', parts: [{ text: 'When?' }] } };
  const reply = { type: 'assistant', model: 'qwen-ferry', usageMetadata: { promptTokenCount: 150_000 } };
  const event = { type: 'system', systemPayload: { uiEvent: { 'event.name': 'qwen-code.api_error' } } };
  const rows = [words, reply, words, event].map((fields, index) => ({
    ...{ uuid: `r${index}`, parentUuid: index > 0 ? `r${index - 1}` : null, cwd: '/ferry' },
    timestamp: at(index < 2 ? 0 : 200),
    ...fields,
  }));
  expect(watching({ '.qwen/projects/-ferry/chats/one.jsonl': linesOf(rows) }).shownAt(3550)).toMatch(/ 0:50 /);
});

test('with no folder open, the sessions of every folder are watched', () => {
  expect(watching({ [CLAUDE]: warm().text }, []).shownAt(220)).toMatch(/^Cache 1:20/);
});

test('the entry that ends first is shown, and one that has gone only until the user works elsewhere', () => {
  const other = ClaudeRows.warm(START + 60_000);
  const { shownAt, path } = watching({ '.claude/projects/-ferry/two.jsonl': other.text, [CLAUDE]: warm().text });
  expect([250, 310].map(shownAt)).toEqual(['Cache 0:50 · $0.35', 'Cache 0:50 · $0.35']);
  writeFileSync(path, other.wait(270).user().reply(100_000, 0).text);
  expect(shownAt(335)).toBeUndefined();
});

test('only what is appended is read, and nothing of an old session', () => {
  const log = warm().results(1, 'tide '.repeat(200_000)).reply(100_000, 0);
  const { shownAt, path } = watching({ [CLAUDE]: log.text, '.claude/projects/-ferry/old.jsonl': log.text });
  utimesSync(path.replace('one', 'old'), 1, 1);
  expect(shownAt(220)).toBeDefined();

  const read = vi.spyOn(LogBytes.prototype, 'read');
  shownAt(221);
  expect(read).not.toHaveBeenCalled();
  appendFileSync(path, linesOf(log.wait(222).user().reply(100_000, 0).rows.slice(-2)));
  expect(shownAt(223)).toBeUndefined();
  expect(read.mock.results.reduce((sum, { value }) => sum + value.length, 0)).toBeLessThan(50_000);
});

test('a file is followed from when it is empty, through being replaced, until it is deleted', () => {
  const { shownAt, path } = watching({ [CLAUDE]: '' });
  expect(shownAt(220)).toBeUndefined();
  writeFileSync(path, warm().text);
  expect(shownAt(220)).toMatch(/^Cache 1:20/);
  writeFileSync(path, new ClaudeRows(START + 10_000).user().reply(0, 100_000).text);
  expect([220, 220].map(shownAt)[1]).toMatch(/^Cache 1:30/);
  rmSync(path);
  expect(shownAt(220)).toBeUndefined();
});
