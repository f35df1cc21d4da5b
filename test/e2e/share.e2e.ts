import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { logWithChange } from '../support/chat';
import { useWorkbench } from './support/session';

let code;
useWorkbench((started) => (code = started));

const saveInput = () => code.page.locator('.quick-input-widget:visible input[type=text]');

async function startExport(suggested) {
  await code.command('Prefixbreak: Export Redacted Log');
  await expect.poll(() => saveInput().inputValue()).toBe(join(code.server.workspace, suggested));
}

test('Export Redacted Log writes a copy with the same break, and never overwrites', async () => {
  const log = logWithChange('\nticket: 41', '\nticket: 42');
  const path = await code.openLog('private-payload.jsonl', log);
  await startExport('redacted-1-payload.jsonl');
  await code.page.keyboard.press('Enter');
  await code.page.getByRole('dialog').getByText('It still reveals').waitFor();
  await code.page.getByRole('button', { name: 'Open the Copy' }).click();
  await expect.poll(() => code.activeTab.innerText()).toContain('redacted-1');
  await code.view.locator('.row.break').waitFor();
  expect(readFileSync(join(code.server.workspace, 'redacted-1-payload.jsonl'), 'utf8')).not.toMatch(/ferry|ticket/);

  await startExport('redacted-2-payload.jsonl');
  await saveInput().fill(path);
  await code.page.keyboard.press('Enter');
  await code.page.locator('.quick-input-widget', { hasText: 'already exists' }).waitFor();
  await code.page.keyboard.press('Enter');
  await code.page.locator('.notification-toast', { hasText: 'is never overwritten' }).waitFor();
  expect(readFileSync(path, 'utf8')).toBe(log);
});
