import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** Data flows down this list, and imports point only up it. */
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
const SHELLS = ['extension', 'webview', 'cli', 'sample'];
const NETWORK = ['node:http', 'node:https', 'node:http2', 'node:net', 'node:tls', 'node:dgram', 'node:dns', 'undici'];

/** The same within `analysis`. */
const STAGES = ['compare', 'causes', 'divergences', 'linking', 'judging', 'findings'];

function importRules(folder, stage = undefined) {
  const below = LAYERS.includes(folder) ? LAYERS.slice(LAYERS.indexOf(folder) + 1) : [];
  const closed = [...below, ...SHELLS, ...(stage ? STAGES.slice(STAGES.indexOf(stage) + 1) : [])].filter(
    (other) => other !== folder,
  );
  const patterns = [
    { regex: `^(\\.\\./)+(${closed.join('|')})(/|$)`, message: 'Imports point only up: see docs/architecture.md.' },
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
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      'no-restricted-globals': ['error', 'fetch', 'WebSocket', 'XMLHttpRequest'],
      'no-restricted-syntax': [
        'error',
        { selector: '[name=/^(innerHTML|dangerouslySetInnerHTML)$/]', message: 'Log text stays text.' },
      ],
    },
  },
  [...LAYERS, ...SHELLS].map((folder) => importRules(folder)),
  STAGES.map((stage) => importRules('analysis', stage)),
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  // These hand functions to a browser.
  { files: ['test/e2e/**', 'test/bench/**'], languageOptions: { globals: globals.browser } },
);
