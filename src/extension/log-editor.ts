import { basename } from 'node:path';
import { createBirpc, type BirpcReturn } from 'birpc';
import * as vscode from 'vscode';
import type { ViewActions, ViewEvents, ViewQueries } from '../present/view/protocol';
import { rowId } from '../present/view/row-id';
import type { TabContent } from '../session/document-spec';
import { LogWorker } from './log-worker';
import { openLog } from './open-log';
import type { SidePane } from './side-pane';
import { searchSource } from './source-search';
import { announceBreaks } from './status-bar';

type Forwarded = { [Name in keyof ViewQueries]: (...args: Parameters<ViewQueries[Name]>) => unknown };

/** One tab with a log in it. It passes the view's questions to the worker, and acts on its clicks. */
export class LogEditor {
  readonly worker: LogWorker;
  /** The selected row. */
  selected = '';
  /** Where Next Break goes on from. The row that a log opens on is not yet a place the user has been. */
  private visited = '';
  /** How many things are on their way to the side pane. */
  private opening = 0;
  private steps: Promise<unknown> = Promise.resolve();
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
      announceBreaks(worker, (id) => this.goToBreak(id)),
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

  get name(): string {
    return basename(this.uri.fsPath);
  }

  get isOpening(): boolean {
    return this.opening > 0;
  }

  select(id: string): void {
    this.selected = this.visited = id;
    if (this.isReady) void this.view.reveal(id);
  }

  /** Puts the tree in sight without taking the focus, unless that would cover the tab in front. */
  bringForward(): void {
    const { panel } = this;
    const isBehindFront = panel.viewColumn === vscode.window.tabGroups.activeTabGroup.viewColumn;
    if (!panel.visible && !isBehindFront) panel.reveal(undefined, true);
  }

  /** Selects a break in the tree, and opens it. */
  async goToBreak(id: string): Promise<void> {
    this.select(id);
    this.bringForward();
    await this.show(this.worker.ask.tabForBreak(id));
  }

  /** Each step starts where the one before ended, even if that diff is not open yet. False if there are no breaks. */
  step(direction: 1 | -1): Promise<boolean> {
    const step = this.steps.then(async () => {
      const id = await this.worker.ask.neighbourBreak(this.visited, direction);
      if (id) this.select(id);
      return id;
    });
    this.steps = Promise.allSettled([step]);
    return this.whileOpening(async () => {
      const id = await step;
      if (id) await this.show(this.worker.ask.tabForBreak(id));
      return id !== undefined;
    });
  }

  show(opening: Promise<TabContent | undefined>): Promise<void> {
    return this.whileOpening(() => this.sidePane.show(opening, this.panel));
  }

  /** Resolves when the view has had all that was sent to it so far. */
  async flush(): Promise<void> {
    if (this.isReady) await this.view.ping();
  }

  /** A new group has the focus before it has an editor, and F8 must be ours then too. */
  private async whileOpening<T>(open: () => Promise<T>): Promise<T> {
    const change = (by: number): void => {
      this.opening += by;
      void vscode.commands.executeCommand('setContext', 'prefixbreak.isOpening', this.isOpening);
    };
    change(1);
    try {
      return await open();
    } finally {
      change(-1);
    }
  }

  private forwarded(): Forwarded {
    const { worker } = this;
    return {
      page: (query) => worker.ask.page(query),
      locate: (filter, id) => worker.ask.locate(filter, id),
      timeline: (filter, maxBars) => worker.ask.timeline(filter, maxBars),
      costCard: (id, filter) => worker.ask.costCard(id, filter),
      details: (id) => worker.ask.details(id),
    };
  }

  private actions(): ViewActions {
    const { worker, uri } = this;
    return {
      ready: () => {
        this.isReady = true;
        return {
          log: uri.fsPath,
          status: worker.status,
          translations: vscode.l10n.bundle ?? {},
          reveal: this.visited || undefined,
        };
      },
      selected: (id, byUser) => {
        this.selected = id;
        if (byUser) this.visited = id;
      },
      openBreak: (id) => void this.show(worker.ask.tabForBreak(id)),
      openFinding: (id) => void this.show(worker.ask.tabForFinding(id)),
      findInSource: (id) => void worker.ask.findingSourceWords(id).then((words) => searchSource(words, uri.fsPath)),
      openBlock: (line, block) => void this.show(worker.ask.tabForRequest(rowId(line), 'prompt', block)),
      openLine: (line) => void this.sidePane.showLine(uri, line, this.panel),
      openSubAgent: (index) =>
        void worker.ask.subAgentPath(index).then((path) => (path ? openLog(vscode.Uri.file(path)) : undefined)),
      run: (command) => {
        if (command === 'reload') worker.restart();
        else void vscode.commands.executeCommand(`prefixbreak.${command}`, uri);
      },
    };
  }
}
