import * as vscode from 'vscode';
import { speakAsEditor } from '../present/editor/editor-words';
import { registerCommands } from './commands';
import { registerAsFiles } from './document-files';
import { Documents } from './documents';
import { Editors } from './editors';
import { unlockWhenLeftEmpty } from './group-lock';
import { LogWorker } from './log-worker';
import { registerDecorations } from './decorations';
import { VIEW_TYPES } from './open-log';
import { abandonRecording, registerRecording } from './recording/commands';
import { registerOverview } from './overview/command';
import { registerRenderedReports } from './rendered-reports';
import { openSampleOfWorkspace, sampleIn } from './sample';
import { PRICES_SETTING } from './settings';
import { SidePane } from './side-pane';
import { registerWatching } from './watch';

export function activate(context: vscode.ExtensionContext): void {
  const { subscriptions, extensionUri } = context;
  speakAsEditor(vscode.l10n.bundle ?? {});
  const dist = vscode.Uri.joinPath(extensionUri, 'dist');
  const documents = new Documents();
  const editors = new Editors(dist, new SidePane(documents));

  const registerEditor = (viewType: string): vscode.Disposable =>
    vscode.window.registerCustomEditorProvider(viewType, editors, {
      webviewOptions: { retainContextWhenHidden: true },
    });
  subscriptions.push(
    registerEditor(VIEW_TYPES.byDefault),
    registerEditor(VIEW_TYPES.onRequest),
    registerAsFiles(documents),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => documents.forget(uri)),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration(PRICES_SETTING) && LogWorker.applyPrices(),
    ),
    registerOverview(dist, editors),
    registerDecorations(documents),
    unlockWhenLeftEmpty(),
    registerRenderedReports(),
    registerRecording(context),
    registerWatching(editors),
    registerCommands(editors, sampleIn(dist)),
  );
  void openSampleOfWorkspace();
}

export function deactivate(): Promise<void> {
  return abandonRecording();
}
