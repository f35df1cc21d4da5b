import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import ts from 'typescript';

const ENDINGS = ['.ts', '.tsx', '/index.ts'];

/** The file that a relative import names. Undefined for a package. */
function resolveImport(importer, specifier) {
  if (!specifier.startsWith('.')) return undefined;
  return ENDINGS.map((ending) => resolve(dirname(importer), specifier + ending)).find((path) => existsSync(path));
}

/** In an editor ESLint keeps running, so a file is read again when it has changed. */
const known = new Map();

function importsOf(file) {
  const modified = statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  if (modified === undefined) return [];
  if (known.get(file)?.modified !== modified) {
    const { importedFiles } = ts.preProcessFile(readFileSync(file, 'utf8'));
    known.set(file, {
      modified,
      imports: importedFiles.flatMap(({ fileName }) => resolveImport(file, fileName) ?? []),
    });
  }
  return known.get(file).imports;
}

/** A chain of imports from `file` to `goal`, with both ends, or undefined if there is none. */
function chainOfImports(file, goal, visited) {
  if (file === goal) return [file];
  if (visited.has(file)) return undefined;
  visited.add(file);
  for (const next of importsOf(file)) {
    const rest = chainOfImports(next, goal, visited);
    if (rest) return [file, ...rest];
  }
  return undefined;
}

/** An ESLint rule. Imports of types count too: a reader has to follow them just the same. */
export const noImportCircles = {
  meta: { type: 'problem', schema: [], messages: { circle: 'This import leads back here: {{chain}}' } },
  create(context) {
    const { filename } = context;
    const visited = new Set();
    const check = ({ source }) => {
      const imported = typeof source?.value === 'string' && resolveImport(filename, source.value);
      const chain = imported && chainOfImports(imported, filename, visited);
      if (!chain) return;
      const names = chain.map((file) => relative(dirname(filename), file));
      context.report({ node: source, messageId: 'circle', data: { chain: names.join(' → ') } });
    };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
    };
  },
};
