import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { fixture } from '../support/logs';
import { findProgram } from './support/code-server';
import { useWorkbench } from './support/session';

let code;
useWorkbench((started) => (code = started));

async function expectDiffOnTheDigit() {
  await code.view.locator('.row.break').first().click();
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ lead: 'message_id: 1284', selected: '8' });
}

test('Open Log finds a Copilot Chat session, and its break opens a diff', async () => {
  const folder = '.config/Code/User/workspaceStorage/a/GitHub.copilot-chat/debug-logs/ferry';
  cpSync(fixture('copilot'), join(code.server.home, folder), { recursive: true });
  await code.command('Prefixbreak: Open Log');
  await code.pick('When is the last boat tonight?');
  await expectDiffOnTheDigit();
});

test('a break in a HAR opens a diff', async () => {
  await code.command('Prefixbreak: Open Log');
  code.put('ferry.har', { copyOf: fixture('ferry.har') });
  await code.pick('Browse');
  const input = code.page.locator('.quick-input-widget:visible input[type=text]');
  await expect.poll(() => input.inputValue()).toMatch(/\/$/);
  await input.fill(`${code.server.workspace}/`);
  await code.pick('ferry.har');
  await expectDiffOnTheDigit();
});

test('Open Log opens one session of a store', async (context) => {
  const node = join(dirname(findProgram('code-server')), 'node');
  context.skip(parseInt(execFileSync(node, ['-p', 'process.versions.node'])) < 22, 'needs Node 22');
  const { messages } = JSON.parse(readFileSync(fixture('opencode-export.json'), 'utf8'));
  const sql = [
    readFileSync(fixture('opencode-store.sql'), 'utf8'),
    "INSERT INTO session VALUES ('ses_ferry', NULL, '/work/ferry', 'Boats', 1, 1);",
    ...messages.map(
      ({ info }, at) => `INSERT INTO message VALUES (${at}, 'ses_ferry', ${at}, ${at}, '${JSON.stringify(info)}');`,
    ),
  ];
  const folder = join(code.server.home, '.local/share/opencode');
  mkdirSync(folder, { recursive: true });
  const script = "new (require('node:sqlite').DatabaseSync)(process.argv[1]).exec(process.argv[2])";
  execFileSync(node, ['--no-warnings', '-e', script, join(folder, 'opencode.db'), `\n${sql.join('\n')}`]);
  await code.command('Prefixbreak: Open Log');
  await code.pick('Boats');
  await expect.poll(() => code.view.locator('.row.break').count()).toBe(1);

  await code.command('Prefixbreak: Reopen as Text');
  await code.page.locator('.notification-toast', { hasText: 'has no text file' }).waitFor();
  expect(await code.rows.first().isVisible()).toBe(true);
});
