import { defineConfig } from 'vitest/config';
import { compiledSource } from './test/support/compiled-source.mjs';

const MINUTE = 60_000;
const inVsCode = {
  fileParallelism: false,
  hookTimeout: 3 * MINUTE,
  expect: { poll: { timeout: 20_000, interval: 100 } },
};

export default defineConfig({
  test: {
    // By default one core is left idle, which on two cores is half the machine.
    maxWorkers: '100%',
    projects: [
      {
        plugins: [compiledSource()],
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          testTimeout: 2 * MINUTE,
          hookTimeout: 2 * MINUTE,
          // Test files share a process, so the source is loaded and optimised once. A test must undo what it changes.
          isolate: false,
          // The tests make many short-lived objects, and every core is busy. So garbage is collected seldom, on one thread.
          execArgv: [
            '--min-semi-space-size=64',
            '--max-semi-space-size=64',
            '--initial-old-space-size=512',
            '--single-threaded-gc',
            '--no-allocation-site-pretenuring',
            '--no-flush-bytecode',
          ],
          restoreMocks: true,
          unstubEnvs: true,
          globalSetup: 'test/support/run-folder.ts',
        },
      },
      { test: { name: 'e2e', include: ['test/e2e/*.e2e.ts'], testTimeout: 3 * MINUTE, ...inVsCode } },
      { test: { name: 'screenshots', include: ['test/e2e/screenshots.ts'], testTimeout: 3 * MINUTE, ...inVsCode } },
      { test: { name: 'bench', include: ['test/bench/*.measure.ts'], testTimeout: 30 * MINUTE, ...inVsCode } },
    ],
  },
});
