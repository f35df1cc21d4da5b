import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';

const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.colorTheme': 'Default Dark Modern',
  'security.workspace.trust.startupPrompt': 'never',
  'security.workspace.trust.banner': 'never',
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'editor.fontFamily': 'DejaVu Sans Mono',
  'editor.fontSize': 12,
  'files.autoSave': 'off',
  'workbench.editor.useModal': 'off',
};

export function findProgram(name) {
  const paths = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));
  const found = paths.find((path) => existsSync(path));
  if (!found) throw new Error(`These tests need ${name} on the PATH: see docs/development.md.`);
  return found;
}

/** A VS Code with the packaged extension installed, and a home and a workspace of its own. */
export async function startCodeServer({ settings = {}, env = {}, args = [], prepare = undefined } = {}) {
  const root = mkdtempSync(join(tmpdir(), 'prefixbreak-e2e-'));
  const [home, workspace, data, extensions] = ['home', 'logs', 'data', 'extensions'].map((name) => join(root, name));
  for (const folder of [home, workspace, join(data, 'User')]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(data, 'User', 'settings.json'), JSON.stringify({ ...QUIET_SETTINGS, ...settings }));

  const program = findProgram('code-server');
  const folders = ['--user-data-dir', data, '--extensions-dir', extensions];
  // It needs the Node that was installed beside it. With no gallery, it has no marketplace to call.
  const PATH = dirname(program) + delimiter + process.env.PATH;
  const options = { env: { PATH, HOME: home, EXTENSIONS_GALLERY: '{}', ...env } };
  const install = (vsix) =>
    execFileSync(program, [...folders, '--install-extension', vsix], { ...options, stdio: 'pipe' });
  install(resolve('prefixbreak.vsix'));
  await prepare?.({ root, home, workspace, data, extensions, install });

  const flags = [
    '--auth',
    'none',
    '--bind-addr',
    '127.0.0.1:0',
    '--disable-telemetry',
    '--disable-update-check',
    ...args,
  ];
  const server = spawn(program, [...folders, ...flags], {
    ...options,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  let address;
  for await (const line of createInterface(server.stdout)) {
    address = /listening on (http:\S+)/.exec(line)?.[1];
    if (address) break;
  }
  if (!address) throw new Error('code-server did not start.');
  server.stdout.resume();

  return {
    root,
    home,
    workspace,
    extensions,
    pid: server.pid,
    url: `${address}?folder=${encodeURIComponent(workspace)}`,
    settings: { ...QUIET_SETTINGS, ...settings },
    async stop() {
      process.kill(-server.pid, 'SIGKILL');
      await once(server, 'exit');
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
