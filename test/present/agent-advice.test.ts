import { expect, test } from 'vitest';
import { digestLog } from '../../src/assessment/digest';
import { merge } from '../../src/assessment/merge';
import { linesOfOverview } from '../../src/present/overview/words';
import { PriceList } from '../../src/providers/rates';
import { linesOf } from '../support/chat';
import { pi } from '../support/sessions';
import { ClaudeRows } from '../support/claude-rows';
import { reportOn, saved, sessionOn } from '../support/logs';
import { HEALTHY, PAUSED, transcript } from '../support/overview';
import { userCanAvoid } from '../../src/analysis/causes/user-can-avoid';
import { agentAdvice, settingAdvice } from '../../src/present/words/agent-advice';
import { CAUSES } from '../../src/present/words/causes';

/** The items of an overview of these logs, in words. A log may be given with the index of its parent. */
async function linesOn(...logs) {
  const paths = logs.map((log) => saved([log].flat()[0]));
  const read = paths.map(async (path, index) => ({
    path,
    parent: Array.isArray(logs[index]) ? paths[logs[index][1]] : undefined,
    digest: await digestLog(path, new PriceList()),
  }));
  return linesOfOverview(merge(await Promise.all(read), undefined));
}

test.each([
  ['Claude Code', '"promptCacheTtl": "1h"'],
  ['pi', 'PI_CACHE_RETENTION=long'],
  ['OpenClaw', 'cacheRetention: "long"'],
])('%s’s own setting is advised only where it would have paid', (agent, setting) => {
  const advice = (savingIfLonger) => settingAdvice({ setup: { agent }, savingIfLonger, unit: 'dollars' });
  expect(advice(3)).toMatch(new RegExp(`^Set \`${setting}\``));
  expect(advice(-2)).toMatch(new RegExp(`^Do not set \`${setting}\`.* add \\$2.00`));
});

const pausedPi = (id, start) =>
  linesOf([
    pi.header({ id }),
    ...[pi.user('a', null, start, 'When?'), pi.reply('b', 'a', start + 1, 0, 10_000)],
    ...[pi.user('c', 'b', start + 900, 'And back?'), pi.reply('d', 'c', start + 901, 0, 10_000)],
  ]);

test('each agent has a step of its own, and one setting gets one advice', async () => {
  const lines = await linesOn(transcript('paused', PAUSED), pausedPi('main', 0), [pausedPi('helper', 10), 1]);
  expect(lines).toMatchObject([
    { amount: '−$0.120', advice: expect.stringMatching(/^Set `"promptCacheTtl/) },
    { advice: expect.stringMatching(/^Set `PI_CACHE_RETENTION/), item: { count: 2 } },
  ]);
});

test('advice on sessions and on their sub-agents names only the setting that it is about', async () => {
  const sessions = [transcript('paused', PAUSED), transcript('busy', HEALTHY)];
  const helper = transcript('helper', PAUSED, { isSidechain: true, agentId: 'helper' });
  for (const subAgent of [[helper, 0], helper]) {
    const [set, leave] = (await linesOn(...sessions, subAgent)).map(({ advice }) => advice);
    expect(set).toMatch(/^Set `"subagentPromptCacheTtl"(?!.*promptCacheTtl)/);
    expect(leave).toMatch(/^Do not set `"promptCacheTtl"(?!.*subagent)/);
  }
});

test.each([
  [{}, /^Set `"promptCacheTtl"(?!.*subagent)/],
  [{ isSidechain: true, agentId: 'helper' }, /^Set `"subagentPromptCacheTtl"(?!.*promptCacheTtl)/],
])('so does the report on one transcript: %j', (fields, advice) => {
  expect(reportOn(transcript('paused', PAUSED, fields)).items[0].advice).toMatch(advice);
});

test('a cause that is not visible leads to the agent’s own switch for whole requests', () => {
  expect(agentAdvice('Codex', { cause: 'not-visible' })).toContain('CODEX_ROLLOUT_TRACE_ROOT');
});

test.each(Object.keys(CAUSES).filter((cause) => cause !== 'not-visible'))(
  'the advice for %s says that there is nothing to fix just where that is so',
  (cause) => {
    expect(agentAdvice('Claude Code', { cause }).includes('nothing for you to fix')).toBe(!userCanAvoid(cause));
  },
);

test('the tools are the user’s doing, but not at a tool search or a compaction', () => {
  const advice = (fields) =>
    agentAdvice('Claude Code', { cause: 'tools-changed', break: { cause: 'tools-changed', ...fields } });
  expect(advice({})).toMatch(/^Connect MCP servers/);
  expect(advice({ circumstance: { kind: 'first-tool-search' } })).toMatch(/^There is nothing/);
  expect(advice({ compactionStage: 'after-compaction' })).toMatch(/^There is nothing/);
});

test('the log, its explanation and the overview give one advice, and the overview weighs all sessions', async () => {
  const paused = transcript('paused', PAUSED);
  const session = await sessionOn(paused);
  const [{ id, advice }] = session.summary().findings;
  expect(advice).toMatch(/^Set `"promptCacheTtl": "1h"`/);
  expect(session.document(session.tabForFinding(id).document.spec).text).toContain(advice.replaceAll('`', ''));
  expect(await linesOn(paused)).toMatchObject([{ amount: session.summary().findings[0].amount }]);
  const [{ advice: forAll }] = await linesOn(paused, transcript('busy', HEALTHY));
  expect(forAll).toMatch(/^Do not set .* add \$0\.1[01]/);
});

test('what the agent does by itself is not counted as something to fix', () => {
  const searched = ClaudeRows.warm().results(1, [{ type: 'tool_reference', tool_name: 'Book' }]);
  const { items, totals } = reportOn(searched.reply(0, 101_000).text);
  expect(items).toMatchObject([{ status: 'not-yours', reason: 'agent' }]);
  expect(totals).toMatchObject({ wastedFixable: 0, wastedByAgent: totals.wasted });
});

test('the overview names the setting for short lifetimes, although the costliest expiry already had an hour', async () => {
  const steps = [
    [0, 0, 400_000],
    [7200, 0, 401_000],
  ];
  const byTheHour = transcript('long', steps).replace(
    /"cache_creation_input_tokens":(\d+)/g,
    '$&,"cache_creation":{"ephemeral_1h_input_tokens":$1}',
  );
  expect(await linesOn(byTheHour, transcript('paused', PAUSED))).toMatchObject([
    { summary: expect.stringContaining('after 5 min'), advice: expect.stringContaining('promptCacheTtl') },
    { summary: expect.stringContaining('after 1 h'), advice: expect.stringMatching(/^After a long pause/) },
  ]);
});
