import * as vscode from 'vscode';
import type { Editors } from '../editors';
import { OverviewPanel } from './panel';

/** There is one overview. The Explorer's menu passes the item that was clicked, and all that are selected. */
export function registerOverview(dist: vscode.Uri, editors: Editors): vscode.Disposable {
  let open: OverviewPanel | undefined;
  return vscode.commands.registerCommand('prefixbreak.showOverview', (clicked?: unknown, selected?: unknown) => {
    if (!open) {
      open = new OverviewPanel(dist, editors);
      open.panel.onDidDispose(() => (open = undefined));
    }
    const given: unknown[] = Array.isArray(selected) ? selected : [clicked];
    open.panel.reveal();
    open.read(given.flatMap((item) => (item instanceof vscode.Uri ? item.fsPath : [])));
  });
}
