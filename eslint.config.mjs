import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';
import { noImportCircles } from './scripts/no-import-circles.mjs';

/** The folders of `src`. Each may import only from those before it in this list. */
const LAYERS = [
  'log',
  'secrets',
  'apis',
  'formats',
  'prompt',
  'providers',
  'analysis',
  'present',
  'places',
  'session',
  'redaction',
  'overview',
  'recorder',
];
/** The programs built on those layers. Nothing imports them, and they do not import each other. */
const PROGRAMS = ['extension', 'webview', 'cli', 'sample'];
const NETWORK = ['node:http', 'node:https', 'node:http2', 'node:net', 'node:tls', 'node:dgram', 'node:dns', 'undici'];

/** The folders of `analysis`, which are ordered in the same way. */
const STAGES = ['compare', 'causes', 'divergences', 'linking', 'judging', 'findings'];

function importRules(folder, stage = undefined) {
  const later = LAYERS.includes(folder) ? LAYERS.slice(LAYERS.indexOf(folder) + 1) : [];
  const forbidden = [...later, ...PROGRAMS, ...(stage ? STAGES.slice(STAGES.indexOf(stage) + 1) : [])].filter(
    (other) => other !== folder,
  );
  const patterns = [
    { regex: `^(\\.\\./)+(${forbidden.join('|')})(/|$)`, message: 'Imports point only up: see docs/architecture.md.' },
  ];
  if (folder !== 'recorder') patterns.push({ group: NETWORK, message: 'Only src/recorder touches the network.' });
  if (folder !== 'extension') patterns.push({ regex: '^vscode$', message: 'Only src/extension talks to VS Code.' });
  return {
    files: [`src/${folder}/${stage ? `${stage}/` : ''}**`],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
}

export default defineConfig(
  { ignores: ['dist', 'test-results'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { local: { rules: { 'no-import-circles': noImportCircles } } },
    rules: {
      'local/no-import-circles': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      'no-restricted-globals': ['error', 'fetch', 'WebSocket', 'XMLHttpRequest'],
      'no-restricted-syntax': [
        'error',
        { selector: '[name=/^(innerHTML|dangerouslySetInnerHTML)$/]', message: 'Log text stays text.' },
      ],
    },
  },
  [...LAYERS, ...PROGRAMS].map((folder) => importRules(folder)),
  STAGES.map((stage) => importRules('analysis', stage)),
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  // These hand functions to a browser.
  { files: ['test/e2e/**', 'test/bench/**'], languageOptions: { globals: globals.browser } },
);
