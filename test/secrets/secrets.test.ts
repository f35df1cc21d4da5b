import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { restoreViewState } from '../../src/present/view/state';
import { Chat, linesOf, logWithChange } from '../support/chat';
import { PLANTED_KEY } from '../support/fixtures';
import { fixture, runReport, saved, sessionAt } from '../support/logs';

const TAIL = PLANTED_KEY.slice(-12);

/** Every report, view and document that the log gives rise to. */
async function allThatIsShown(path) {
  const session = await sessionAt(path);
  const { rows } = session.page({ shape: restoreViewState({}), first: 0, count: 99, anchor: '', selected: '' });
  const tabs = rows.flatMap(({ id }) => [
    session.tabForBreak(id),
    session.tabForRequest(id, 'prompt'),
    session.tabForRequest(id, 'json'),
  ]);
  return JSON.stringify([
    [[], ['--json'], ['--markdown', '--excerpts']].map((flags) => runReport(path, ...flags)),
    [session.status(), session.divergencePicks(''), session.requestPicks('')],
    rows.map((row) => [row, session.details(row.id), session.costCard(row.id)]),
    tabs.flatMap((tab) => [tab?.left, tab?.right, tab?.document]).map((side) => side && session.document(side.spec)),
  ]);
}

test.each([
  ['claude-trace.jsonl', 'claude-trace.jsonl'],
  ['claude-tap.jsonl', 'claude-tap.jsonl'],
  ['openclaw-cut/logs/anthropic-payload.jsonl', 'openclaw-cut/logs/cache-trace.jsonl'],
])('the key beside the requests of %s is never shown', async (log, holder) => {
  expect(readFileSync(fixture(holder), 'utf8')).toContain(TAIL);
  expect(await allThatIsShown(fixture(log))).not.toContain(TAIL);
});

const withFields = (fields) => linesOf(Chat.warm().records.map((record) => ({ ...record.request, ...fields })));
const withHeaders = (headers) => (chat) => (chat.tools[0].headers = headers);
const withInput = (input) => (chat) => (chat.messages[1].content[0].input = input);

test.each([
  ['on a bad line', `{"headers":{"x-api-key":"${PLANTED_KEY}"\n${Chat.warm().log}`],
  ['in the only line, which is bad', `{"apiKey":"${PLANTED_KEY}",}\n`],
  ['in the fields of a body', withFields({ api_key: TAIL, extra_headers: { 'X-Gateway': TAIL } })],
  ['in the user’s words', new Chat().ask(`Use ${PLANTED_KEY} please`).send('miss').log],
  ['as the value that changed', logWithChange(`key ${PLANTED_KEY.replace('03', '02')} ok`, `key ${PLANTED_KEY} ok`)],
  ['that rotates', logWithChange(`Bearer 1f${TAIL}`, `Bearer 2e${TAIL}`)],
  ['far into a long token', logWithChange(`eyJ${'a'.repeat(900)}.1${TAIL}`, `eyJ${'a'.repeat(900)}.2${TAIL}`)],
  ...[{ token: `1${TAIL}` }, {}].map((headers) => [
    `among a tool’s headers, after ${Object.keys(headers).length}`,
    new Chat()
      .change(withHeaders(headers))
      .ask()
      .send('miss')
      .change(withHeaders({ token: `2${TAIL}` }))
      .ask()
      .send('miss').log,
  ]),
  ['just before a change', logWithChange(`Authorization: Bearer ${TAIL} 1`, `Authorization: Bearer ${TAIL} 2`)],
  [
    'in a tool’s input that changed',
    Chat.warm()
      .change(withInput({ password: `a${TAIL}` }))
      .ask()
      .send('miss')
      .change(withInput({ password: `b${TAIL}` }))
      .ask()
      .send('miss').log,
  ],
])('a key %s is never shown', async (_, log) => {
  expect(log).toContain(TAIL);
  expect(await allThatIsShown(saved(log))).not.toContain(TAIL);
});
