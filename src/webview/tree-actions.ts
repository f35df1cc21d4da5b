import type { Row } from '../present/view/rows';
import { withFold } from '../present/view/state';
import type { Store } from './store';
import { domIdOf } from './tree-row';

const HOVER_DELAY_MS = 350;

const isGroup = (row: Row | undefined): row is Row & { kind: 'conversation' | 'turn' } =>
  row?.kind === 'conversation' || row?.kind === 'turn';

/** What the mouse and the keys do in the tree. */
export class TreeActions {
  private hoverTimer: number | undefined;

  constructor(
    private readonly store: Store,
    private readonly scrollToIndex: (index: number) => void,
  ) {}

  clicked(row: Row): void {
    this.unpoint();
    this.store.select(row.id);
    this.activate(row);
  }

  menuOpened(row: Row): void {
    this.unpoint();
    this.store.select(row.id);
  }

  hovered(row: Row, left: number): void {
    clearTimeout(this.hoverTimer);
    if (this.store.pointed) this.pointAt(row.id, left);
    else this.hoverTimer = window.setTimeout(() => this.pointAt(row.id, left), HOVER_DELAY_MS);
  }

  wheeled(): void {
    this.store.rows.isUntouched = false;
    this.unpoint();
  }

  unpoint(): void {
    clearTimeout(this.hoverTimer);
    this.store.point(undefined);
  }

  pointAtSelected(): void {
    this.pointAt(this.store.view.selected, innerWidth);
  }

  pressed(event: KeyboardEvent): void {
    const { rows, view } = this.store;
    if (!rows.page || event.ctrlKey || event.metaKey || event.altKey) return;
    const { start, total, selectedIndex } = rows.page;
    const near = rows.page.rows.findIndex(({ id }) => id === view.selected);
    const index = near < 0 ? selectedIndex : start + near;
    const row = rows.at(index);
    const screen = rows.viewport?.range().count ?? 1;
    const moveTo = (target: number): void => void this.moveTo(Math.max(0, Math.min(total - 1, target)));

    const keys: Record<string, () => unknown> = {
      ArrowDown: () => moveTo(index + 1),
      ArrowUp: () => moveTo(index - 1),
      PageDown: () => moveTo(index + screen),
      PageUp: () => moveTo(index - screen),
      Home: () => moveTo(0),
      End: () => moveTo(total - 1),
      ArrowRight: () =>
        isGroup(row) && !row.open ? this.activate(row) : rows.at(index + 1)?.parent === row?.id && moveTo(index + 1),
      ArrowLeft: () => (isGroup(row) && row.open ? this.activate(row) : row?.parent && this.store.reveal(row.parent)),
      Enter: () => void rows.fetch(index).then((found) => found && this.activate(found)),
    };
    const action = keys[event.key === ' ' ? 'Enter' : event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  private activate(row: Row): void {
    const { store } = this;
    if (isGroup(row)) store.update(withFold(store.view, row.id, !row.open));
    else if (row.kind === 'break' || row.verdict === 'break') void store.host.openBreak(row.id);
  }

  private async moveTo(index: number): Promise<void> {
    const row = this.store.rows.at(index) ?? (await this.store.rows.fetch(index));
    if (!row) return;
    this.scrollToIndex(index);
    this.store.select(row.id);
    this.pointAtSelected();
  }

  private pointAt(id: string, left: number): void {
    const box = document.getElementById(domIdOf(id))?.getBoundingClientRect();
    this.store.point(box && { id, box: { left, top: box.top, bottom: box.bottom } });
  }
}
