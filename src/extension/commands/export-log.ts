import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { whyWorkerStopped } from '../../present/words/faults';
import type { ExportJob, ExportResult } from '../export-worker';
import { forNotification } from '../notifications';
import { openLog } from '../open-log';
import { configuredPrices } from '../settings';
import type { CommandTarget } from '../target';

export function exportRedacted(target: CommandTarget): Promise<void> {
  const titles = { dialog: t('Choose a folder for the redacted copy'), work: t('Redacting, and checking the copy…') };
  return exportLog(target, 'redacted', titles);
}

export function exportRewritten(target: CommandTarget): Promise<void> {
  const titles = { dialog: t('Choose a folder for the rewritten requests'), work: t('Rewriting the requests…') };
  return exportLog(target, 'rewritten', titles);
}

async function exportLog(
  { editor }: CommandTarget,
  kind: ExportJob['kind'],
  titles: { dialog: string; work: string },
): Promise<void> {
  const { window } = vscode;
  // A save dialog would offer to overwrite a file, which could be a log.
  const [folder] =
    (await window.showOpenDialog({
      title: titles.dialog,
      openLabel: t('Save Here'),
      // The log's own folder may belong to an agent.
      defaultUri: vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir()),
      canSelectFiles: false,
      canSelectFolders: true,
    })) ?? [];
  if (!folder) return;
  if (folder.scheme !== 'file')
    return void window.showWarningMessage(t('Choose a folder on the machine that has the log.'));

  const out = freeNameIn(folder.fsPath, kind);
  const translations = vscode.l10n.bundle ?? {};
  const job = { kind, log: editor.uri.fsPath, out: out.fsPath, prices: configuredPrices(), translations };
  const progress = { location: vscode.ProgressLocation.Notification, title: titles.work };
  const { isDone, sentences } = await window.withProgress(progress, () => inWorker(job));
  const [first = '', ...rest] = sentences.map(forNotification);
  if (!isDone) return void window.showWarningMessage([first, ...rest].join(' '));
  // A modal dialog, because the user should read what the copy reveals before sharing it.
  if (await window.showInformationMessage(first, { modal: true, detail: rest.join('\n\n') }, t('Open the Copy')))
    await openLog(out);
}

/** The log's own name may be private. */
function freeNameIn(folder: string, kind: ExportJob['kind']): vscode.Uri {
  for (let number = 1; ; number++) {
    const path = join(folder, `${kind}-${number}-payload.jsonl`);
    if (!existsSync(path)) return vscode.Uri.file(path);
  }
}

/** An export gets its own thread, so that the log's view stays responsive. */
async function inWorker(workerData: ExportJob): Promise<ExportResult> {
  const worker = new Worker(join(__dirname, 'export-worker.js'), { workerData });
  try {
    const [result] = (await once(worker, 'message')) as [ExportResult];
    return result;
  } catch (error) {
    const why = whyWorkerStopped(error, (kind) => t('The export has stopped ({0}). No copy was made.', kind));
    throw new Error(why, { cause: error });
  }
}
