import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { logTabs, openLog } from './open-log';

export function sampleIn(folder: vscode.Uri): vscode.Uri {
  return vscode.Uri.joinPath(folder, 'sample-payload.jsonl');
}

/** For `npm start`, which opens a folder: a file named on the command line would open before we have registered. */
export async function openSampleOfWorkspace(): Promise<void> {
  const samples = vscode.workspace.workspaceFolders?.map(({ uri }) => sampleIn(uri));
  const sample = samples?.find(({ fsPath }) => existsSync(fsPath));
  if (sample && logTabs().length === 0) await openLog(sample);
}
