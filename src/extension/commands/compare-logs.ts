import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { compareRuns } from '../../assessment/comparison';
import { comparisonPage } from '../../present/reports/comparison';
import { inMarkdown } from '../../present/reports/write';
import { quoted } from '../../present/visible-text';
import type { TimedRun } from '../../present/editor/session';
import { LogWorker } from '../log-worker';
import { forNotification } from '../notifications';
import { showRendered } from '../rendered-reports';
import { fixedRunOfSample } from '../sample';
import type { CommandTarget } from '../target';
import { chooseOtherLog } from './choose-log';
import { askForExcerpts } from './export-report';

export async function compareLogs({ editor }: CommandTarget): Promise<void> {
  const other = fixedRunOfSample(editor.uri.fsPath) ?? (await chooseOtherLog(editor.uri));
  const excerpts = other && (await askForExcerpts(editor.name));
  if (!other || excerpts === undefined) return;

  const progress = { location: vscode.ProgressLocation.Window, title: t('Reading the log…') };
  const [chosen, inFront] = await vscode.window.withProgress(progress, () =>
    Promise.all([readRun(other.fsPath), readRun(editor.uri.fsPath)]),
  );
  if (!chosen || !inFront) return;
  // If either log has no times, the one in the active tab counts as the later run.
  const isChosenLater = (chosen.started ?? -Infinity) > (inFront.started ?? Infinity);
  const [before, after] = isChosenLater ? [inFront, chosen] : [chosen, inFront];
  const report = inMarkdown(comparisonPage(compareRuns(before.run, after.run)), excerpts);
  await showRendered(
    t('Comparison'),
    report.replace('\n', () => `: ${quoted(before.name)} → ${quoted(after.name)}\n`),
  );
}

/** Undefined if the log has no requests to compare, which the user has then been told. */
async function readRun(path: string): Promise<(TimedRun & { name: string }) | undefined> {
  const [worker, name] = [LogWorker.hold(path), basename(path)];
  try {
    await worker.whenRead();
    const { status } = worker;
    if (status.kind === 'fault')
      return void vscode.window.showWarningMessage(forNotification(`${name}: ${status.message}`));
    return { name, ...(await worker.ask.run()) };
  } finally {
    worker.release();
  }
}
