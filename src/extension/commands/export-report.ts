import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { CommandTarget } from '../target';
import { pickOne } from '../quick-pick';

export async function exportReport({ editor }: CommandTarget): Promise<void> {
  const excerpts = await askForExcerpts(editor.name);
  if (excerpts !== undefined) await showMarkdown(await editor.worker.ask.markdown(excerpts, editor.monthly));
}

/** Whether a report may quote the prompts. Undefined if the user wants no report after all. */
export async function askForExcerpts(title: string): Promise<boolean | undefined> {
  const choice = await pickOne(
    [
      {
        label: t('Places and figures only'),
        detail: t('No prompt text: safe for a public bug report.'),
        excerpts: false,
      },
      { label: t('With excerpts'), detail: t('Quotes a few words on each side of every divergence.'), excerpts: true },
    ],
    { title, placeHolder: t('What may the report hold?') },
  );
  return choice?.excerpts;
}

async function showMarkdown(content: string): Promise<void> {
  // The report opens unsaved, so that the user reads it before sharing it, and it cannot overwrite the log.
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'markdown', content }));
}
