import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useWorkbench } from './support/session';

function commitAndChange({ workspace }) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=', ...args], { cwd: workspace });
  const path = join(workspace, 'webhook-payload.jsonl');
  writeFileSync(path, '{"event":"opened"}\n');
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--message', 'Add a payload');
  writeFileSync(path, '{"event":"closed"}\n');
}

let code;
// Git is off in Restricted Mode.
useWorkbench((started) => (code = started), { args: ['--disable-workspace-trust'], prepare: commitAndChange });

test('Source Control shows its usual text diff of a file that is named like a log', async () => {
  await code.page.keyboard.press('Control+Shift+G');
  await code.page.locator('.scm-view .resource', { hasText: 'webhook-payload.jsonl' }).click();
  const diff = code.page.locator('.monaco-diff-editor');
  await expect.poll(() => diff.allInnerTexts()).toEqual([expect.stringMatching(/opened[^]*closed/)]);
});
