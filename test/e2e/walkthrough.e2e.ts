import { expect, test } from 'vitest';
import { terminalOf, useWorkbenchWithMock } from './support/recording';

let code, provider;
useWorkbenchWithMock((...started) => ([code, provider] = started));

/** Goes back to the walkthrough's tab, and presses a step's button. */
async function follow(title, button) {
  // A click on that tab while it is in front makes VS Code show its own walkthrough.
  const tab = code.page.locator('.tab', { hasText: /Welcome|Walkthrough/ });
  if ((await tab.getAttribute('aria-selected')) !== 'true') await tab.click();
  const step = code.page.locator('.getting-started-step', { hasText: title });
  await step.getByText(title).first().click();
  await step.getByText(button, { exact: true }).click();
}

test('with no folder open, Find in Source opens the sample’s line, and only that ticks the step', async () => {
  await code.closeFolder();
  await code.command('Welcome: Open Walkthrough');
  await code.pick('Get Started with Prefixbreak');
  const ticks = code.page.locator('.getting-started-step', { hasText: 'Find the line' }).locator('.complete');
  await follow('Find the line that wrote it', 'Find in Source');
  await code.page.locator('.notification-toast', { hasText: 'No log is open' }).waitFor();
  expect(await ticks.count()).toBe(0);
  await code.command('Notifications: Clear All Notifications');

  await follow('See where the money went', 'Open Sample Log');
  await code.selectedRow.waitFor();
  await follow('Jump to the character', 'Go to Divergence…');
  await code.pick('#9');
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ selected: '8' });
  await follow('Find the line that wrote it', 'Find in Source');
  await expect.poll(() => code.selectionIn('only')).toMatchObject({ selected: expect.stringContaining('message_id') });
  await code.page.locator('.tab', { hasText: /Welcome|Walkthrough/ }).click();
  await ticks.waitFor();

  await code.closeAll();
  await code.page.goto(code.server.url);
  await code.waitForEditors();
});

test('every step of the walkthrough works in order, with no key and no agent', async () => {
  await code.command('Welcome: Open Walkthrough');
  await code.pick('Get Started with Prefixbreak');
  await code.page.locator('.getting-started-step', { hasText: 'Record an agent' }).waitFor();

  await follow('Record an agent', 'Record in a Terminal');
  await code.view.getByText('Nothing has been recorded yet').waitFor();
  await expect.poll(() => terminalOf(code).innerText()).toContain('Prefixbreak records what you run here');
  await code.command('Prefixbreak: Stop Recording');
  await code.page.locator('.notification-toast', { hasText: 'Nothing was recorded' }).waitFor();
  await code.command('Notifications: Clear All Notifications');

  await follow('See where the money went', 'Open Sample Log');
  await expect.poll(() => code.view.locator('.findings').innerText()).toContain('message_id');

  await follow('Jump to the character', 'Go to Divergence…');
  const picture = code.page.locator('.getting-started-media img');
  await expect.poll(() => picture.evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
  await code.pick('#9');
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ selected: '8', isMarked: true });

  await follow('Find the line that wrote it', 'Find in Source');
  const results = code.page.locator('.search-view .linematch');
  await expect.poll(() => results.allInnerTexts()).toEqual([expect.stringContaining('"message_id": message.id')]);

  await follow('Prove the fix', 'Compare with Another Log…');
  await code.pick('With excerpts');
  await expect
    .poll(() => code.view.getByRole('heading').first().innerText())
    .toMatch(/sample-payload.jsonl → sample-fixed-payload/);
  expect(await code.view.locator('body').innerText()).toContain('Fixed: 3');
  expect(await code.view.locator('table').count()).toBeGreaterThan(0);
  expect(provider.calls).toEqual([]);
});
