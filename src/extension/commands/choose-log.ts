import { homedir } from 'node:os';
import { basename, dirname } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { findLogs } from '../../places/usual-places';
import { duration, fileSize } from '../../present/figures';
import { openLog } from '../open-log';
import { pickOne, withoutIcons } from '../quick-pick';

type Item = vscode.QuickPickItem & { choose?: () => Thenable<unknown> };

async function browse(): Promise<void> {
  const filters = { 'JSON Lines': ['jsonl', 'ndjson'], [t('All files')]: ['*'] };
  const [uri] = (await vscode.window.showOpenDialog({ filters })) ?? [];
  if (uri) await openLog(uri);
}

function howToLog(): Item[] {
  return [
    { label: t('How to get a log'), kind: vscode.QuickPickItemKind.Separator },
    { label: 'OpenClaw', detail: t('Start it with OPENCLAW_ANTHROPIC_PAYLOAD_LOG=1 and OPENCLAW_CACHE_TRACE=1.') },
    { label: 'Claude Code', detail: t('Run a session. It keeps its transcripts in ~/.claude/projects.') },
    {
      label: t('Any other agent'),
      detail: t('Run it under claude-tap, or write each request body as one line of a .jsonl file.'),
    },
  ];
}

export async function chooseLog(): Promise<void> {
  const workspaces = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
  const logs = findLogs({ home: homedir(), env: process.env, workspaces });
  const items: Item[] = [
    ...logs.map(({ path, producer, size, modified }) => ({
      label: withoutIcons(basename(path)),
      description: `${producer} · ${fileSize(size)} · ${t('{0} ago', duration(Date.now() - modified))}`,
      detail: withoutIcons(dirname(path)),
      choose: () => openLog(vscode.Uri.file(path)),
    })),
    { label: `$(folder-opened) ${t('Browse…')}`, alwaysShow: true, choose: browse },
    {
      label: `$(beaker) ${t('Open Sample Log')}`,
      choose: () => vscode.commands.executeCommand('prefixbreak.openSample'),
    },
    ...(logs.length === 0 ? howToLog() : []),
  ];
  const placeHolder = logs.length === 0 ? t('No logs were found in the usual places') : t('Choose a log, newest first');
  const chosen = await pickOne(items, {
    placeHolder,
    matchOnDescription: true,
    matchOnDetail: true,
  });
  await chosen?.choose?.();
}
