import { expect, test } from 'vitest';
import { useWorkbench } from './support/session';

let code;
useWorkbench((started) => (code = started), {
  settings: { 'workbench.activityBar.location': 'hidden', 'breadcrumbs.enabled': false },
});

const shoot = (name) => code.page.locator('.part.editor').screenshot({ path: `media/screenshots/${name}.png` });

test('the pictures in the README', async () => {
  await code.page.setViewportSize({ width: 1280, height: 1160 });
  await code.command('View: Toggle Primary Side Bar Visibility');
  await code.openSample();
  await code.request(5).hover({ position: { x: 380, y: 10 } });
  await code.view.getByRole('tooltip').waitFor();
  await shoot('log');

  await code.page.setViewportSize({ width: 1280, height: 800 });
  await code.command('Prefixbreak: Go to Divergence');
  await code.pick('#9');
  await expect.poll(() => code.selectionIn('modified')).toMatchObject({ selected: '8' });
  await code.page.locator('.editor-group-container.locked').waitFor();
  await code.page.locator('.monaco-diff-editor .char-insert').first().waitFor({ state: 'attached' });
  await code.page.mouse.move(0, 0);
  await shoot('diff');
});
