import { expect, test } from 'vitest';
import { linesOf } from '../support/chat';
import { fixture, recordsIn, reportOn } from '../support/logs';
import { transcript } from '../support/overview';
import { at, codex, pi } from '../support/sessions';

const findingsIn = (rows) => reportOn(linesOf(rows)).findings.map(({ cause, lostTokens }) => `${cause} ${lostTokens}`);
const rowsOf = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** The parent's last prompt had 20,000 tokens. */
const codexFork = (read, ...between) => [
  codex.header({ id: codex.id(2), forked_from_id: codex.id(0) }),
  ...codex.turn(1, 0, 'When is the last boat?'),
  ...codex.reply(5, 20_000, 0),
  ...between,
  ...codex.turn(3, 10, 'Check the tides'),
  ...codex.reply(15, 21_000, read),
  ...codex.reply(20, 22_000, 20_992),
];

const piFork = (read) => [
  pi.header({ timestamp: at(5), parentSession: '/elsewhere.jsonl' }),
  pi.user('a', null, 0, 'When is the last boat?'),
  pi.reply('b', 'a', 1, 0, 20_000),
  pi.reply('c', 'b', 6, read, 21_000 - read),
];

function claudeCodeFork(read) {
  const rows = rowsOf(
    transcript('fork', [
      [0, 0, 20_000],
      [10, read, 21_000 - read],
    ]),
  );
  return rows.with(1, { ...rows[1], requestSessionId: 'parent' });
}

test.each([
  ['Codex', codexFork],
  ['pi', piFork],
  ['Claude Code', claudeCodeFork],
])('a fork of %s loses the part of its parent’s history that it does not read', (_, fork) => {
  const [{ cause, lostTokens }] = reportOn(linesOf(fork(3000))).findings;
  // A host that reads in steps may leave one step unread.
  expect([cause, lostTokens]).toEqual(['fork-missed', expect.closeTo(17_000, -3)]);
  expect(findingsIn(fork(19_968))).toEqual([]);
});

test('so does one that records its requests', () => {
  const rows = recordsIn(fixture('claude-code/ferry-session.jsonl'));
  const [, copied] = claudeCodeFork(0);
  const first = rows.find(({ type }) => type === 'user');
  first.parentUuid = copied.uuid;
  const [{ usage }] = reportOn(linesOf(rows)).requests;
  expect(findingsIn([copied, ...rows])).toContain(`fork-missed ${usage.input + usage.cacheWrite}`);
});

test('it is not healthy, but it is no break and no fault of the prompts', () => {
  expect(reportOn(linesOf(codexFork(0)))).toMatchObject({
    health: 'losing',
    totals: { requests: 2, breaks: 0 },
    findings: [{ blame: 'setup' }],
  });
});

test('a history that was compacted before the fork could not have been read', () => {
  expect(findingsIn(codexFork(0, codex.row(6, 'compacted', {})))).toEqual([]);
});
