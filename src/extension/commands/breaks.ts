import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { CommandTarget } from '../target';
import { pickBySearch } from '../quick-pick';

function sayNoBreaks(): void {
  void vscode.window.showInformationMessage(t('This log has no breaks.'));
}

export async function goToDivergence({ editor }: CommandTarget): Promise<void> {
  const { ask } = editor.worker;
  const picks = await ask.divergencePicks('');
  if (picks.length === 0) return sayNoBreaks();
  const placeholder = t('Go to a divergence, by cause, place or request');
  const id = await pickBySearch({ title: editor.name, placeholder }, picks, ask.divergencePicks);
  if (id) await editor.goToBreak(id);
}

export async function stepToBreak({ editor }: CommandTarget, direction: 1 | -1): Promise<void> {
  if (!(await editor.step(direction))) sayNoBreaks();
}
