import * as vscode from 'vscode';

/**
 * VS Code chooses an editor by file name. The first type opens files with the usual names of logs by default. The
 * second is offered under Open With… for any `.jsonl`.
 */
export const VIEW_TYPES = { byDefault: 'prefixbreak.log', onRequest: 'prefixbreak.anyLog' };

export function logTabs(): { tab: vscode.Tab; input: vscode.TabInputCustom }[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap((tab) => (tab.input instanceof vscode.TabInputCustom ? [{ tab, input: tab.input }] : []))
    .filter(({ input }) => Object.values(VIEW_TYPES).includes(input.viewType));
}

/** Goes to the log's tab, or opens one. */
export async function openLog(
  uri: vscode.Uri,
  viewColumn?: vscode.ViewColumn,
  { preserveFocus = false } = {},
): Promise<void> {
  const known = logTabs().find(({ input }) => input.uri.fsPath === uri.fsPath);
  await vscode.commands.executeCommand('vscode.openWith', uri, known?.input.viewType ?? VIEW_TYPES.byDefault, {
    viewColumn: known?.tab.group.viewColumn ?? viewColumn,
    preview: false,
    preserveFocus,
  });
}
