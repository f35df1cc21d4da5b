import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import { type BirpcReturn, createBirpc } from 'birpc';
import * as vscode from 'vscode';
import { requestsIn } from '../assessment/projection';
import type { TabContent } from '../present/editor/document-spec';
import type { ViewActions, ViewEvents, ViewQueries } from '../present/view/protocol';
import { LogWorker } from './log-worker';
import { openLog } from './open-log';
import type { SidePane } from './side-pane';
import { searchSource } from './source-search';
import { BreakAnnouncement } from './status-bar';

type Forwarded = { [Name in keyof ViewQueries]: (...args: Parameters<ViewQueries[Name]>) => unknown };

/** One tab with a log in it. It passes the view's questions to the worker, and acts on its clicks. */
export class LogEditor {
  readonly worker: LogWorker;
  /** The selected row. */
  selected = '';
  /** The requests a month that the view projects to, if the user gave a number. */
  monthly: number | undefined;
  /**
   * The row from which Next Break goes on. Unlike `selected`, it is empty until the user chooses a row, so that the
   * first Next Break goes to the first break.
   */
  private visited = '';
  /** How many diffs or documents are still being opened in the side pane. */
  private pendingOpens = 0;
  /** The last Next Break or Previous Break, which the one after it waits for. */
  private steps: Promise<unknown> = Promise.resolve();
  private readonly view: BirpcReturn<ViewEvents, ViewActions>;
  private readonly announcement: BreakAnnouncement;
  /** For the row that was selected before the view was ready. */
  private showsCard = false;
  private isReady = false;

  constructor(
    readonly uri: vscode.Uri,
    readonly panel: vscode.WebviewPanel,
    private readonly sidePane: SidePane,
  ) {
    const worker = (this.worker = LogWorker.hold(uri.fsPath));
    const { webview } = panel;
    this.announcement = new BreakAnnouncement(worker, (id) => this.goToBreak(id));
    const subscriptions = [
      worker.statusChanged.event((status) => void this.view.statusChanged(status)),
      worker.progressed.event((part) => void this.view.progressed(part)),
      this.announcement,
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
    return this.pendingOpens > 0;
  }

  select(id: string, showsCard = false): void {
    this.showsCard = showsCard && !this.isReady;
    this.selected = this.visited = id;
    if (this.isReady) void this.view.reveal(id, showsCard);
  }

  /** Shows the log's tab without giving it the focus, unless it would cover the active tab. */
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

  /** Selects and opens what the overview has counted at this line. */
  async goToCase(line: number, findingKey: string | undefined): Promise<void> {
    await this.worker.ask.whenPlanned();
    const found = await this.worker.ask.caseAt(line, findingKey);
    if (!found) return void vscode.window.showInformationMessage(t('This log has changed since the overview read it.'));
    this.select(found.row);
    await this.show(Promise.resolve(found.tab));
  }

  /**
   * Goes to the next or previous break, and returns false if there is none. Each call starts from the break that the
   * call before it chose, even if that diff is not open yet.
   */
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

  show(content: Promise<TabContent | undefined>): Promise<void> {
    return this.whileOpening(async () => {
      await this.sidePane.show(content, this.panel);
      this.announcement.noteOpened(await content);
    });
  }

  async copyFix(id: string): Promise<void> {
    const instructions = await this.worker.ask.fixInstructions(id);
    if (!instructions) return;
    await vscode.env.clipboard.writeText(instructions);
    void vscode.window.showInformationMessage(t('Copied the instructions. They quote a few words of your prompts.'));
  }

  /** Resolves when the view has received every message sent so far. */
  async flush(): Promise<void> {
    if (this.isReady) await this.view.ping();
  }

  /**
   * Sets a context key while `open` runs. A new editor group gets the focus before it has an editor, and without the
   * key F8 would not mean Next Break in that moment.
   */
  private async whileOpening<T>(open: () => Promise<T>): Promise<T> {
    const change = (by: number): void => {
      this.pendingOpens += by;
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
      matchesAny: (filter) => worker.ask.matchesAny(filter),
      locate: (filter, id) => worker.ask.locate(filter, id),
      timeline: (filter, maxBars) => worker.ask.timeline(filter, maxBars),
      costCard: (id, filter) => worker.ask.costCard(id, filter),
      details: (id) => worker.ask.details(id),
      breakdown: () => worker.ask.breakdown(),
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
          showsCard: this.showsCard,
        };
      },
      selected: (id, byUser) => {
        this.selected = id;
        if (byUser) this.visited = id;
      },
      monthlyChanged: (typed) => void (this.monthly = requestsIn(typed)),
      openBreak: (id) => void this.show(worker.ask.tabForBreak(id)),
      openFinding: (id) => void this.show(worker.ask.tabForFinding(id)),
      previewFix: (id) => void this.show(worker.ask.tabForFix(id)),
      copyFix: (id) => void this.copyFix(id),
      findInSource: (id) => void worker.ask.findingSourceWords(id).then((words) => searchSource(words, uri.fsPath)),
      openLine: (line) => void this.sidePane.showLine(uri, line, this.panel),
      openRelated: (which) =>
        void worker.ask.relatedPath(which).then((path) => (path ? openLog(vscode.Uri.file(path)) : undefined)),
      run: (command) => {
        if (command === 'reload') worker.restart();
        else void vscode.commands.executeCommand(`prefixbreak.${command}`, uri);
      },
    };
  }
}
