// Installs the packaged extension in the first editor on the PATH, and opens the folder with the sample in it.
import { resolve } from 'node:path';
import { x } from 'tinyexec';

const EDITORS = {
  code: ['--new-window'],
  cursor: ['--new-window'],
  codium: ['--new-window'],
  'code-server': ['--bind-addr', '127.0.0.1:0', '--disable-telemetry', '--disable-update-check', '--open'],
};

// An editor may need another Node than this one, so the PATH is left alone.
const run = (program, ...args) =>
  x(program, args, { nodePath: false, throwOnError: true, nodeOptions: { stdio: 'inherit' } });

async function firstEditor() {
  for (const name of Object.keys(EDITORS)) {
    const result = await x(name, ['--version'], { nodePath: false }).then(undefined, () => undefined);
    if (result?.exitCode === 0) return name;
  }
  return undefined;
}

const editor = await firstEditor();
if (editor) {
  await run(editor, '--install-extension', 'prefixbreak.vsix', '--force');
  await run(editor, ...EDITORS[editor], resolve('dist'));
} else {
  await run(process.execPath, 'dist/cli.js', 'report', 'dist/sample-payload.jsonl');
  console.log(
    '\nThat is the sample in a terminal. For the tree and the diffs, get VS Code from https://code.visualstudio.com,' +
      '\nput its `code` command on your PATH, and run `npm start` again. Cursor, VSCodium and code-server work too.',
  );
}
