import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { LogEditor } from './log-editor';
import { withoutIcons } from './quick-pick';

export const OPEN_NEW_BREAK = 'prefixbreak.openNewBreak';

/** Shows a log's newest break in the status bar, until it has been opened. */
export function announceBreaks(editor: LogEditor): vscode.Disposable {
  const item = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  item.name = t('Prefixbreak: new break');
  item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
  const listener = editor.worker.broke.event(({ value, label, description }) => {
    const open = (): Promise<void> => {
      item.hide();
      return editor.goToBreak(value);
    };
    item.text = `$(warning) ${t('Cache break {0}', label)}`;
    item.tooltip = withoutIcons(`${basename(editor.uri.fsPath)}: ${description}`);
    item.command = { command: OPEN_NEW_BREAK, title: '', arguments: [open] };
    item.show();
  });
  return vscode.Disposable.from(item, listener);
}
