import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Linter } from 'eslint';
import { expect, test } from 'vitest';
import { noImportCircles } from '../../scripts/no-import-circles.mjs';
import { temporaryFolder } from '../support/logs';
import { writeFiles } from '../support/overview';

function complaintsAboutA(files) {
  const folder = temporaryFolder();
  writeFiles(folder, files);
  const path = join(folder, 'a.ts');
  const config = {
    files: ['**/*.ts'],
    plugins: { local: { rules: { circles: noImportCircles } } },
    rules: { 'local/circles': 'error' },
  };
  return new Linter({ cwd: folder }).verify(readFileSync(path, 'utf8'), config, path).map(({ message }) => message);
}

test.each(["import './b';", "export * from './b';", "export { b } from './b';", "await import('./b');"])(
  'the linter finds a circle through %s, an index and an import of types',
  (line) => {
    const files = { 'a.ts': line, 'b/index.ts': "import '../c';", 'c.tsx': "import type { A } from './a';" };
    expect(complaintsAboutA(files)).toEqual([expect.stringMatching(/here: b.index\.ts → c\.tsx → a\.ts$/)]);
  },
);

test('two ways to one file are no circle, and a circle further on is not this file’s', () => {
  const files = { 'a.ts': "import './b'; import './c';", 'b.ts': "import './c';", 'c.ts': "import './b';" };
  expect(complaintsAboutA(files)).toEqual([]);
});
