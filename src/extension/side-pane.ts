import { setTimeout } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Opening } from '../session/document-spec';
import { type Documents, SCHEME, uriOf } from './documents';

/** Word wrap and the diff's own layout move the text after it is first shown, and no event says when they are done. */
const REVEAL_PAUSES_MS = [0, 60, 120, 240, 480];

/** The editor group beside a log, which its diffs and documents share. */
export class SidePane {
  private latest = 0;

  constructor(private readonly documents: Documents) {}

  async show(pending: Promise<Opening | undefined>, log: vscode.WebviewPanel): Promise<void> {
    const turn = ++this.latest;
    const opening = await pending;
    if (turn !== this.latest) return;
    if (!opening) {
      void vscode.window.showInformationMessage(t('The log does not hold the text of this request.'));
      return;
    }
    const uris = [opening.left, opening.right].filter((side) => side !== undefined).map(uriOf);
    const documents = await Promise.all(uris.map(async (uri) => vscode.workspace.openTextDocument(uri)));
    if (turn !== this.latest) return;

    const selection = documents.map((document) => this.documents.markIn(document)).at(-1);
    const options = { viewColumn: columnBeside(log), preview: true, selection };
    if (opening.left) await openDiff(uris, opening.title, options);
    else await vscode.commands.executeCommand('vscode.open', ...uris, options, opening.title);
    void this.reveal(documents, turn);
  }

  /** The text editor is asked for by command, since the API refuses files over 50 MB. */
  async showLine(file: vscode.Uri, line: number, log: vscode.WebviewPanel): Promise<void> {
    const options = { viewColumn: columnBeside(log), selection: new vscode.Range(line - 1, 0, line - 1, 0) };
    await vscode.commands.executeCommand('vscode.openWith', file, 'default', options);
  }

  /** The diff command selects on the right only. */
  private async reveal(documents: vscode.TextDocument[], turn: number): Promise<void> {
    const selected = new Set<vscode.TextEditor>();
    for (const pause of REVEAL_PAUSES_MS) {
      await setTimeout(pause);
      if (turn !== this.latest) return;
      for (const document of documents) {
        const editor = vscode.window.visibleTextEditors.find((visible) => visible.document === document);
        const range = this.documents.markIn(document);
        if (!editor || !range) continue;
        if (!selected.has(editor)) editor.selection = new vscode.Selection(range.end, range.start);
        selected.add(editor);
        editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
      }
    }
  }
}

async function openDiff(uris: vscode.Uri[], title: string, options: vscode.TextDocumentShowOptions): Promise<void> {
  const group = vscode.window.tabGroups.all.find(({ viewColumn }) => viewColumn === options.viewColumn);
  const isNewPane = !(group?.activeTab?.input instanceof vscode.TabInputTextDiff && isOurs(group.activeTab));
  await vscode.commands.executeCommand('vscode.diff', ...uris, title, options);
  // A narrow pane starts as an inline diff, which leaves wrapping off on the left. Toggling it and back clears that.
  if (isNewPane && vscode.window.activeTextEditor?.document.uri.scheme === SCHEME) {
    await vscode.commands.executeCommand('editor.action.toggleWordWrap');
    await vscode.commands.executeCommand('editor.action.toggleWordWrap');
  }
}

function isOurs({ input }: vscode.Tab): boolean {
  const uri =
    input instanceof vscode.TabInputTextDiff ? input.modified : input instanceof vscode.TabInputText && input.uri;
  return uri !== false && uri.scheme === SCHEME;
}

/** In the log's own group, a diff would replace a log that is open as a preview. */
function columnBeside({ viewColumn = vscode.ViewColumn.One }: vscode.WebviewPanel): vscode.ViewColumn {
  const others = vscode.window.tabGroups.all.filter((group) => group.viewColumn !== viewColumn);
  const reused =
    others.find((group) => group.tabs.some(isOurs)) ?? others.find((group) => group.viewColumn > viewColumn);
  return (reused ?? others.at(-1))?.viewColumn ?? viewColumn + 1;
}
