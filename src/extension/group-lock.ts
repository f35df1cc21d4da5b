import * as vscode from 'vscode';
import { documentIn } from './documents';

/** VS Code opens nothing in a locked group unless told to, so the next log does not land among the diffs. */
export const LOCK_GROUP = 'workbench.action.lockEditorGroup';

/**
 * Unlocks the last editor group once it is empty. VS Code closes other empty groups, but keeps the last one. If that
 * stayed locked, the next file would open beside it and leave it empty.
 */
export function unlockWhenLeftEmpty(): vscode.Disposable {
  const { tabGroups } = vscode.window;
  let hadOurTabs = false;
  const check = (): void => {
    const tabs = tabGroups.all.flatMap((group) => group.tabs);
    hadOurTabs ||= tabs.some(documentIn);
    if (!hadOurTabs || tabs.length > 0 || tabGroups.all.length > 1) return;
    hadOurTabs = false;
    void vscode.commands.executeCommand('workbench.action.unlockEditorGroup');
  };
  check();
  return vscode.Disposable.from(tabGroups.onDidChangeTabs(check), tabGroups.onDidChangeTabGroups(check));
}
