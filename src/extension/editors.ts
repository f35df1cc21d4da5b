import { setTimeout } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { documentIn, specOf } from './documents';
import { LogEditor } from './log-editor';
import { logTabs, openLog } from './open-log';
import { pageFor } from './page';
import type { SidePane } from './side-pane';
import { type CommandTarget, targetIn } from './target';

/** VS Code hands the focus back to a webview 50 ms after the palette or a menu has closed. */
const FOCUS_RETURN_MS = 60;

/** What a command is given: the address of the tab whose button was pressed, or a row's context menu. */
export type Origin = vscode.Uri | { log: string; row: string } | undefined;

/** Makes the log editors, and knows which one a command means. */
export class Editors implements vscode.CustomReadonlyEditorProvider {
  /** The last one used comes last. */
  private readonly open = new Set<LogEditor>();
  private readonly opened = new vscode.EventEmitter<LogEditor>();

  constructor(
    private readonly dist: vscode.Uri,
    private readonly sidePane: SidePane,
  ) {}

  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    if (uri.scheme !== 'file')
      throw new Error(t('Prefixbreak reads logs from disk. Save a copy of this one, and open that.'));
    return { uri, dispose: () => undefined };
  }

  resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): void {
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [this.dist] };
    panel.webview.html = pageFor(panel.webview, this.dist);
    const editor = new LogEditor(uri, panel, this.sidePane);
    this.open.add(editor);
    panel.onDidChangeViewState(() => panel.active && this.open.delete(editor) && this.open.add(editor));
    panel.onDidDispose(() => this.open.delete(editor));
    this.opened.fire(editor);
  }

  /** A list that opens while the focus is on its way back to a view would lose it, and with it the user's typing. */
  async focusHasReturned(): Promise<void> {
    const editor = [...this.open].find(({ panel }) => panel.active);
    if (!editor) return;
    await setTimeout(FOCUS_RETURN_MS);
    await editor.flush();
  }

  /** The log that the command came from, else the one in front or behind the diff in front, else the last one used. */
  async target(origin: Origin): Promise<CommandTarget | undefined> {
    if (origin instanceof Object && 'log' in origin)
      return { editor: await this.editorFor(origin.log), row: origin.row };
    const uri = origin instanceof vscode.Uri ? origin : undefined;
    if (uri?.scheme === 'file') return selectionOf(await this.editorFor(uri.fsPath));

    const spec = specOf(uri ?? documentInFront());
    // While something is on its way to the side pane, the document in front is about to go.
    const opener = [...this.open].findLast((editor) => editor.isOpening);
    if (spec && opener && opener.uri.fsPath !== spec.log) return selectionOf(opener);
    if (spec) {
      const editor = await this.editorFor(spec.log);
      const target = targetIn(spec, editor);
      await editor.worker.whenRead();
      if (!opener) editor.select(target.diff?.row ?? target.row);
      editor.bringForward();
      return target;
    }
    const editor = await this.lastUsed();
    return editor && selectionOf(editor);
  }

  /** A diff can outlive its log's tab. */
  private async editorFor(path: string): Promise<LogEditor> {
    const known = [...this.open].findLast(({ uri }) => uri.fsPath === path);
    if (known) return known;
    const resolved = new Promise<LogEditor>((resolve) => {
      const listener = this.opened.event((editor) => {
        if (editor.uri.fsPath !== path) return;
        listener.dispose();
        resolve(editor);
      });
    });
    await openLog(vscode.Uri.file(path), vscode.ViewColumn.One);
    return resolved;
  }

  /** After a reload, a tab in the background has no editor until it is shown. */
  private async lastUsed(): Promise<LogEditor | undefined> {
    const tabs = logTabs().filter(({ input }) => input.uri.scheme === 'file');
    const inFront = tabs.find(({ tab }) => tab.isActive && tab.group.isActive);
    const uri = inFront?.input.uri ?? [...this.open].at(-1)?.uri ?? tabs[0]?.input.uri;
    return uri && this.editorFor(uri.fsPath);
  }
}

async function selectionOf(editor: LogEditor): Promise<CommandTarget> {
  await editor.worker.whenRead();
  return { editor, row: editor.selected };
}

/** The active text editor knows which side of a diff has the cursor, but lags behind the tabs when they change. */
function documentInFront(): vscode.Uri | undefined {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  const withCursor = vscode.window.activeTextEditor?.document.uri;
  const left = tab?.input instanceof vscode.TabInputTextDiff ? tab.input.original : undefined;
  return left && left.toString() === withCursor?.toString() ? left : tab && documentIn(tab);
}
