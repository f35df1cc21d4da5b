import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Target } from '../editors';
import { pickBySearch } from '../quick-pick';

function sayNoBreaks(): void {
  void vscode.window.showInformationMessage(t('This log has no breaks.'));
}

export async function goToDivergence({ editor }: Target): Promise<void> {
  const { ask } = editor.worker;
  const picks = await ask.divergencePicks('');
  if (picks.length === 0) return sayNoBreaks();
  const id = await pickBySearch(t('Go to a divergence, by cause, place or request'), picks, ask.divergencePicks);
  if (id) await editor.goToBreak(id);
}

export async function stepToBreak({ editor, visited }: Target, direction: 1 | -1): Promise<void> {
  const id = await editor.worker.ask.neighbourBreak(visited, direction);
  return id ? editor.goToBreak(id) : sayNoBreaks();
}
