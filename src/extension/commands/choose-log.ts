import { homedir } from 'node:os';
import { basename, dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { masked } from '../../secrets/outgoing';
import { describeLog } from '../../formats/describe-log';
import { findLogs, type UsualLog } from '../../formats/find-logs';
import { duration, fileSize } from '../../present/figures';
import { nameFromLog, printable } from '../../present/visible-text';
import { logTabs, openLog } from '../open-log';
import { pickOne, withoutIcons } from '../quick-pick';

/** Finding a session's title means reading part of its file, so only this many of the newest sessions get one. */
const MAX_TITLED = 200;

/** An entry of the list. `choose` returns the log to open, or nothing if the entry runs a command instead. */
type Item = vscode.QuickPickItem & { choose: () => vscode.ProviderResult<vscode.Uri> };

async function browse(): Promise<vscode.Uri | undefined> {
  const filters = {
    [t('Logs')]: ['jsonl', 'ndjson', 'json', 'har', 'yaml', 'yml', 'gz', 'zst', 'db', 'sqlite'],
    [t('All files')]: ['*'],
  };
  return (await vscode.window.showOpenDialog({ filters }))?.[0];
}

function browseItem(): Item {
  return { label: `$(folder-opened) ${t('Browse…')}`, alwaysShow: true, choose: browse };
}

const COPILOT_LOGGING = 'github.copilot.chat.agentDebugLog.fileLogging.enabled';

/** The setting exists only where Copilot Chat is installed. */
function copilotItems(): Item[] {
  if (vscode.workspace.getConfiguration().get(COPILOT_LOGGING) !== false) return [];
  const choose: Item['choose'] = () =>
    void vscode.commands.executeCommand('workbench.action.openSettings', COPILOT_LOGGING);
  return [{ label: `$(gear) ${t('Turn on Copilot Chat’s log')}`, detail: COPILOT_LOGGING, choose }];
}

function usualLogs(): UsualLog[] {
  const workspaces = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
  return findLogs({ home: homedir(), env: process.env, workspaces });
}

async function logItems(logs: UsualLog[]): Promise<Item[]> {
  const items: Item[] = [];
  let titled = 0;
  for (const { path, producer, parent, size, modified, isStored } of logs) {
    // The pause lets other extensions run between the reads.
    const session = !parent && titled++ < MAX_TITLED ? await setImmediate(describeLog(path)) : undefined;
    const facts = [
      producer,
      parent && t('sub-agent'),
      !isStored && fileSize(size),
      t('{0} ago', duration(Date.now() - modified)),
    ];
    const where = session?.title ? `${session.project ?? dirname(path)} · ${basename(path)}` : dirname(path);
    items.push({
      label: withoutIcons(nameFromLog(session?.title ?? basename(path))),
      description: facts.filter(Boolean).join(' · '),
      detail: withoutIcons(printable(masked(where))),
      choose: () => vscode.Uri.file(path),
    });
  }
  return items;
}

async function offer(items: Item[], options: vscode.QuickPickOptions): Promise<vscode.Uri | undefined> {
  const chosen = await pickOne(items, { ...options, matchOnDescription: true, matchOnDetail: true });
  return (await chosen?.choose()) ?? undefined;
}

export async function chooseLog(): Promise<void> {
  const logs = usualLogs();
  const record: Item = {
    label: `$(record) ${t('Record in a Terminal')}`,
    detail: t('Run any agent there, and see its requests as they happen.'),
    choose: () => vscode.commands.executeCommand('prefixbreak.record'),
  };
  const sample: Item = {
    label: `$(beaker) ${t('Open Sample Log')}`,
    choose: () => vscode.commands.executeCommand('prefixbreak.openSample'),
  };
  const uri = await offer([...(await logItems(logs)), record, ...copilotItems(), browseItem(), sample], {
    placeHolder: logs.length === 0 ? t('No logs were found in the usual places') : t('Choose a log, newest first'),
  });
  if (uri) await openLog(uri);
}

/** Offers the logs that are open, and then those in the usual places. */
export async function chooseOtherLog({ fsPath }: vscode.Uri): Promise<vscode.Uri | undefined> {
  const open = new Set(logTabs().flatMap(({ input: { uri } }) => (uri.scheme === 'file' ? [uri.fsPath] : [])));
  const found = usualLogs().filter(({ path }) => !open.has(path));
  open.delete(fsPath);
  const openItems = [...open].map((path) => ({
    label: withoutIcons(printable(basename(path))),
    detail: withoutIcons(printable(dirname(path))),
    choose: () => vscode.Uri.file(path),
  }));
  return offer([...openItems, ...(await logItems(found)), browseItem()], {
    title: basename(fsPath),
    placeHolder: t('Choose the log of the other run'),
  });
}
