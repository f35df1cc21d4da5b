import { config } from '@vscode/l10n';
import type { Status } from '../present/view/protocol';
import { restoreViewState, shapeOf, type ViewState } from '../present/view/state';
import type { Summary } from '../present/view/summary';
import { connect, type Host, unanswered, vscode } from './host';
import { RowWindow } from './row-window';

/** What the cost card is about, and the box on screen that it points at. */
export interface Pointed {
  id: string;
  box: { left: number; top: number; bottom: number };
  idleBefore?: string;
}

/** The view's state. Every change redraws at once, so that scrolling can follow it in the same frame. */
export class Store {
  readonly host: Host;
  readonly rows: RowWindow;
  view: ViewState = restoreViewState(vscode.getState());
  status: Status = { kind: 'opening' };
  progress = 1;
  pointed: Pointed | undefined;
  /** Until the user picks a row, the selection follows the costliest break of a log that is still being read. */
  private followsCostliest = this.view.selected === '';

  constructor(readonly draw: () => void) {
    this.host = connect({
      statusChanged: (status) => this.setStatus(status),
      progressed: (part) => {
        this.progress = part;
        draw();
      },
      reveal: (id) => void this.reveal(id),
    });
    this.rows = new RowWindow(this);
  }

  async start(): Promise<void> {
    const { status, translations, reveal } = await this.host.ready();
    config({ contents: translations });
    void this.host.selected(this.view.selected, false);
    this.setStatus(status);
    if (reveal) await this.reveal(reveal);
  }

  /** Stores a change that needs no redraw. */
  remember(change: Partial<ViewState>): void {
    this.view = { ...this.view, ...change };
    vscode.setState(this.view);
  }

  update(change: Partial<ViewState>): void {
    this.remember(change);
    this.draw();
    this.rows.refresh();
  }

  /** For a new filter or order, in which the old scroll position means nothing. */
  reshape(change: Partial<ViewState>): void {
    this.remember(change);
    this.draw();
    this.rows.refresh('from-top');
  }

  select(id: string): void {
    this.followsCostliest = false;
    void this.host.selected(id, true);
    this.update({ selected: id });
  }

  /** Selects a row that may be folded away, filtered out or off screen. */
  async reveal(id: string, byUser = true): Promise<void> {
    const shape = await this.host.uncover(shapeOf(this.view), id).catch(unanswered);
    this.followsCostliest &&= !byUser;
    void this.host.selected(id, byUser);
    this.remember({ ...shape, selected: id });
    this.rows.refresh('to-selected');
  }

  point(pointed: Pointed | undefined): void {
    if (!pointed && !this.pointed) return;
    this.pointed = pointed;
    this.draw();
  }

  private setStatus(status: Status): void {
    this.status = status;
    this.draw();
    if (status.kind !== 'shown') return;
    const { costliestBreak } = status.summary;
    if (this.followsCostliest && costliestBreak && this.rows.isUntouched) void this.reveal(costliestBreak, false);
    else this.rows.refresh();
    if (status.isWhole) this.followsCostliest = false;
  }
}

export interface SummaryProps {
  store: Store;
  summary: Summary;
}
