import * as vscode from 'vscode';

interface MarkedDocument {
  document: vscode.TextDocument;
  mark: vscode.Range | undefined;
}

/**
 * Selects the mark in each document, because VS Code's diff command selects only on the right, and keeps the last
 * document's mark on screen. Word wrap and the diff's layout can push the mark off screen after the text is first
 * shown, so it is scrolled back. That stops as soon as the top line changes, which only the user's own scrolling does.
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
      scrollBackToMark({ textEditor: editor, visibleRanges: editor.visibleRanges });
    }
  };
  const scrollBackToMark = ({ textEditor, visibleRanges }: vscode.TextEditorVisibleRangesChangeEvent): void => {
    if (!target || textEditor.document !== scrolled) return;
    const top = visibleRanges[0]?.start.line;
    if (visibleRanges.some((range) => range.contains(target))) lastTop = top;
    else if (lastTop !== undefined && top !== lastTop) listeners.dispose();
    else textEditor.revealRange(target, vscode.TextEditorRevealType.InCenter);
  };

  const listeners = vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(select),
    vscode.window.onDidChangeTextEditorVisibleRanges(scrollBackToMark),
  );
  select(vscode.window.visibleTextEditors);
  return listeners;
}
