import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';

/** The first argument of every call of `t` in the source. One that is not a plain string comes as its code. */
export function translatedStrings() {
  const strings = new Set();
  const visit = (node) => {
    if (ts.isCallExpression(node) && ts.isIdentifier(node.expression) && node.expression.text === 't') {
      const [first] = node.arguments;
      strings.add(ts.isStringLiteralLike(first) ? first.text : first.getText());
    }
    ts.forEachChild(node, visit);
  };
  for (const name of readdirSync('src', { recursive: true })
    .filter((path) => /\.tsx?$/.test(path))
    .sort()) {
    const source = readFileSync(join('src', name), 'utf8');
    if (/\bt\(/.test(source)) visit(ts.createSourceFile(name, source, ts.ScriptTarget.Latest, true));
  }
  return [...strings];
}
