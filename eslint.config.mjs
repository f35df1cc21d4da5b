import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** The folders of `src`. Each may import only from those before it in this list. */
const LAYERS = [
  'util',
  'log',
  'secrets',
  'apis',
  'formats',
  'prompt',
  'providers',
  'analysis',
  'carried',
  'replay',
  'account',
  'reading',
  'assessment',
  'present',
  'redaction',
  'rewritten-log',
  'overview',
  'recorder',
];
/** The programs built on those layers. Nothing imports them, and they do not import each other. */
const PROGRAMS = ['extension', 'webview', 'cli', 'sample'];
const NETWORK = ['node:http', 'node:https', 'node:http2', 'node:net', 'node:tls', 'node:dgram', 'node:dns', 'undici'];

/** These decide, and hand on data. */
const WORDLESS = ['analysis', 'carried', 'replay', 'account', 'reading', 'assessment', 'overview'];

/** The folders of `analysis`, which are ordered in the same way. */
const STAGES = ['differences', 'causes', 'divergences', 'linking', 'judging', 'findings'];

/** The rules for the files in a folder of `src`: those directly in it, or those in `subfolder`, which may be `*`. */
function importRules(folder, subfolder = undefined) {
  const after = (list, name) => (list.includes(name) ? list.slice(list.indexOf(name) + 1) : []);
  const forbid = (names, stepsUp) => ({
    regex: `^(\\.\\./){${stepsUp},}(${names.join('|')})(/|$)`,
    message: 'Imports point only up: see docs/architecture.md.',
  });
  // From a subfolder, `../overview` is a neighbour within the folder, and only `../../overview` is the layer.
  const others = [...after(LAYERS, folder), ...PROGRAMS].filter((other) => other !== folder);
  const patterns = [forbid(others, subfolder ? 2 : 1)];
  if (after(STAGES, subfolder).length > 0) patterns.push(forbid(after(STAGES, subfolder), 1));
  if (folder !== 'recorder') patterns.push({ group: NETWORK, message: 'Only src/recorder touches the network.' });
  if (WORDLESS.includes(folder))
    patterns.push({ group: ['@vscode/l10n'], message: 'Only src/present puts results into words.' });
  if (folder !== 'extension') patterns.push({ regex: '^vscode$', message: 'Only src/extension talks to VS Code.' });
  return {
    files: [`src/${folder}/${subfolder ? `${subfolder}/**/*` : '*'}`],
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
        {
          selector:
            ':matches(CallExpression, NewExpression)[callee.property.name=/^(push|unshift|splice|toSpliced|max|min|concat|assign|of|fromCharCode|fromCodePoint)$/] > SpreadElement',
          message: 'Each item becomes an argument, so a long list overflows the stack. Use a loop.',
        },
      ],
    },
  },
  [...LAYERS, ...PROGRAMS].flatMap((folder) => [importRules(folder), importRules(folder, '*')]),
  STAGES.map((stage) => importRules('analysis', stage)),
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  // These hand functions to a browser.
  { files: ['test/e2e/**', 'test/bench/**'], languageOptions: { globals: globals.browser } },
);
