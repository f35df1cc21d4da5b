import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { PickItem } from '../../present/view/picks';
import { parseRowId } from '../../present/view/row-id';
import type { CommandTarget } from '../target';
import { quickPickItemOf, pickBySearch, pickOne } from '../quick-pick';
import { searchSource } from '../source-search';

async function pickRequest(
  { editor }: CommandTarget,
  placeholder: string,
  besideId?: string,
): Promise<string | undefined> {
  const search = (text: string): ReturnType<typeof editor.worker.ask.requestPicks> =>
    editor.worker.ask.requestPicks(text, besideId);
  const picks = await search('');
  if (picks.length > 0) return pickBySearch({ title: editor.name, placeholder }, picks, search);
  void vscode.window.showInformationMessage(t('The log holds no prompt to choose.'));
  return undefined;
}

/** The row id of the selected request. If no request is selected, the user is asked for one. */
async function requestOf(target: CommandTarget): Promise<string | undefined> {
  return parseRowId(target.row) ? target.row : pickRequest(target, t('Choose a request'));
}

export async function showRequest(target: CommandTarget, form: 'prompt' | 'json'): Promise<void> {
  const id = await requestOf(target);
  if (id) await target.editor.show(target.editor.worker.ask.tabForRequest(id, form));
}

export async function compareWith(target: CommandTarget): Promise<void> {
  const id = await requestOf(target);
  const other = id && (await pickRequest(target, t('Choose the request to compare with'), id));
  if (id && other) await target.editor.show(target.editor.worker.ask.tabForPair(id, other));
}

export async function copyHash(target: CommandTarget): Promise<void> {
  const id = await requestOf(target);
  if (!id) return;
  const picks = await target.editor.worker.ask.hashPicks(id);
  await copyOne(target, picks, t('The log holds too little of this request for a hash.'));
}

export async function copyPath(target: CommandTarget): Promise<void> {
  const id = target.diff?.row ?? (await requestOf(target));
  if (!id) return;
  const picks = await target.editor.worker.ask.pathPicks(id, target.diff?.before);
  await copyOne(target, picks, t('This request has no divergence, so there is no path to copy.'));
}

export async function findInSource(target: CommandTarget): Promise<void> {
  const { worker, uri } = target.editor;
  const id = target.diff?.row ?? (await requestOf(target));
  if (id) await searchSource(await worker.ask.sourceWords(id, target.diff?.before), uri.fsPath);
}

async function copyOne({ editor }: CommandTarget, picks: PickItem[], ifNone: string): Promise<void> {
  if (picks.length === 0) return void vscode.window.showInformationMessage(ifNone);
  const options = { title: editor.name, placeHolder: t('Choose what to copy') };
  const chosen = picks.length === 1 ? picks[0] : await pickOne(picks.map(quickPickItemOf), options);
  if (chosen) await vscode.env.clipboard.writeText(chosen.value);
}
