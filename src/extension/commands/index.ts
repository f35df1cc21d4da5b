import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { placeOf } from '../../log/store-path';
import type { Editors, Origin } from '../editors';
import { logTabs, openLog } from '../open-log';
import { SEARCH_SOURCE, searchSource } from '../source-search';
import { OPEN_NEW_BREAK } from '../status-bar';
import type { CommandTarget } from '../target';
import { goToDivergence, stepToBreak } from './breaks';
import { exportReport } from './export-report';
import { copyFix, previewFix } from './fixes';
import { compareWith, copyHash, copyPath, findInSource, showRequest } from './requests';

// These are loaded on first use. They import every log format or much report text, which would slow activation.
const chooseLog = async (): Promise<void> => (await import('./choose-log')).chooseLog();
const compareLogs = async (target: CommandTarget): Promise<void> =>
  (await import('./compare-logs')).compareLogs(target);
const exportRedacted = async (target: CommandTarget): Promise<void> =>
  (await import('./export-log')).exportRedacted(target);
const exportRewritten = async (target: CommandTarget): Promise<void> =>
  (await import('./export-log')).exportRewritten(target);

/** The commands that act on one log, by their ids without `prefixbreak.`. */
const ON_A_LOG: Record<string, (target: CommandTarget) => Promise<void>> = {
  goToDivergence,
  nextBreak: (target) => stepToBreak(target, 1),
  previousBreak: (target) => stepToBreak(target, -1),
  showRequest: (target) => showRequest(target, 'prompt'),
  showRequestJson: (target) => showRequest(target, 'json'),
  compareWith,
  copyHash,
  copyPath,
  findInSource,
  previewFix,
  copyFix,
  compareLogs,
  exportReport,
  exportRedacted,
  exportRewritten,
};

/** Every other command may open a list, and so has to wait for the focus: see `Editors.focusHasReturned`. */
const NEVER_SHOW_A_LIST = new Set(['nextBreak', 'previousBreak']);

async function offerToOpen(): Promise<void> {
  const choices = [
    { title: t('Open Log…'), command: 'prefixbreak.openLog' },
    { title: t('Open Sample Log'), command: 'prefixbreak.openSample' },
  ];
  const choice = await vscode.window.showInformationMessage(t('No log is open in Prefixbreak.'), ...choices);
  if (choice) await vscode.commands.executeCommand(choice.command);
}

async function reopenAsText(uri: vscode.Uri | undefined): Promise<void> {
  const tabs = logTabs().filter(({ tab, input }) => (uri ? input.uri.fsPath === uri.fsPath : tab.group.isActive));
  const { tab, input } = tabs.find((candidate) => candidate.tab.isActive) ?? {};
  if (!tab || !input) return;
  if (placeOf(input.uri.fsPath).session !== undefined)
    return void vscode.window.showInformationMessage(t('This session is in a database, and has no text file.'));
  await vscode.commands.executeCommand('vscode.openWith', input.uri, 'default', tab.group.viewColumn);
  const left = logTabs().filter((other) => other.input.uri.fsPath === input.uri.fsPath);
  await vscode.window.tabGroups.close(left.map((other) => other.tab));
}

export function registerCommands(editors: Editors, sample: vscode.Uri): vscode.Disposable {
  const { registerCommand } = vscode.commands;
  const onALog = Object.entries(ON_A_LOG).map(([name, run]) =>
    registerCommand(`prefixbreak.${name}`, async (origin: Origin) => {
      const [target] = await Promise.all([
        editors.target(origin),
        NEVER_SHOW_A_LIST.has(name) || editors.focusHasReturned(),
      ]);
      if (!target) return void offerToOpen();
      const { status } = target.editor.worker;
      return status.kind === 'fault' ? void vscode.window.showInformationMessage(status.message) : run(target);
    }),
  );
  return vscode.Disposable.from(
    ...onALog,
    registerCommand('prefixbreak.openLog', () => editors.focusHasReturned().then(chooseLog)),
    registerCommand('prefixbreak.openSample', () => openLog(sample)),
    registerCommand('prefixbreak.open', (uri?: vscode.Uri) => (uri ? openLog(uri) : chooseLog())),
    registerCommand('prefixbreak.reopenAsText', reopenAsText),
    registerCommand(SEARCH_SOURCE, searchSource),
    registerCommand(OPEN_NEW_BREAK, (open: () => Promise<void>) => open()),
  );
}
