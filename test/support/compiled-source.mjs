import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { build } from 'esbuild';

const SOURCE = resolve('src');
const CACHE = resolve('node_modules', '.cache');

/**
 * A Vite plugin that hands the tests the source as plain modules, which Node loads by itself. Vitest would turn each
 * use of an import into the call of a getter, which makes the tests a quarter slower.
 */
export function compiledSource() {
  let folder;
  return {
    name: 'compiled-source',
    enforce: 'pre',
    async buildStart() {
      mkdirSync(CACHE, { recursive: true });
      folder = mkdtempSync(join(CACHE, 'prefixbreak-'));
      const files = readdirSync(SOURCE, { recursive: true }).filter((name) => /\.tsx?$/.test(name));
      await build({
        entryPoints: files.map((name) => join(SOURCE, name)),
        outdir: folder,
        outbase: SOURCE,
        outExtension: { '.js': '.mjs' },
        bundle: true,
        splitting: true,
        format: 'esm',
        platform: 'node',
        packages: 'external',
        sourcemap: true,
        sourcesContent: false,
      });
    },
    resolveId(name, importer) {
      if (!importer || !name.startsWith('.')) return undefined;
      const path = relative(SOURCE, resolve(dirname(importer), name));
      if (path.startsWith('..')) return undefined;
      return [`${path}.mjs`, join(path, 'index.mjs')].map((file) => join(folder, file)).find(existsSync);
    },
    buildEnd: () => rmSync(folder, { recursive: true, force: true }),
  };
}
