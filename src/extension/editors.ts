import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { rowId } from '../present/view/row-id';
import { specOf } from './documents';
import { LogEditor } from './log-editor';
import { logTabs, openLog } from './open-log';
import { pageFor } from './page';
import type { SidePane } from './side-pane';

/** What a command acts on. */
export interface Target {
  editor: LogEditor;
  /** The selected row, or the request of the diff in front. */
  row: string;
  /** The same, but empty until the user has gone to a row. */
  visited: string;
}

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

  /** A row's context menu can come before VS Code has told us that its log is in front. */
  targetOfMenu(row: string): Target | undefined {
    const editor = [...this.open].findLast(({ selected }) => selected === row);
    return editor && { editor, row, visited: row };
  }

  /** The log that is named, else the one behind the diff in front, else the last one used. */
  async target(named?: vscode.Uri): Promise<Target | undefined> {
    const inFront = vscode.window.activeTextEditor?.document.uri;
    const spec = [...this.open].some(({ panel }) => panel.active) ? undefined : inFront && specOf(inFront);
    const path = spec?.log ?? (named?.scheme === 'file' ? named.fsPath : undefined);
    const editor =
      path === undefined ? ([...this.open].at(-1) ?? (await this.unloadedTab())) : await this.editorFor(path);
    if (!editor) return undefined;
    await editor.worker.whenRead();
    if (!spec) return { editor, row: editor.selected, visited: editor.visited };
    const line = spec.diff?.side === 'before' ? spec.diff.other.line : spec.request.line;
    const row = rowId(line, spec.diff?.divergence);
    return { editor, row, visited: row };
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
  private async unloadedTab(): Promise<LogEditor | undefined> {
    const [uri] = logTabs().map(({ input }) => input.uri);
    return uri?.scheme === 'file' ? this.editorFor(uri.fsPath) : undefined;
  }
}
