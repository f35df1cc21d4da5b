// Installs the packaged extension in the first editor on the PATH, and opens the folder with the sample in it.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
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

/** Where code-server takes its password from, in its own order. */
function passwordHint({ HASHED_PASSWORD, PASSWORD, CODE_SERVER_CONFIG, XDG_CONFIG_HOME }) {
  if (HASHED_PASSWORD || PASSWORD) return `the one you set in $${HASHED_PASSWORD ? 'HASHED_PASSWORD' : 'PASSWORD'}`;
  const file = CODE_SERVER_CONFIG || join(XDG_CONFIG_HOME || join(homedir(), '.config'), 'code-server', 'config.yaml');
  return `on the line that starts with "password:" in ${file}`;
}

const editor = await firstEditor();
if (editor) {
  await run(editor, '--install-extension', 'prefixbreak.vsix', '--force');
  if (editor === 'code-server') console.log(`\nThe page will ask for a password. It is ${passwordHint(process.env)}\n`);
  await run(editor, ...EDITORS[editor], resolve('dist'));
} else {
  await run(process.execPath, 'dist/cli.js', 'report', 'dist/sample-payload.jsonl');
  console.log(
    '\nThat is the sample in a terminal. For the tree and the diffs, get VS Code from https://code.visualstudio.com,' +
      '\nput its `code` command on your PATH, and run `npm start` again. Cursor, VSCodium and code-server work too.',
  );
}
