import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nameOnTopLog } from '../support/support-bot';
import { useWorkbench } from './support/session';

let code;
useWorkbench((started) => (code = started));

test('a step leads to its preview, which is there again after a reload', async () => {
  await code.openLog('bot-payload.jsonl', nameOnTopLog());
  await expect.poll(() => code.view.locator('main').innerText()).toMatch(/spent\. About \$[\d.]+ with one fix/);
  await code.view.getByRole('button', { name: 'Preview Fix' }).click();
  await expect.poll(() => code.activeTab.innerText()).toContain('Fix 1 on #');
  const diff = () => code.page.locator('.monaco-diff-editor').innerText();
  await expect.poll(diff).toMatch(/You\sare\stalking\sto/);
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ selected: '┄┄ the fix starts here ┄┄' });
  await code.reload();
  await expect.poll(diff).toMatch(/You\sare\stalking\sto/);
});

test('Export Rewritten Requests writes a private file that has nothing left to fix', async () => {
  await code.openLog('bot-payload.jsonl', nameOnTopLog());
  await code.command('Prefixbreak: Export Rewritten Requests');
  const folderInput = code.page.locator('.quick-input-widget:visible input[type=text]');
  await expect.poll(() => folderInput.inputValue()).toBe(`${code.server.workspace}/`);
  await code.page.getByRole('button', { name: 'Save Here' }).click();
  await code.page.getByRole('dialog').getByText('only you read it').waitFor();
  await code.page.getByRole('button', { name: 'Open the Copy' }).click();
  await expect.poll(() => code.activeTab.innerText()).toContain('rewritten-1');
  await expect.poll(() => code.view.locator('main').innerText()).toContain('the prompts show nothing to fix');

  const path = join(code.server.workspace, 'rewritten-1-payload.jsonl');
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(readFileSync(path, 'utf8').trim().split('\n')).toHaveLength(12);
});

test('an opening request opens the diff against the conversation that it could have read', async () => {
  await code.openLog('bot-payload.jsonl', nameOnTopLog());
  await code.view.locator('.row.break', { hasText: 'Could have read' }).first().click();
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ selected: 'B' });
});

test('Copy Fix Instructions asks which fix, and copies it', async () => {
  await code.openSample();
  await code.command('Prefixbreak: Copy Fix Instructions');
  await code.pick('message_id');
  await expect.poll(() => code.clipboard()).toMatch(/12849[^]*12850[^]*Search your source for: `message_id`/);
});

test('on a laptop the first three lines are in sight, and the tree keeps its half', async () => {
  await code.openSample();
  const lines = code.view.locator('.finding-list > li');
  const hiddenHeight = async () => {
    const [last, toolbar] = [await lines.nth(2).boundingBox(), await code.view.locator('.toolbar').boundingBox()];
    return Math.max(0, Math.floor(last.y + last.height - toolbar.y));
  };
  await expect.poll(hiddenHeight).toBe(0);
  await lines.nth(2).locator('.finding').click();
  await lines.nth(2).locator('.advice').waitFor();
  const [tree, whole] = [code.view.getByRole('treegrid'), code.view.locator('main')];
  expect((await tree.boundingBox()).height).toBeGreaterThanOrEqual((await whole.boundingBox()).height / 2);
  await code.view.getByRole('button', { name: 'Show all' }).click();
  await expect.poll(hiddenHeight).toBe(0);
});

test('a long piece of advice leaves the timeline in sight', async () => {
  await code.openSample();
  await code.view.locator('.finding', { hasText: 'changes between requests' }).click();
  await code.view.locator('.finding[aria-pressed=true] .advice').waitFor();
  await code.resizeView(720, 520);
  expect(await code.view.locator('.bars').isVisible()).toBe(true);
});
