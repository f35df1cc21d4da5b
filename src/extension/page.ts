import * as vscode from 'vscode';

/** The view's page. It holds nothing from the log, and may load only the extension's own files. */
export function pageFor(webview: vscode.Webview, dist: vscode.Uri): string {
  const file = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const own = webview.cspSource;
  return `<!doctype html>
<html lang="${vscode.l10n.bundle ? vscode.env.language : 'en'}">
  <head>
    <meta charset="utf-8" />
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${own}; style-src ${own}; font-src data:; base-uri 'none'; form-action 'none'" />
    <title>Prefixbreak</title>
    <link rel="stylesheet" href="${file('view.css')}" />
  </head>
  <body>
    <script src="${file('webview.js')}"></script>
  </body>
</html>`;
}
