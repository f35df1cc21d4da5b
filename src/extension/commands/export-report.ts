import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Target } from '../target';
import { pickOne } from '../quick-pick';

export async function exportReport({ editor }: Target): Promise<void> {
  const choice = await pickOne(
    [
      {
        label: t('Places and figures only'),
        detail: t('No prompt text: safe for a public bug report.'),
        excerpts: false,
      },
      { label: t('With excerpts'), detail: t('Quotes a few words on each side of every divergence.'), excerpts: true },
    ],
    { title: editor.name, placeHolder: t('What may the report hold?') },
  );
  if (!choice) return;
  const content = await editor.worker.ask.markdown(choice.excerpts);
  // Unsaved, so that it is read before it is shared, and cannot land on the log.
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'markdown', content }));
}
