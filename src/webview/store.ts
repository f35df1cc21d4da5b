import { config } from '@vscode/l10n';
import type { Status, ViewEvents } from '../present/view/protocol';
import {
  type Filter,
  filterOf,
  isFiltered,
  NO_FILTER,
  restoreViewState,
  type ViewState,
  withFilter,
  withFold,
} from '../present/view/state';
import type { Summary } from '../present/view/summary';
import { type Host, ignoreFailure } from './host';
import { RowWindow } from './row-window';

/** What the cost card describes: the row or bar under the pointer, or the selected row after a key was pressed. */
export type CardPlace =
  | { kind: 'pointer'; id: string; box: { left: number; top: number; bottom: number }; idleBefore?: string }
  | { kind: 'selection' };

/** What VS Code keeps for a tab, also across a reload. */
interface TabStorage {
  getState(): unknown;
  setState(state: unknown): void;
}

/** The view's state. Every change redraws at once, so that scrolling can follow it in the same frame. */
export class Store {
  readonly host: Host;
  readonly rows: RowWindow;
  view: ViewState;
  status: Status = { kind: 'opening' };
  progress = 1;
  card: CardPlace | undefined;
  /** The log's path. A row's context menu passes it to its commands. */
  log = '';
  /** Until the user picks a row, the selection follows the costliest break of a log that is still being read. */
  private followsCostliest: boolean;
  /** As of the last whole reading. */
  private restarts: number | undefined;

  constructor(
    connect: (events: ViewEvents) => Host,
    private readonly storage: TabStorage,
    readonly draw: () => void,
  ) {
    this.view = restoreViewState(storage.getState());
    this.followsCostliest = this.view.selected === '';
    this.host = connect({
      statusChanged: (status) => this.setStatus(status),
      progressed: (part) => {
        this.progress = part;
        draw();
      },
      reveal: (id, showsCard) => void this.reveal(id, showsCard),
      ping: () => undefined,
    });
    this.rows = new RowWindow(this);
  }

  async start(): Promise<void> {
    const restored = this.view.selected;
    const { log, status, translations, reveal, showsCard } = await this.host.ready();
    this.log = log;
    config({ contents: translations });
    // Next Break goes on from a selection that was restored, unless a command has chosen another by now.
    if (!reveal) void this.host.selected(this.view.selected, restored !== '');
    void this.host.monthlyChanged(this.view.monthly);
    this.setStatus(status);
    if (reveal) await this.reveal(reveal, showsCard);
  }

  /** Stores a change that needs no redraw. */
  remember(change: Partial<ViewState>): void {
    this.view = { ...this.view, ...change };
    this.storage.setState(this.view);
  }

  update(change: Partial<ViewState>): void {
    this.remember(change);
    this.draw();
    this.rows.refresh();
  }

  filter(change: Partial<Filter>): void {
    this.rearrange(withFilter(this.view, change));
  }

  /** For a new filter or order, in which the old scroll position means nothing. The selected row stays in view. */
  rearrange(change: Partial<ViewState>): void {
    this.remember(change);
    this.draw();
    if (isFiltered(this.view)) this.rows.refresh('reset');
    else void this.showSelected(false);
  }

  projectTo(monthly: string): void {
    void this.host.monthlyChanged(monthly);
    this.update({ monthly });
  }

  select(id: string): void {
    this.followsCostliest = false;
    void this.host.selected(id, true);
    this.update({ selected: id, showBreakdown: false });
  }

  /** Selects a row that may be folded away, filtered out or off screen. */
  goTo(id: string, showsCard = false): Promise<void> {
    void this.host.selected(id, true);
    return this.reveal(id, showsCard);
  }

  get cardRow(): string | undefined {
    return this.card?.kind === 'selection' ? this.view.selected : this.card?.id;
  }

  showCard(place: CardPlace | undefined): void {
    if (!place && !this.card) return;
    this.card = place;
    this.draw();
  }

  private reveal(id: string, showsCard = false): Promise<void> {
    if (showsCard) this.card = { kind: 'selection' };
    this.followsCostliest = false;
    this.remember({ selected: id, showBreakdown: this.view.showBreakdown ?? false });
    return this.showSelected(true);
  }

  /** Unfolds the groups round the selected row and scrolls to it. The user's filters stay as they are. */
  private async showSelected(evenIfFilteredOut: boolean): Promise<void> {
    const { selected } = this.view;
    const location = await this.host.locate(filterOf(this.view), selected).catch(ignoreFailure);
    if (!location || selected !== this.view.selected) return;
    const unfolded = location.groups.reduce((view, group) => withFold(view, group, true), this.view);
    this.remember({ ...unfolded, alsoShown: evenIfFilteredOut && location.isFilteredOut ? selected : '' });
    this.rows.refresh('to-selected');
  }

  private setStatus(status: Status): void {
    this.status = status;
    this.draw();
    if (status.kind !== 'shown') return;
    const { costliestBreak } = status.summary;
    if (this.followsCostliest && costliestBreak && this.rows.isUntouched) {
      this.remember({ selected: costliestBreak });
      void this.host.selected(costliestBreak, false);
      void this.showSelected(false);
    } else this.rows.refresh();
    if (!status.isWhole) return;
    this.followsCostliest = false;
    if (status.restarts !== this.restarts) void this.dropFilterThatHidesAll();
    this.restarts = status.restarts;
  }

  /** A filter may be from before the log was truncated or replaced. */
  private async dropFilterThatHidesAll(): Promise<void> {
    if (!isFiltered(this.view)) return;
    if ((await this.host.matchesAny(filterOf(this.view)).catch(ignoreFailure)) === false) this.filter(NO_FILTER);
  }
}

export interface SummaryProps {
  store: Store;
  summary: Summary;
}
