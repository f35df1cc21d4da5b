import { homedir } from 'node:os';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { RecordingTerminal } from './recording-terminal';

/**
 * A window has one recording at a time. This is a promise, so that a second command sees one that is still starting.
 */
let current: Promise<RecordingTerminal | undefined> | undefined;

export function registerRecording(): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.commands.registerCommand('prefixbreak.record', record),
    vscode.commands.registerCommand('prefixbreak.stopRecording', stopRecording),
  );
}

export async function abandonRecording(): Promise<void> {
  await (await current)?.abandon();
}

async function record(): Promise<void> {
  if (!vscode.workspace.isTrusted) return void askForTrust();
  if (!current) {
    current = start();
    void current.then((recording) => recording?.ended).finally(() => (current = undefined));
  }
  await (await current)?.show();
}

async function stopRecording(): Promise<void> {
  const recording = await current;
  if (recording) await recording.stop();
  else void vscode.window.showInformationMessage(t('Nothing is being recorded.'));
}

async function start(): Promise<RecordingTerminal | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const placeHolder = t('Choose the folder in which the agent runs');
  const folder =
    folders.length > 1
      ? (await vscode.window.showWorkspaceFolderPick({ placeHolder, ignoreFocusOut: true }))?.uri
      : (folders[0]?.uri ?? vscode.Uri.file(homedir()));
  return folder && RecordingTerminal.start(folder);
}

async function askForTrust(): Promise<void> {
  const message = t('Recording needs a terminal, which Restricted Mode does not allow.');
  if (await vscode.window.showInformationMessage(message, t('Manage Workspace Trust')))
    await vscode.commands.executeCommand('workbench.trust.manage');
}
