import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { logWithChange } from '../support/chat';
import { useWorkbench } from './support/session';

let code;
useWorkbench((started) => (code = started));

const folderInput = () => code.page.locator('.quick-input-widget:visible input[type=text]');

async function exportToWorkspace() {
  await code.command('Prefixbreak: Export Redacted Log');
  await expect.poll(() => folderInput().inputValue()).toBe(`${code.server.workspace}/`);
  await code.page.getByRole('button', { name: 'Save Here' }).click();
  await code.page.getByRole('dialog').getByText('It still reveals').waitFor();
  await code.page.getByRole('button', { name: 'Open the Copy' }).click();
}

test('Export Redacted Log writes a copy with the same break, and never overwrites', async () => {
  const log = logWithChange('\nticket: 41', '\nticket: 42');
  const path = await code.openLog('private-payload.jsonl', log);
  await exportToWorkspace();
  await expect.poll(() => code.activeTab.innerText()).toContain('redacted-1');
  await code.view.locator('.row.break').waitFor();
  expect(readFileSync(join(code.server.workspace, 'redacted-1-payload.jsonl'), 'utf8')).not.toMatch(/ferry|ticket/);

  await exportToWorkspace();
  await expect.poll(() => code.activeTab.innerText()).toContain('redacted-2');
  expect(readFileSync(path, 'utf8')).toBe(log);
});
