import * as vscode from 'vscode';
import { documentIn } from './documents';

/** VS Code opens nothing in a locked group unless told to, so the next log does not land among the diffs. */
export const LOCK_GROUP = 'workbench.action.lockEditorGroup';

/** A group goes with its last tab, unless it is the only one. Left locked, it would stay empty beside the next file. */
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
