import { expect, test } from 'vitest';
import { run } from '../replay/support/application';
import { wellWritten, withFault } from '../replay/support/shapes';
import { linesOf } from '../support/chat';
import { useWorkbench } from './support/session';

let code;
useWorkbench((started) => (code = started));

const BOT = withFault(wellWritten('support bot', 'anthropic', 1, { style: 'lines', conversations: 3 }), 'a clock');
const CLASSIFIER = withFault(
  wellWritten('classifier', 'anthropic', 2, { style: 'lines', conversations: 8 }),
  'a name in the rules',
);
const LOG = linesOf(run([BOT, CLASSIFIER]).records);

test('a month is projected as the user types, takes no room before, and is in the exported report', async () => {
  await code.openLog('month-payload.jsonl', LOG);
  const line = code.view.locator('.monthly');
  expect(await line.count()).toBe(0);
  await code.view.getByRole('button', { name: 'Project to a month' }).click();
  await code.view.getByLabel('Requests a month').fill('250k');
  await code.page.keyboard.press('Enter');
  await expect.poll(() => line.innerText()).toMatch(/^Projected to 250,000 such requests a month: \$[\d,]+\. Fixing/);
  expect(await line.locator('input').count()).toBe(0);

  await code.view.getByRole('button', { name: 'Export Report…' }).click();
  await code.pick('Places and figures only');
  await expect.poll(() => code.editorText()).toContain('Projected to 250,000 such requests a month');
  await code.command('View: Revert and Close Editor');
});

test('the list and the tree are narrowed to one application', async () => {
  await code.openLog('two-payload.jsonl', LOG);
  await code.view.getByRole('button', { name: 'Filter by application, conversation or cause' }).click();
  await code.view.getByRole('combobox', { name: 'Application' }).selectOption({ index: 2 });
  await expect
    .poll(() => code.view.locator('.row.conversation').allInnerTexts())
    .toEqual([expect.stringContaining('Single calls')]);
  expect(await code.view.locator('.finding').allInnerTexts()).toEqual([expect.stringContaining('You are talking to')]);
});
