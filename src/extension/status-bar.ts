import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { LogWorker } from './log-worker';
import { withoutIcons } from './quick-pick';

export const OPEN_NEW_BREAK = 'prefixbreak.openNewBreak';

/** Shows the latest break of a growing log in the status bar, until the user opens it. */
export function announceBreaks(worker: LogWorker, goToBreak: (id: string) => Promise<void>): vscode.Disposable {
  const item = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  item.name = t('Prefixbreak: new break');
  item.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
  const opened = new Set<string>();
  const listener = worker.statusChanged.event((status) => {
    const newBreak = status.kind === 'shown' ? status.newBreak : undefined;
    if (!newBreak) opened.clear();
    if (!newBreak || opened.has(newBreak.value)) return item.hide();

    const open = (): Promise<void> => {
      opened.add(newBreak.value);
      item.hide();
      return goToBreak(newBreak.value);
    };
    item.text = `$(warning) ${t('Cache break {0}', newBreak.label)}`;
    item.tooltip = withoutIcons(`${basename(worker.path)}: ${newBreak.description}`);
    item.command = { command: OPEN_NEW_BREAK, title: '', arguments: [open] };
    item.show();
  });
  return vscode.Disposable.from(item, listener);
}
