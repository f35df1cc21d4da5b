import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const debug = process.argv.includes('--debug');
const common = {
  bundle: true,
  minify: !debug,
  sourcemap: debug && 'inline',
  outdir: 'dist',
  metafile: true,
  logLevel: 'warning',
};
// A library's ES modules come first, since what is not used of those can be left out.
const node = { ...common, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

const PRICES = '@pydantic/genai-prices';

/** The price data and the recorder are large, so each is one file in dist, which is loaded only where it is used. */
const sharedFiles = {
  name: 'shared-files',
  setup(builder) {
    builder.onResolve({ filter: new RegExp(`^${PRICES}$`) }, () => ({ path: './prices.js', external: true }));
    builder.onResolve({ filter: /^\.\/recorder$/ }, ({ kind }) =>
      kind === 'dynamic-import' ? { path: './recorder.js', external: true } : undefined,
    );
  },
};
const program = { ...node, supported: { 'dynamic-import': false }, plugins: [sharedFiles] };

/** The bundles hold other people's code, whose licences ask to travel with it. */
function notices(results) {
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const files = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(`${folder}/${file}`, 'utf8'))].join(
      '\n\n',
    );
  });
}

rmSync('dist', { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...program,
    entryPoints: {
      extension: 'src/extension/main.ts',
      worker: 'src/extension/worker.ts',
      'export-worker': 'src/extension/export-worker.ts',
    },
    external: ['vscode'],
  }),
  build({
    ...program,
    entryPoints: {
      'overview-worker': 'src/overview/worker.ts',
      'overview-thread': 'src/extension/overview/thread.ts',
      'watch-thread': 'src/extension/watch/thread.ts',
    },
  }),
  build({ ...node, entryPoints: { recorder: 'src/recorder/recorder.ts', prices: PRICES } }),
  build({
    ...program,
    entryPoints: { cli: 'src/cli/main.ts' },
    banner: { js: '#!/usr/bin/env node' },
  }),
  build({
    ...common,
    entryPoints: {
      webview: 'src/webview/main.tsx',
      view: 'media/view.css',
      'overview/webview': 'src/webview/overview/main.tsx',
      'overview/view': 'media/overview.css',
    },
    target: 'chrome130',
    // A view loads no files: see src/extension/page.ts.
    loader: { '.ttf': 'dataurl' },
  }),
]);
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', notices(results).join(`\n\n${'-'.repeat(80)}\n\n`));

const generator = await build({ ...node, entryPoints: ['src/sample/sample-log.ts'], format: 'esm', write: false });
const { sampleLog, fixedSampleLog } = await import(
  `data:text/javascript,${encodeURIComponent(generator.outputFiles[0].text)}`
);
writeFileSync('dist/sample-payload.jsonl', sampleLog());
writeFileSync('dist/sample-fixed-payload.jsonl', fixedSampleLog());
cpSync('media/sample-source', 'dist/sample-source', { recursive: true });
