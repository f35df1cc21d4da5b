import { expect, test } from 'vitest';
import { useWorkbench } from './support/session';

let code;
useWorkbench((started) => (code = started));

test('the walkthrough shows its picture, and opens the sample', async () => {
  await code.command('Welcome: Open Walkthrough');
  await code.pick('Get Started with Prefixbreak');
  await code.page.locator('.getting-started-step', { hasText: 'See where the money went' }).click();
  const picture = code.page.locator('.getting-started-media img');
  await expect.poll(() => picture.evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
  await code.page.locator('.getting-started-step').getByText('Open Sample Log').click();
  await expect.poll(() => code.activeTab.innerText()).toContain('sample-payload.jsonl');
});
