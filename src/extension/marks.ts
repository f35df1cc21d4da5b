import * as vscode from 'vscode';
import type { ShownDocument } from '../session/document-spec';
import { type Documents, SCHEME } from './documents';

/** The hover answers this far on each side of the one marked character. */
const HOVER_REACH = 30;

export function rangeOf(
  document: vscode.TextDocument,
  { start, end }: NonNullable<ShownDocument['mark']>,
): vscode.Range {
  return new vscode.Range(document.positionAt(start), document.positionAt(end));
}

/** Marks the divergence in our documents, explains it in a hover, and names each block beside its heading. */
export function registerMarks(documents: Documents): vscode.Disposable {
  const accent = new vscode.ThemeColor('editorWarning.foreground');
  const mark = vscode.window.createTextEditorDecorationType({
    outline: '2px solid',
    outlineColor: accent,
    backgroundColor: new vscode.ThemeColor('editor.findMatchHighlightBackground'),
    overviewRulerColor: accent,
    overviewRulerLane: vscode.OverviewRulerLane.Full,
  });
  // Where a line has ended, there is no character to frame.
  const lineEnd = vscode.window.createTextEditorDecorationType({
    after: { contentText: '⏎', color: accent, border: '2px solid', borderColor: accent },
    overviewRulerColor: accent,
    overviewRulerLane: vscode.OverviewRulerLane.Full,
  });
  const heading = vscode.window.createTextEditorDecorationType({
    color: new vscode.ThemeColor('textLink.foreground'),
    fontWeight: 'bold',
  });

  const decorate = (editors: readonly vscode.TextEditor[]): void => {
    for (const editor of editors) {
      const { document } = editor;
      const shown = documents.get(document.uri);
      if (!shown) continue;
      const range = shown.mark && rangeOf(document, shown.mark);
      if (range) editor.setDecorations(range.isEmpty ? lineEnd : mark, [range]);
      const headings = shown.headings.map(({ offset }) => document.lineAt(document.positionAt(offset)).range);
      editor.setDecorations(heading, headings);
    }
  };

  const provideHover = (document: vscode.TextDocument, position: vscode.Position): vscode.Hover | undefined => {
    const { mark, note } = documents.get(document.uri) ?? {};
    if (!mark || !note) return undefined;
    const range = rangeOf(document, mark);
    const distance = Math.abs(position.character - range.start.character);
    if (position.line !== range.start.line || distance > HOVER_REACH) return undefined;
    // Even escaped Markdown turns an address into a link. A code block does not.
    const text = new vscode.MarkdownString('**').appendText(note.heading).appendMarkdown('**');
    text.appendCodeblock(note.story.join('\n'), 'plaintext').appendMarkdown(note.advice?.replaceAll('~', '\\~') ?? '');
    return new vscode.Hover(text);
  };

  const provideInlayHints = (document: vscode.TextDocument, range: vscode.Range): vscode.InlayHint[] =>
    (documents.get(document.uri)?.headings ?? [])
      .map(({ offset, hint }) => ({ position: document.positionAt(offset), label: hint, paddingLeft: true }))
      .filter(({ position }) => range.contains(position));

  return vscode.Disposable.from(
    mark,
    lineEnd,
    heading,
    vscode.window.onDidChangeVisibleTextEditors(decorate),
    vscode.languages.registerHoverProvider({ scheme: SCHEME }, { provideHover }),
    vscode.languages.registerInlayHintsProvider({ scheme: SCHEME }, { provideInlayHints }),
  );
}
