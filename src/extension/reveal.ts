import * as vscode from 'vscode';

interface MarkedDocument {
  document: vscode.TextDocument;
  mark: vscode.Range | undefined;
}

/**
 * Selects the mark of each document, since the diff command selects on the right only, and scrolls to the last.
 * Word wrap and the diff's own layout move the text after it is first shown. They leave the top line in place,
 * which tells them from the user, whose scrolling ends all this.
 */
export function keepOnScreen(sides: MarkedDocument[]): vscode.Disposable {
  const { document: scrolled, mark: target } = sides.at(-1) ?? {};
  const selected = new Set<vscode.TextEditor>();
  let lastTop: number | undefined;

  const select = (editors: readonly vscode.TextEditor[]): void => {
    for (const editor of editors) {
      const mark = sides.find(({ document }) => document === editor.document)?.mark;
      if (!mark || selected.has(editor)) continue;
      selected.add(editor);
      editor.selection = new vscode.Selection(mark.end, mark.start);
      if (editor.document !== scrolled) continue;
      editor.revealRange(mark, vscode.TextEditorRevealType.InCenter);
      follow({ textEditor: editor, visibleRanges: editor.visibleRanges });
    }
  };
  const follow = ({ textEditor, visibleRanges }: vscode.TextEditorVisibleRangesChangeEvent): void => {
    if (!target || textEditor.document !== scrolled) return;
    const top = visibleRanges[0]?.start.line;
    if (visibleRanges.some((range) => range.contains(target))) lastTop = top;
    else if (lastTop !== undefined && top !== lastTop) listeners.dispose();
    else textEditor.revealRange(target, vscode.TextEditorRevealType.InCenter);
  };

  const listeners = vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(select),
    vscode.window.onDidChangeTextEditorVisibleRanges(follow),
  );
  select(vscode.window.visibleTextEditors);
  return listeners;
}
