import type { GroupRow, Row } from '../present/view/rows';
import { withFold } from '../present/view/state';
import { rowElement } from './row-element';
import type { Store } from './store';

const HOVER_DELAY_MS = 350;
/** How far into its row a menu opens when a key asks for it. */
const MENU_INDENT = 40;

const isGroup = (row: Row): row is Row & GroupRow => row.kind === 'conversation' || row.kind === 'turn';

/** Space counts as Enter, and Shift+F10 as the menu key. */
function keyOf({ key, shiftKey }: KeyboardEvent): string {
  if (key === ' ') return 'Enter';
  return key === 'F10' && shiftKey ? 'ContextMenu' : key;
}

/** What the mouse and the keys do in the tree. */
export class TreeActions {
  private hoverTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly store: Store) {}

  clicked(row: Row): void {
    this.hideCard();
    this.store.select(row.id);
    this.activate(row);
  }

  menuOpened(row: Row): void {
    this.hideCard();
    this.store.select(row.id);
  }

  hovered(row: Row, left: number): void {
    clearTimeout(this.hoverTimer);
    if (this.store.card?.kind === 'pointer' && this.store.card.id === row.id) return;
    if (this.store.card) this.pointAt(row.id, left);
    else this.hoverTimer = setTimeout(() => this.pointAt(row.id, left), HOVER_DELAY_MS);
  }

  wheeled(): void {
    this.store.rows.isUntouched = false;
    this.hideCard();
  }

  hideCard(): void {
    clearTimeout(this.hoverTimer);
    this.store.showCard(undefined);
  }

  pressed(event: KeyboardEvent): void {
    if (!this.store.rows.page || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = keyOf(event);
    const action = this.actionFor(key);
    if (!action) return;
    event.preventDefault();
    clearTimeout(this.hoverTimer);
    this.store.showCard(key === 'Enter' || key === 'ContextMenu' ? undefined : { kind: 'selection' });
    void action();
  }

  private actionFor(key: string): (() => unknown) | undefined {
    const { rows } = this.store;
    const index = rows.selectedIndex;
    const rowsOnScreen = rows.viewport?.range().count ?? 1;
    const actions: Record<string, () => unknown> = {
      ArrowDown: () => this.moveTo(index + 1),
      ArrowUp: () => this.moveTo(index - 1),
      PageDown: () => this.moveTo(index + rowsOnScreen),
      PageUp: () => this.moveTo(index - rowsOnScreen),
      Home: () => this.moveTo(0),
      End: () => this.moveToLast(),
      ArrowRight: () => this.withRow(index, (row) => this.unfoldOrGoToChild(row, index)),
      ArrowLeft: () => this.withRow(index, (row) => this.foldOrGoToParent(row)),
      Enter: () => this.withRow(index, (row) => this.activate(row)),
      ContextMenu: () => this.openMenu(index),
    };
    return actions[key];
  }

  /** The row may have to be fetched first, since the user can scroll far away from the selection. */
  private async withRow(index: number, use: (row: Row) => unknown): Promise<void> {
    const row = this.store.rows.at(index) ?? (await this.store.rows.fetch(index));
    if (row) await use(row);
  }

  private async unfoldOrGoToChild(row: Row, index: number): Promise<void> {
    if (isGroup(row) && !row.open) this.activate(row);
    else await this.withRow(index + 1, (next) => next.parent === row.id && this.moveTo(index + 1));
  }

  private async foldOrGoToParent(row: Row): Promise<void> {
    if (isGroup(row) && row.open) this.activate(row);
    else if (row.parent) await this.store.goTo(row.parent);
  }

  /** Folds or unfolds a group, or opens a break. */
  private activate(row: Row): void {
    const { store } = this;
    if (isGroup(row)) store.update(withFold(store.view, row.id, !row.open));
    else if (row.kind === 'break' || row.verdict === 'break') void store.host.openBreak(row.id);
  }

  private moveTo(wanted: number): Promise<void> {
    const { rows } = this.store;
    const index = Math.max(0, Math.min((rows.page?.total ?? 0) - 1, wanted));
    return this.withRow(index, (row) => {
      rows.viewport?.show(index);
      this.store.select(row.id);
    });
  }

  private async moveToLast(): Promise<void> {
    const last = await this.store.rows.fetchLast();
    if (last) await this.store.goTo(last.id);
  }

  /**
   * VS Code takes a context menu's entries from the element that was right-clicked. For the menu key that would be the
   * whole tree, so a right click on the selected row is simulated.
   */
  private openMenu(index: number): void {
    if (index < 0) return;
    this.store.rows.viewport?.show(index);
    const element = rowElement(this.store.view.selected);
    const place = { clientX: MENU_INDENT, clientY: element?.getBoundingClientRect().bottom };
    element?.dispatchEvent(new MouseEvent('contextmenu', { bubbles: true, cancelable: true, ...place }));
  }

  private pointAt(id: string, left: number): void {
    const box = rowElement(id)?.getBoundingClientRect();
    this.store.showCard(box && { kind: 'pointer', id, box: { left, top: box.top, bottom: box.bottom } });
  }
}
