import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { RECORDINGS_FOLDER } from '../formats/recording/folder';
import { sourcePattern } from '../present/source-pattern';
import type { SourceWords } from '../present/source-words';
import { sourceOfSample } from './sample';

/** The command behind the link in a hover. It takes the words to search for as its argument. */
export const SEARCH_SOURCE = 'prefixbreak.searchSource';

/**
 * Left out of the search. Logs have the words on every line, and VS Code also searches our diffs while they are open.
 */
const NOT_SOURCE = ['*.jsonl', '*.ndjson', '*.log', '*.prefixbreak', RECORDINGS_FOLDER];

/** Searches the workspace for the words. `log` is the path of the log that they are from. */
export async function searchSource(words: SourceWords[], log: string): Promise<void> {
  const { showInformationMessage } = vscode.window;
  if (words.length === 0) return void showInformationMessage(t('There are no fixed words here to search for.'));
  const sampleSource = sourceOfSample(log);
  const pattern = sourcePattern(words);
  if (vscode.workspace.workspaceFolders?.length) await openSearchView(pattern, log, sampleSource);
  else if (!sampleSource)
    return void showInformationMessage(t('Open the folder that holds your agent’s source first.'));
  else if (!(await openFirstMatch(pattern, sampleSource)))
    return void showInformationMessage(t('The sample’s source does not have these words.'));
  // This ticks the walkthrough's step.
  await vscode.commands.executeCommand('setContext', 'prefixbreak.hasSearchedSource', true);
}

/** With no folder open, the Search view of a remote window cannot reach the remote disk. */
async function openFirstMatch(pattern: string, folder: string): Promise<boolean> {
  for (const name of readdirSync(folder)) {
    const document = await vscode.workspace.openTextDocument(join(folder, name));
    const match = new RegExp(pattern).exec(document.getText());
    if (!match) continue;
    const [start, end] = [document.positionAt(match.index), document.positionAt(match.index + match[0].length)];
    await vscode.window.showTextDocument(document, { selection: new vscode.Range(start, end) });
    return true;
  }
  return false;
}

async function openSearchView(pattern: string, log: string, sampleSource: string | undefined): Promise<void> {
  await vscode.commands.executeCommand('workbench.action.findInFiles', {
    query: pattern,
    isRegex: true,
    isCaseSensitive: true,
    matchWholeWord: false,
    onlyOpenEditors: false,
    filesToInclude: sampleSource ?? '',
    // The Search view keeps that folder for the user's next search, so it must be in sight.
    showIncludesExcludes: sampleSource !== undefined,
    filesToExclude: [...NOT_SOURCE, basename(log).replace(/[,{}[\]]/g, '?')].join(', '),
    useExcludeSettingsAndIgnoreFiles: true,
    triggerSearch: true,
  });
}

export function linkToSearch(words: SourceWords[], log: string): vscode.MarkdownString {
  // A bracket would end the link.
  const query = encodeURIComponent(JSON.stringify([words, log]))
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
  const link = new vscode.MarkdownString(`[${t('Find in Source')}](command:${SEARCH_SOURCE}?${query})`);
  link.isTrusted = { enabledCommands: [SEARCH_SOURCE] };
  return link;
}
