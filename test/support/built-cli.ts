import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/**
 * Builds the project in a folder of its own, so that a test neither depends on `dist` nor disturbs it. The result
 * is away from node_modules, as an installed package is. Call `remove` when done.
 */
export function buildCli() {
  const folder = mkdtempSync(join(tmpdir(), 'prefixbreak-build-'));
  for (const name of ['src', 'media', 'l10n', 'esbuild.mjs', 'package.json', 'tsconfig.json']) {
    cpSync(name, join(folder, name), { recursive: true });
  }
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'), 'junction');
  execFileSync(process.execPath, ['esbuild.mjs'], { cwd: folder });
  rmSync(join(folder, 'node_modules'));
  return {
    path: join(folder, 'dist/cli.js'),
    bundle: (name) => readFileSync(join(folder, 'dist', name), 'utf8'),
    remove: () => rmSync(folder, { recursive: true }),
  };
}
