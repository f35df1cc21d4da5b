import { linkSync } from 'node:fs';
import { join } from 'node:path';
import axe from 'axe-core';
import { expect, test } from 'vitest';
import { RESULTS, writeTranscript } from '../bench/transcripts';
import { logWithChange } from '../support/chat';
import { ClaudeRows } from '../support/claude-rows';
import { HEALTHY, PAUSED, transcript, writeFiles } from '../support/overview';
import { useWorkbench } from './support/session';

const onDay = (day, steps) => steps.map(([second, ...rest]) => [second + day * 86_400, ...rest]);

function writeSessions({ home }) {
  const projects = join(home, '.claude', 'projects');
  const title = 'Why is the evening sailing overbooked, and what should the booking page say when it is?';
  writeFiles(projects, {
    'ferry/long.jsonl': transcript('long', [...PAUSED, [5000, 0, 100_000]], { title }),
    'ferry/long/subagents/agent-1.jsonl': transcript('helper', HEALTHY),
    'ferry/switch.jsonl': transcript('switch', onDay(9, [...HEALTHY, [20, 0, 100_000, 'claude-opus-4-6']])),
    'dock/unpriced.jsonl': transcript('unpriced', onDay(4, [[0, 0, 9000, 'ferry-1']]), { cwd: '/work/dock' }),
    'dock/damaged.jsonl': 'stray text\n',
  });
  for (const day of [2, 3, 6])
    writeFiles(projects, {
      [`dock/${day}.jsonl`]: transcript(`day ${day}`, onDay(day, HEALTHY), { cwd: '/work/dock' }),
    });
  writeFiles(home, { '.prefixbreak/run.jsonl': logWithChange('id: 1', 'id: 2') });
}

let code;
useWorkbench((started) => (code = started), { prepare: writeSessions });

const button = (name) => code.view.getByRole('button', { name });
const summary = () => code.view.locator('.summary').innerText();

async function showOverview() {
  await code.command('Prefixbreak: Show Overview');
  await expect.poll(summary).toContain('7 sessions');
  await button('Read again').waitFor();
}

test('a finding leads to its diff, and neither view loads a file', async () => {
  const files = [];
  code.page.on('request', (request) => files.push(request.url()));
  await showOverview();
  expect(await summary()).toMatch(/spent[^]*4 breaks[^]*1 file could not be read/);
  await code.view.locator('.finding', { hasText: /from 1 to 2/ }).click();
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ selected: '2' });
  expect(files.filter((url) => /prefixbreak[^/]*\/dist\//.test(url))).toEqual([]);
});

test('by keyboard, a session opens at its costliest break, with its sub-agents’ figure', async () => {
  await showOverview();
  await button(/^Why is the evening sailing/).focus();
  await code.page.keyboard.press('Enter');
  await expect.poll(() => code.activeTab.innerText()).toContain('Why #3 missed');
  await expect.poll(summary).toContain('more in 1 sub-agent');
});

test.each([
  ['Default Light Modern', 'vscode-light'],
  ['Default High Contrast', 'vscode-high-contrast'],
  ['Default Dark Modern', 'vscode-dark'],
])('in %s, wide and narrow, axe finds nothing and nothing runs over the edge', async (theme, kind) => {
  await code.configure({ 'workbench.colorTheme': theme });
  await showOverview();
  const body = code.view.locator('body');
  await expect.poll(() => body.getAttribute('data-vscode-theme-kind')).toBe(kind);
  await button('1 file could not be read').click();
  await button('Where the money went').click();
  await body.evaluate((_, source) => void (0, eval)(source), axe.source);
  for (const width of [1000, 300]) {
    await code.resizeView(width, 900);
    await code.page.screenshot({ path: `test-results/overview-${kind}-${width}.png` });
    const violations = await body.evaluate(async () =>
      (await globalThis.axe.run()).violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.target)}`),
    );
    expect(violations).toEqual([]);
    expect(await code.view.locator('main').evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
  }
});

test('a period narrows it', async () => {
  code.put('old/a.jsonl', transcript('old', onDay(-9000, HEALTHY)));
  await code.page.getByRole('treeitem', { name: 'old' }).click({ button: 'right' });
  await code.menu('Show Overview');
  await expect.poll(summary).toContain('spent in 1 session');
  await code.view.getByRole('combobox', { name: 'Period' }).selectOption({ label: 'Last 7 days' });
  await expect.poll(summary).toContain('No requests since');
  await button('Show all time').click();
  await expect.poll(summary).toContain('spent in 1 session');
});

test('the costliest thing carried opens the request with which it came in, and says what that cost', async () => {
  const call = { message: { content: [{ type: 'tool_use', id: 'call', name: 'Bash', input: {} }] } };
  const rows = new ClaudeRows().user().reply(0, 10_000, call).results(1, 'tide '.repeat(30_000)).reply(10_000, 50_000);
  for (let turn = 0; turn < 20; turn++) rows.user().reply(60_000, 0);
  code.put('carried/a.jsonl', rows.text);
  await code.page.getByRole('treeitem', { name: 'carried' }).click({ button: 'right' });
  await code.menu('Show Overview');
  await button(/^~\$0\.30 Results of Bash/).click();
  await expect.poll(() => code.selectedRow.innerText()).toContain('#2');
  await expect.poll(() => code.view.getByRole('tooltip').innerText()).toContain('~$0.30 over the rest of the session');

  await button('Where the money went').click();
  await button(/The starting context/).click();
  await expect.poll(() => code.selectedRow.innerText()).toContain('#1');
});

test('a model with no price leads to the setting', async () => {
  await showOverview();
  await button('Set prices').click();
  await expect.poll(() => code.page.locator('.settings-editor').innerText()).toContain('Prefixbreak: Prices');
});

test('it comes back after a reload, with its folder and its period', async () => {
  code.put('kept/a.jsonl', transcript('kept', onDay(-9000, HEALTHY)));
  await code.page.getByRole('treeitem', { name: 'kept' }).click({ button: 'right' });
  await code.menu('Show Overview');
  const period = code.view.getByRole('combobox', { name: 'Period' });
  await period.selectOption({ label: 'Last 7 days' });
  await expect.poll(summary).toContain('No requests since');

  await code.reload();
  await expect.poll(summary).toContain('No requests since');
  expect(await period.inputValue()).toBe('7');
  await period.selectOption({ label: 'All time' });
  await expect.poll(summary).toContain('spent in 1 session');
  await code.waitForExtension();
});

test('a small view of a healthy session still shows what its sub-agents lost', async () => {
  code.put('parent-payload/subagents/agent-1.jsonl', transcript('paused sub-agent', PAUSED));
  await code.openLog('parent-payload.jsonl', transcript('parent', HEALTHY));
  await code.resizeView(500, 600);
  await expect.poll(summary).toMatch(/Its sub-agents are losing money: \$0\.3[45][^]*\$0\.78 more in 1 sub-agent/);
  const [link, filter] = [
    await button('agent-1.jsonl').boundingBox(),
    await code.view.getByRole('search').boundingBox(),
  ];
  expect(link.y + link.height).toBeLessThanOrEqual(filter.y);
});

test('it fills in as it reads, and can be stopped', async () => {
  const first = code.put('many/0.jsonl', '');
  writeTranscript(first, { requests: 1000, result: RESULTS.small });
  for (let copy = 1; copy < 200; copy++) linkSync(first, first.replace(/0(?=\.jsonl$)/, copy));
  await code.page.getByRole('treeitem', { name: 'many' }).click({ button: 'right' });
  await code.menu('Show Overview');
  await expect.poll(summary).toMatch(/1 session[^]*so far: \d+ of 200 logs read/);
  await button('Stop reading').click();
  await expect.poll(summary).toMatch(/1 session[^]*Stopped after \d+ of 200 logs/);
});
