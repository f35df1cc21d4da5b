import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { logTabs, openLog } from './open-log';

export function sampleIn(folder: vscode.Uri): vscode.Uri {
  return vscode.Uri.joinPath(folder, 'sample-payload.jsonl');
}

/**
 * Opens the sample if the workspace has one, as the folder that `npm start` opens does. Passing the file to the editor
 * would not work: it would open as text, before this extension is active.
 */
export async function openSampleOfWorkspace(): Promise<void> {
  const samples = vscode.workspace.workspaceFolders?.map(({ uri }) => sampleIn(uri));
  const sample = samples?.find(({ fsPath }) => existsSync(fsPath));
  if (sample && logTabs().length === 0) await openLog(sample);
}
