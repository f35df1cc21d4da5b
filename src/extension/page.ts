import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';

/**
 * Gives a view its page, which holds nothing from the log and may load nothing. The script, the styles and the font
 * are all in it: if a view closes while a file is loading, VS Code 1.99 leaves the next view blank for 30 seconds.
 */
export function showPage(webview: vscode.Webview, folder: vscode.Uri): void {
  const file = (name: string): string => readFileSync(vscode.Uri.joinPath(folder, name).fsPath, 'utf8');
  const nonce = randomUUID();
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [] };
  webview.html = `<!doctype html>
<html lang="${vscode.l10n.bundle ? vscode.env.language : 'en'}">
  <head>
    <meta charset="utf-8" />
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; font-src data:; base-uri 'none'; form-action 'none'" />
    <title>Prefixbreak</title>
    <style nonce="${nonce}">${file('view.css')}</style>
  </head>
  <body>
    <script nonce="${nonce}">${file('webview.js')}</script>
  </body>
</html>`;
}
