import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { linesOf } from '../support/chat';
import { ClaudeRows } from '../support/claude-rows';
import { PAUSED, transcript, writeFiles } from '../support/overview';
import { useWorkbench } from './support/session';

const SESSION = '.claude/projects/ferry/today.jsonl';

let code;
useWorkbench((started) => (code = started), {
  prepare: ({ home }) => writeFiles(home, { '.claude/projects/dock/paused.jsonl': transcript('paused', PAUSED) }),
});

const item = () => code.page.locator('.statusbar-item', { hasText: /Cache (\d|gone)/ });
const shown = () => expect.poll(async () => (await item().allInnerTexts()).join().trim(), { timeout: 30_000 });

function idleFor(seconds) {
  const start = new ClaudeRows(Date.now() - seconds * 1000, { cwd: code.server.workspace });
  // A log opens on its break, which here is not its latest request.
  const log = start.user().reply(0, 90_000).user().reply(0, 100_000).user().reply(100_000, 0);
  writeFiles(code.server.home, { [SESSION]: log.text });
  return log;
}

test('the overview offers the countdown, which appears, opens its session, and goes with the next request', async () => {
  const log = idleFor(185);
  await code.command('Prefixbreak: Show Overview');
  const offer = code.view.getByRole('button', { name: 'Warn me before a cache expires' });
  await offer.waitFor();
  expect(await item().count()).toBe(0);
  await offer.click();
  await code.closeAll();
  await shown().toMatch(/^Cache [01]:\d\d · \$0\.3[45]$/);

  await item().click();
  await expect.poll(() => code.activeTab.innerText()).toContain('today.jsonl');
  await expect.poll(() => code.selectedRow.innerText()).toContain('#3');
  log.time = Date.now();
  appendFileSync(join(code.server.home, SESSION), linesOf(log.user().reply(100_000, 100).rows.slice(-2)));
  await shown().toBe('');
  expect(await code.page.locator('.notification-toast').count()).toBe(0);
});

test('it stays on after a reload, says what going on costs, and can be stopped', async () => {
  await code.command('Prefixbreak: Watch Sessions');
  idleFor(400);
  await shown().toBe('Cache gone · $0.38 to continue');
  await code.page.reload();
  await shown().toBe('Cache gone · $0.38 to continue');
  await code.command('Prefixbreak: Stop Watching Sessions');
  await shown().toBe('');
});

test('an old countdown does not come back when it is turned on again', async () => {
  idleFor(400);
  await code.command('Prefixbreak: Watch Sessions');
  await shown().toMatch(/^Cache gone/);
  await code.command('Prefixbreak: Stop Watching Sessions');
  await shown().toBe('');
  idleFor(0);
  await code.command('Prefixbreak: Watch Sessions');
  await code.page.locator('.statusbar-item', { hasText: 'Watching' }).waitFor();
  await code.page.locator('.statusbar-item', { hasText: 'Watching' }).waitFor({ state: 'detached' });
  expect(await item().count()).toBe(0);
  idleFor(400);
  await item().click();
  await expect.poll(() => code.activeTab.innerText()).toContain('today.jsonl');
});

test('with no folder open, it watches the sessions of all folders', async () => {
  await code.closeFolder();
  await code.command('Prefixbreak: Watch Sessions');
  idleFor(400);
  await shown().toBe('Cache gone · $0.38 to continue');
});
