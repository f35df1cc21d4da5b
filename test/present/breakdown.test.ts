import { expect, test } from 'vitest';
import { reportPage } from '../../src/present/reports/report';
import { PLAIN } from '../../src/present/reports/screen';
import { inTerminal } from '../../src/present/reports/write';
import { accountParts } from '../../src/present/words/breakdown';
import { linesOf } from '../support/chat';
import { ClaudeRows } from '../support/claude-rows';
import { PLANTED_KEY } from '../support/fixtures';
import { readingAt, reportOn, saved, sessionOn } from '../support/logs';
import { pi, readingOf } from '../support/sessions';

/** A result of 50,000 tokens comes in with the request on line 4, and two more requests read it. */
function sessionWith(tool) {
  const content = [{ type: 'tool_use', id: 'call', name: tool, input: {} }];
  return new ClaudeRows()
    .user()
    .reply(0, 10_000, { message: { content } })
    .results(1, 'tide '.repeat(30_000))
    .reply(10_000, 50_000)
    .user()
    .reply(60_000, 0)
    .user()
    .reply(60_000, 0);
}

test('the view lists what was carried, and a request’s card says what its new text cost later', async () => {
  const session = await sessionOn(sessionWith('mcp__tides__high').text);
  expect(session.summary().opensBreakdown).toBe(true);
  expect(session.breakdown().things).toMatchObject([
    { name: 'Results of the MCP server tides', amount: '~$0.030', place: { line: 4 } },
    { name: 'The starting context', amount: '~$0.009', place: { line: 2 } },
  ]);
  expect(session.costCard('r4').notes[0]).toMatch(/cost ~\$0\.030 over the rest of the session.*MCP server tides/);
  expect(session.costCard('r8').notes.join()).not.toContain('rest of the session');
});

test('a card is silent on new text that cost next to nothing later', async () => {
  const rows = new ClaudeRows().user().reply(0, 10_000).user().reply(10_000, 50).user().reply(10_050, 0);
  const session = await sessionOn(rows.text);
  const isTold = (row) => session.costCard(row).notes.join().includes('rest of the session');
  expect(['r2', 'r4'].map(isTold)).toEqual([true, false]);
});

test('a report says how soon a compaction paid, and advises none', () => {
  const rows = sessionWith('Bash').row('system', { subtype: 'compact_boundary' }).user().reply(10_000, 2000);
  const stdout = inTerminal(reportPage(readingOf(rows.rows)), PLAIN);
  expect(stdout).toContain('from 60k to 12k tokens, pays after about 4 requests');
  expect(stdout).not.toContain('autoCompactWindow');
});

test('a tool’s name is shown with no key and no control character', () => {
  const { text } = sessionWith(`\x1b[2J use ${PLANTED_KEY}`);
  const stdout = inTerminal(reportPage(readingAt(saved(text))), PLAIN);
  expect(stdout).toMatch(/Results of .* use /);
  expect(stdout.includes('\x1b')).toBe(false);
  expect(stdout + JSON.stringify(reportOn(text).carried)).not.toContain('NOT-A-REAL');
});

test('the parts add up as they are shown', () => {
  const parts = accountParts({ read: 0.334, firstSent: 0.333, output: 0.333, paidAgain: 0 }, false);
  expect(parts.map(({ amount }) => amount)).toEqual(['$0.33', '$0.34', '$0.33']);
});

test('a log of several sessions is not headed with the title of the first', async () => {
  const rowsOf = (id, start) => [
    pi.header({ id }),
    pi.user('a', null, start, `About ${id}`),
    pi.reply('b', 'a', start, 0, 9000),
  ];
  const titleOf = async (...rows) => (await sessionOn(linesOf(rows.flat()))).summary().identity.title;
  expect(await titleOf(rowsOf('tides', 1))).toBe('About tides');
  expect(await titleOf(rowsOf('tides', 1), rowsOf('berths', 9))).toBeUndefined();
});
