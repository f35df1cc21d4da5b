import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { inject } from 'vitest';

/** The command line as it is shipped. The first test that needs it builds it for all workers. */
export function builtCli() {
  const runFolder = inject('runFolder');
  const built = readdirSync(runFolder).find((name) => name.startsWith('built-'));
  const dist = join(built ? join(runFolder, built) : buildIn(runFolder), 'dist');
  return { path: join(dist, 'cli.js'), bundle: (name) => readFileSync(join(dist, name), 'utf8') };
}

/**
 * Builds the project in a folder of its own, so that a test neither depends on `dist` nor disturbs it. The result
 * is away from node_modules, as an installed package is. The folder gets its name only once the build is whole.
 */
function buildIn(parent) {
  const folder = mkdtempSync(join(parent, 'draft-'));
  for (const name of ['src', 'media', 'l10n', 'esbuild.mjs', 'package.json', 'tsconfig.json']) {
    cpSync(name, join(folder, name), { recursive: true });
  }
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'), 'junction');
  execFileSync(process.execPath, ['esbuild.mjs'], { cwd: folder });
  rmSync(join(folder, 'node_modules'));
  const built = join(parent, basename(folder).replace('draft-', 'built-'));
  renameSync(folder, built);
  return built;
}
