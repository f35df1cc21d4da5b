import { createBirpc, type BirpcReturn } from 'birpc';
import * as vscode from 'vscode';
import type { ViewActions, ViewEvents, ViewQueries } from '../present/view/protocol';
import { rowId } from '../present/view/row-id';
import type { Opening } from '../session/document-spec';
import { LogWorker } from './log-worker';
import { openLog } from './open-log';
import type { SidePane } from './side-pane';
import { announceBreaks } from './status-bar';

type Forwarded = { [Name in keyof ViewQueries]: (...args: Parameters<ViewQueries[Name]>) => unknown };

/** One tab with a log in it. It passes the view's questions to the worker, and acts on its clicks. */
export class LogEditor {
  readonly worker: LogWorker;
  /** The selected row. */
  selected = '';
  /** Where Next Break goes on from. The row that a log opens on is not yet a place the user has been. */
  visited = '';
  private readonly view: BirpcReturn<ViewEvents, ViewActions>;
  private isReady = false;

  constructor(
    readonly uri: vscode.Uri,
    readonly panel: vscode.WebviewPanel,
    private readonly sidePane: SidePane,
  ) {
    const worker = (this.worker = LogWorker.hold(uri.fsPath));
    const { webview } = panel;
    const subscriptions = [
      worker.statusChanged.event((status) => void this.view.statusChanged(status)),
      worker.progressed.event((part) => void this.view.progressed(part)),
      announceBreaks(this),
    ];
    this.view = createBirpc<ViewEvents, ViewActions>(
      { ...this.forwarded(), ...this.actions() },
      {
        post: (data) => webview.postMessage(data),
        on: (listener) => subscriptions.push(webview.onDidReceiveMessage(listener)),
        eventNames: ['statusChanged', 'progressed', 'reveal'],
      },
    );
    panel.onDidDispose(() => {
      vscode.Disposable.from(...subscriptions).dispose();
      this.view.$close();
      worker.release();
    });
  }

  /** Selects a break in the tree, and opens it. */
  async goToBreak(id: string): Promise<void> {
    this.selected = this.visited = id;
    if (this.isReady) void this.view.reveal(id);
    await this.show(this.worker.ask.breakOpening(id));
  }

  async show(opening: Promise<Opening | undefined>): Promise<void> {
    await this.sidePane.show(opening, this.panel);
  }

  private forwarded(): Forwarded {
    const { worker } = this;
    return {
      page: (query) => worker.ask.page(query),
      uncover: (shape, id) => worker.ask.uncover(shape, id),
      timeline: (filter, maxBars) => worker.ask.timeline(filter, maxBars),
      costCard: (id) => worker.ask.costCard(id),
      details: (id) => worker.ask.details(id),
    };
  }

  private actions(): ViewActions {
    const { worker, uri } = this;
    return {
      ready: () => {
        this.isReady = true;
        return { status: worker.status, translations: vscode.l10n.bundle ?? {}, reveal: this.visited || undefined };
      },
      selected: (id, byUser) => {
        this.selected = id;
        if (byUser) this.visited = id;
      },
      openBreak: (id) => void this.show(worker.ask.breakOpening(id)),
      openFinding: (id) => void this.show(worker.ask.findingOpening(id)),
      openBlock: (line, block) => void this.show(worker.ask.requestOpening(rowId(line), 'prompt', block)),
      openLine: (line) => void this.sidePane.showLine(uri, line, this.panel),
      openRelated: (index) =>
        void worker.ask.relatedLog(index).then((path) => (path ? openLog(vscode.Uri.file(path)) : undefined)),
      run: (command) => {
        if (command === 'reload') worker.restart();
        else void vscode.commands.executeCommand(`prefixbreak.${command}`, uri);
      },
    };
  }
}
