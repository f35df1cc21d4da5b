import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { inject } from 'vitest';

let built;

/** The command line as it is shipped. It is built when it is first needed, once for each worker. */
export const builtCli = () => (built ??= buildCli());

/**
 * Builds the project in a folder of its own, so that a test neither depends on `dist` nor disturbs it. The result
 * is away from node_modules, as an installed package is.
 */
function buildCli() {
  const folder = mkdtempSync(join(inject('runFolder'), 'build-'));
  for (const name of ['src', 'media', 'l10n', 'esbuild.mjs', 'package.json', 'tsconfig.json']) {
    cpSync(name, join(folder, name), { recursive: true });
  }
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'), 'junction');
  execFileSync(process.execPath, ['esbuild.mjs'], { cwd: folder });
  rmSync(join(folder, 'node_modules'));
  return {
    path: join(folder, 'dist/cli.js'),
    bundle: (name) => readFileSync(join(folder, 'dist', name), 'utf8'),
  };
}
