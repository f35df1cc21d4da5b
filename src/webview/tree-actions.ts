import type { Row } from '../present/view/rows';
import { withFold } from '../present/view/state';
import { rowElement } from './row-element';
import type { Store } from './store';

const HOVER_DELAY_MS = 350;
/** How far into its row a menu opens when a key asks for it. */
const MENU_INDENT = 40;

const isGroup = (row: Row | undefined): row is Row & { kind: 'conversation' | 'turn' } =>
  row?.kind === 'conversation' || row?.kind === 'turn';

/** What the mouse and the keys do in the tree. */
export class TreeActions {
  private hoverTimer: number | undefined;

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
    else this.hoverTimer = window.setTimeout(() => this.pointAt(row.id, left), HOVER_DELAY_MS);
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
    const { rows } = this.store;
    if (!rows.page || event.ctrlKey || event.metaKey || event.altKey) return;
    const { total } = rows.page;
    const index = rows.selectedIndex;
    const row = rows.at(index);
    const screen = rows.viewport?.range().count ?? 1;
    const moveTo = (target: number): void => void this.moveTo(Math.max(0, Math.min(total - 1, target)));

    const keys: Record<string, () => unknown> = {
      ArrowDown: () => moveTo(index + 1),
      ArrowUp: () => moveTo(index - 1),
      PageDown: () => moveTo(index + screen),
      PageUp: () => moveTo(index - screen),
      Home: () => moveTo(0),
      End: () => void rows.fetchLast().then((last) => last && this.store.goTo(last.id)),
      ArrowRight: () =>
        isGroup(row) && !row.open ? this.activate(row) : rows.at(index + 1)?.parent === row?.id && moveTo(index + 1),
      ArrowLeft: () => (isGroup(row) && row.open ? this.activate(row) : row?.parent && this.store.goTo(row.parent)),
      Enter: () => void rows.fetch(index).then((found) => found && this.activate(found)),
      ContextMenu: () => this.openMenu(index),
    };
    const key = event.key === ' ' ? 'Enter' : event.key === 'F10' && event.shiftKey ? 'ContextMenu' : event.key;
    const action = keys[key];
    if (!action) return;
    event.preventDefault();
    clearTimeout(this.hoverTimer);
    this.store.showCard(key === 'Enter' || key === 'ContextMenu' ? undefined : { kind: 'selection' });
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
    this.store.rows.viewport?.show(index);
    this.store.select(row.id);
  }

  /** VS Code takes a menu's entries from the element that was right-clicked. For a key, that would be the whole tree. */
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
