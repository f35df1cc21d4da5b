import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { type RedactionOutcome, redactionSentences } from '../../present/words/redaction';
import { forNotification } from '../notifications';
import { openLog } from '../open-log';
import type { RedactionJob } from '../redaction-worker';
import type { CommandTarget } from '../target';

export async function exportRedacted({ editor }: CommandTarget): Promise<void> {
  const { window } = vscode;
  // A save dialog would offer to overwrite a file, which could be a log.
  const [folder] =
    (await window.showOpenDialog({
      title: t('Choose a folder for the redacted copy'),
      openLabel: t('Save Here'),
      // The log's own folder may belong to an agent.
      defaultUri: vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir()),
      canSelectFiles: false,
      canSelectFolders: true,
    })) ?? [];
  if (!folder) return;
  if (folder.scheme !== 'file')
    return void window.showWarningMessage(t('Choose a folder on the machine that has the log.'));

  const out = freeNameIn(folder.fsPath);
  const job = { log: editor.uri.fsPath, out: out.fsPath, translations: vscode.l10n.bundle ?? {} };
  const progress = { location: vscode.ProgressLocation.Notification, title: t('Redacting, and checking the copy…') };
  const outcome = await window.withProgress(progress, () => redactInWorker(job));
  const [first = '', ...rest] = redactionSentences(outcome, job.log, job.out).map(forNotification);
  if (outcome.kind !== 'done') return void window.showWarningMessage([first, ...rest].join(' '));
  // A modal dialog, because the user should read what the copy still reveals before sharing it.
  if (await window.showInformationMessage(first, { modal: true, detail: rest.join('\n\n') }, t('Open the Copy')))
    await openLog(out);
}

/** The log's own name may be private. */
function freeNameIn(folder: string): vscode.Uri {
  for (let number = 1; ; number++) {
    const path = join(folder, `redacted-${number}-payload.jsonl`);
    if (!existsSync(path)) return vscode.Uri.file(path);
  }
}

/** Redaction gets its own thread, so that the log's view stays responsive. */
async function redactInWorker(workerData: RedactionJob): Promise<RedactionOutcome> {
  const worker = new Worker(join(__dirname, 'redaction-worker.js'), { workerData });
  try {
    const [outcome] = (await once(worker, 'message')) as [RedactionOutcome];
    return outcome;
  } catch (error) {
    // An error's message could quote the log, so only its kind is shown.
    const { code, name } = error as NodeJS.ErrnoException;
    throw new Error(t('Redacting has stopped ({0}). No copy was made.', code ?? name), { cause: error });
  }
}
