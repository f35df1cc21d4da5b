import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { rowId } from '../../present/view/row-id';
import type { Editors } from '../editors';
import { openLog } from '../open-log';
import { withoutIcons } from '../quick-pick';
import { configuredPrices, PRICES_SETTING } from '../settings';
import type { WatchData, WatchMessage } from './thread';

/** The id of both the command and the setting. */
export const WATCH_SESSIONS = 'prefixbreak.watchSessions';
const OPEN_REQUEST = 'prefixbreak.openWatchedRequest';
const NOTICE_MS = 8000;

/** Registers Watch Sessions, and watches for as long as its setting is on. While it is off, nothing runs. */
export function registerWatching(editors: Editors): vscode.Disposable {
  // There is one item for good: a new one with the same id can come back with the old one's text.
  const item = vscode.window.createStatusBarItem('watch', vscode.StatusBarAlignment.Left);
  item.name = t('Prefixbreak: cache countdown');
  let watching: vscode.Disposable | undefined;
  const restart = (): void => {
    watching?.dispose();
    const workspaces = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
    const isOn = vscode.workspace.getConfiguration().get(WATCH_SESSIONS) === true;
    watching = isOn ? watch(workspaces, item) : undefined;
  };
  restart();
  return vscode.Disposable.from(
    item,
    vscode.commands.registerCommand(OPEN_REQUEST, (path: string, line: number) => openRequest(editors, path, line)),
    vscode.commands.registerCommand(WATCH_SESSIONS, () => turn(true)),
    vscode.commands.registerCommand('prefixbreak.stopWatchingSessions', () => turn(false)),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration(WATCH_SESSIONS) || change.affectsConfiguration(PRICES_SETTING)) restart();
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(restart),
    { dispose: () => void watching?.dispose() },
  );
}

async function turn(on: boolean): Promise<void> {
  const settings = vscode.workspace.getConfiguration();
  const isForAllWorkspaces = settings.inspect(WATCH_SESSIONS)?.workspaceValue === undefined;
  await settings.update(WATCH_SESSIONS, on, isForAllWorkspaces);
  // Most of the time there is nothing to show, so the command would seem to have done nothing.
  if (on) vscode.window.setStatusBarMessage(t('Watching: a countdown shows here before a cache expires'), NOTICE_MS);
}

async function openRequest(editors: Editors, path: string, line: number): Promise<void> {
  const uri = vscode.Uri.file(path);
  await openLog(uri);
  (await editors.target(uri))?.editor.select(rowId(line));
}

function watch(workspaces: string[], item: vscode.StatusBarItem): vscode.Disposable {
  const workerData: WatchData = { prices: configuredPrices(), translations: vscode.l10n.bundle ?? {}, workspaces };
  const thread = new Worker(join(__dirname, 'watch-thread.js'), { workerData });
  thread.on('message', (message: WatchMessage) => {
    if (!message) return item.hide();
    item.text = message.text;
    item.tooltip = withoutIcons(message.tooltip);
    item.backgroundColor = message.isRunning ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.command = { command: OPEN_REQUEST, title: '', arguments: [message.path, message.line] };
    item.show();
  });
  // An empty status bar would say that all is well. An error's message could quote a log, so only its kind is shown.
  thread.on('error', ({ code, name }: NodeJS.ErrnoException) => {
    item.text = t('Cache not watched');
    item.tooltip = t(
      'The worker that watches the sessions has stopped ({0}). Click to reload the window.',
      code ?? name,
    );
    item.backgroundColor = undefined;
    item.command = 'workbench.action.reloadWindow';
    item.show();
  });
  return new vscode.Disposable(() => {
    thread.removeAllListeners('message');
    void thread.terminate();
    item.hide();
  });
}
