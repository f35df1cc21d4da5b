import { afterAll, afterEach, beforeAll } from 'vitest';
import { LAPTOP, Workbench } from './workbench';

/** One VS Code for a file of tests, with its editors closed and its window reset between them. A failure leaves a screenshot. */
export function useWorkbench(onStarted, options = {}) {
  let workbench;
  beforeAll(async () => onStarted((workbench = await Workbench.start(options))));
  afterEach(async ({ task }) => {
    if (task.result?.state === 'fail')
      await workbench.page.screenshot({ path: `test-results/${task.name.replace(/\W+/g, '-')}.png` });
    await workbench.page.setViewportSize(LAPTOP);
    await workbench.closeAll();
  });
  afterAll(() => workbench?.stop());
}
