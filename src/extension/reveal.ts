import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import { ScrollJudge } from './scroll-judge';

interface MarkedDocument {
  document: vscode.TextDocument;
  mark: vscode.Range | undefined;
}

/** The window has no layout left to do once it has answered this many calls, with a pause for drawing before each. */
const SETTLING = { calls: 25, pauseMs: 100 };

/**
 * Selects the mark in each document, because VS Code's diff command selects only on the right, and keeps the last
 * document's mark on screen. Word wrap and the diff's layout can push the mark off screen after the text is first
 * shown, so it is scrolled back, until the user moves the cursor or scrolls away.
 */
export function keepOnScreen(sides: MarkedDocument[]): vscode.Disposable {
  const { document: scrolled, mark: target } = sides.at(-1) ?? {};
  const judge = scrolled && target && new ScrollJudge(scrolled.offsetAt(target.start));
  const selected = new Set<vscode.TextEditor>();

  const select = (editors: readonly vscode.TextEditor[]): void => {
    for (const editor of editors) {
      const mark = sides.find(({ document }) => document === editor.document)?.mark;
      if (!mark || selected.has(editor)) continue;
      selected.add(editor);
      editor.selection = new vscode.Selection(mark.end, mark.start);
      if (editor.document !== scrolled) continue;
      editor.revealRange(mark, vscode.TextEditorRevealType.InCenter);
      void layoutHasSettled().then(() => void listeners.dispose());
    }
  };
  const scrollBackToMark = ({ textEditor, visibleRanges }: vscode.TextEditorVisibleRangesChangeEvent): void => {
    const [first, last] = [visibleRanges[0], visibleRanges.at(-1)];
    if (!judge || !first || !last || textEditor.document !== scrolled) return;
    const seen = judge.see({ top: scrolled.offsetAt(first.start), bottom: scrolled.offsetAt(last.end) });
    if (seen === 'scrolled-away') listeners.dispose();
    if (seen === 'displaced') textEditor.revealRange(target, vscode.TextEditorRevealType.InCenter);
  };
  const letGoAtCursorMove = ({ textEditor, kind }: vscode.TextEditorSelectionChangeEvent): void => {
    const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
    if (selected.has(textEditor) && (kind === Keyboard || kind === Mouse)) listeners.dispose();
  };

  const listeners = vscode.Disposable.from(
    vscode.window.onDidChangeVisibleTextEditors(select),
    vscode.window.onDidChangeTextEditorVisibleRanges(scrollBackToMark),
    vscode.window.onDidChangeTextEditorSelection(letGoAtCursorMove),
  );
  select(vscode.window.visibleTextEditors);
  return listeners;
}

/**
 * A click on the scroll bar jumps just as a layout does, and must not be undone. Counting the window's answers, and not
 * seconds, makes this take as much longer as the machine is slower.
 */
async function layoutHasSettled(): Promise<void> {
  for (let call = 0; call < SETTLING.calls; call++) {
    await setTimeout(SETTLING.pauseMs);
    await vscode.commands.executeCommand('noop');
  }
}
