import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { t } from '@vscode/l10n';
import { type BirpcReturn, createBirpc } from 'birpc';
import * as vscode from 'vscode';
import type { RequestLocation } from '../../assessment/overview';
import { whyWorkerStopped } from '../../present/words/faults';
import type { OverviewActions, OverviewEvents, OverviewStatus } from '../../present/overview/protocol';
import type { Scope } from '../../present/overview/scope';
import { rowId } from '../../present/view/row-id';
import type { Editors } from '../editors';
import type { LogEditor } from '../log-editor';
import { openLog } from '../open-log';
import { showPage } from '../page';
import { configuredPrices, PRICES_SETTING } from '../settings';
import type { ThreadData, ThreadMessage } from './thread';

/** The overview's tab. It keeps the thread that reads the logs, and acts on the view's clicks. */
export class OverviewPanel {
  private readonly view: BirpcReturn<OverviewEvents, OverviewActions>;
  private status: OverviewStatus = { kind: 'opening' };
  private thread: Worker | undefined;

  constructor(
    readonly panel: vscode.WebviewPanel,
    private scope: Scope,
    dist: vscode.Uri,
    private readonly editors: Editors,
  ) {
    const { webview } = this.panel;
    showPage(webview, vscode.Uri.joinPath(dist, 'overview'));
    const subscriptions = [
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(PRICES_SETTING) && this.read()),
    ];
    this.view = createBirpc<OverviewEvents, OverviewActions>(this.actions(), {
      post: (data) => webview.postMessage(data),
      on: (listener) => subscriptions.push(webview.onDidReceiveMessage(listener)),
      eventNames: ['changed'],
    });
    this.panel.onDidDispose(() => {
      vscode.Disposable.from(...subscriptions).dispose();
      this.view.$close();
      this.stopThread();
    });
  }

  /** Adds up the logs again. Those that have not changed come from the overview's cache. */
  read(paths = this.scope.paths): void {
    this.stopThread();
    this.scope = { ...this.scope, paths };
    this.show({ kind: 'opening' });
    const workerData: ThreadData = {
      scope: this.scope,
      prices: configuredPrices(),
      translations: vscode.l10n.bundle ?? {},
      workspaces: (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath),
    };
    const thread = (this.thread = new Worker(join(__dirname, 'overview-thread.js'), { workerData }));
    thread.on('message', (status: OverviewStatus) => thread === this.thread && this.show(status));
    thread.on('error', (error) => {
      const message = whyWorkerStopped(error, (kind) =>
        t('The worker that reads the logs has stopped ({0}). The logs themselves are untouched.', kind),
      );
      if (thread === this.thread) this.show({ kind: 'fault', message });
    });
  }

  private stopThread(): void {
    void this.thread?.terminate();
    this.thread = undefined;
  }

  private show(status: OverviewStatus): void {
    this.status = status;
    void this.view.changed(status, this.scope);
  }

  private actions(): OverviewActions {
    const send = (message: ThreadMessage): void => this.thread?.postMessage(message);
    return {
      ready: () => ({ status: this.status, scope: this.scope, translations: vscode.l10n.bundle ?? {} }),
      setDays: (days) => {
        this.scope = { ...this.scope, days: days ?? undefined };
        send({ kind: 'period', days: this.scope.days });
        this.show(this.status);
      },
      choosePaths: (kind) => (kind === 'usual' ? this.read([]) : void this.choose(kind)),
      readAgain: () => this.read(),
      cancel: () => send({ kind: 'cancel' }),
      openLog: (path) => void openLog(vscode.Uri.file(path)),
      openRequest: (place, findingKey) => void this.openRequest(place, findingKey ?? undefined),
      showRequest: ({ path, line }) => void this.editorOf(path).then((editor) => editor?.select(rowId(line), true)),
      openPrices: () => void vscode.commands.executeCommand('workbench.action.openSettings', PRICES_SETTING),
      run: (command) => void vscode.commands.executeCommand(`prefixbreak.${command}`),
    };
  }

  /** Outside macOS, one dialog cannot offer both files and folders. */
  private async choose(kind: 'folders' | 'logs'): Promise<void> {
    const chosen = await vscode.window.showOpenDialog({
      canSelectFolders: kind === 'folders',
      canSelectFiles: kind === 'logs',
      canSelectMany: true,
    });
    if (chosen && !this.view.$closed) this.read(chosen.map((uri) => uri.fsPath));
  }

  private async openRequest({ path, line }: RequestLocation, findingKey: string | undefined): Promise<void> {
    await (await this.editorOf(path))?.goToCase(line, findingKey);
  }

  private async editorOf(path: string): Promise<LogEditor | undefined> {
    const uri = vscode.Uri.file(path);
    await openLog(uri);
    return (await this.editors.target(uri))?.editor;
  }
}
