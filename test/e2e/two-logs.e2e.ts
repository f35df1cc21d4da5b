import { expect, test } from 'vitest';
import { logWithChange } from '../support/chat';
import { useWorkbench } from './support/session';

let code;
useWorkbench((started) => (code = started), { settings: { 'workbench.editor.enablePreview': false } });

const tabsIn = (group) => code.page.locator('.editor-group-container').nth(group).locator('.tab');

/** Leaves B's view on the left and A's diff on the right. */
async function openDiffOfAThenB() {
  await code.openLog('a-payload.jsonl', logWithChange('id: 1', 'id: 2'));
  await code.view.locator('.row.break').click();
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ selected: '2' });
  await code.page.locator('.editor-group-container.locked').waitFor();
  await code.openFile(code.put('b-payload.jsonl', logWithChange('id: 3', 'id: 4')));
  await expect
    .poll(() => tabsIn(0).allInnerTexts())
    .toEqual([expect.stringContaining('a-payload'), expect.stringContaining('b-payload')]);
  await expect.poll(() => code.view.locator('.row.break').innerText()).toContain('4');
}

test('the next log opens beside the diff, and a button acts on its own log', async () => {
  await openDiffOfAThenB();
  const title = code.page.locator('.quick-input-title:visible');
  for (let round = 0; round < 4; round++) {
    await code.page.locator('.editor.modified').click();
    await code.view.getByRole('button', { name: 'Export Report…' }).click();
    await expect.poll(() => title.innerText()).toBe('b-payload.jsonl');
    if (round < 3) await code.page.keyboard.press('Escape');
  }
  await code.pick('Places and figures only');
  await expect.poll(() => code.editorText()).toContain('# Prompt cache report: `b-payload.jsonl`');
  await code.command('View: Revert and Close Editor');
});

test('a command in a diff acts on that diff’s log, and brings its tree forward', async () => {
  await openDiffOfAThenB();
  await code.page.locator('.editor.modified').click();
  await code.command('Prefixbreak: Show Request');
  await expect.poll(() => code.activeTab.innerText()).toContain('Request #2 · a-payload.jsonl');
  await expect.poll(() => tabsIn(0).and(code.page.locator('.active')).innerText()).toContain('a-payload');
});

test('no locked group is left behind when the diff is closed last', async () => {
  await openDiffOfAThenB();
  for (let left = 2; left >= 0; left--) {
    await tabsIn(0).first().click({ button: 'middle' });
    await expect.poll(() => code.page.locator('.tab').count()).toBe(left);
  }
  await expect.poll(() => code.page.locator('.editor-group-container.locked').count()).toBe(0);
});
