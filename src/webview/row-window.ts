import type { Page } from '../present/view/protocol';
import type { Row } from '../present/view/rows';
import { shapeOf, type ViewState } from '../present/view/state';
import { type Host, unanswered } from './host';
import type { Viewport } from './viewport';

/** The part of the store that the rows need. */
interface Owner {
  readonly host: Host;
  readonly view: ViewState;
  remember(change: Partial<ViewState>): void;
  draw(): void;
}

/** 'afresh' goes to the selected row, or to the top if the tree no longer has it. */
type Move = 'stay' | 'afresh' | 'to-selected';

/** Rows must be loaded this far past the screen's edges, or more are fetched. */
const SLACK = 8;

/** The rows around the screen. One request is under way at a time, and the last wish wins. */
export class RowWindow {
  page: Page | undefined;
  viewport: Viewport | undefined;
  /** The user has neither scrolled nor folded. */
  isUntouched = true;
  private wish: Move | undefined;
  private isLoading = false;

  constructor(private readonly store: Owner) {}

  at(index: number): Row | undefined {
    return this.page?.rows[index - this.page.start];
  }

  /** -1 if the tree has no selected row. */
  get selectedIndex(): number {
    if (!this.page) return -1;
    const near = this.page.rows.findIndex(({ id }) => id === this.store.view.selected);
    return near < 0 ? this.page.selectedIndex : this.page.start + near;
  }

  /** Also for a row far from the screen. */
  async fetch(index: number): Promise<Row | undefined> {
    if (this.at(index)) return this.at(index);
    const page = await this.ask({ first: index, count: 1 }, '', false);
    return page?.rows[index - page.start];
  }

  /** Asked afresh, since the log may have grown after the rows on screen were fetched. */
  async fetchLast(): Promise<Row | undefined> {
    const page = await this.ask({ first: Number.MAX_SAFE_INTEGER, count: 1 }, '', false);
    return page?.rows.at(-1);
  }

  refresh(move: Move = 'stay'): void {
    if (move !== 'stay' || !this.wish) this.wish = move;
    if (!this.isLoading) void this.load();
  }

  scrolled(): void {
    const { page, viewport, store } = this;
    if (!page || !viewport) return;
    const { first, count } = viewport.range();
    const top = this.at(first)?.id;
    if (top !== undefined && top !== store.view.top) store.remember({ top });
    const isCovered = this.at(Math.max(0, first - SLACK)) && this.at(Math.min(page.total - 1, first + count + SLACK));
    if (!isCovered && page.total > 0) this.refresh();
  }

  private async load(): Promise<void> {
    this.isLoading = true;
    for (let move = this.wish; move && this.viewport; move = this.wish) {
      this.wish = undefined;
      const { first, count } = this.viewport.range();
      const anchor = move === 'afresh' ? '' : this.page ? (this.at(first)?.id ?? '') : this.store.view.top;
      const page = await this.ask({ first: move === 'afresh' ? 0 : first, count }, anchor, move !== 'stay');
      if (!page) break;
      this.page = page;
      const before = this.viewport?.range().first ?? 0;
      this.store.draw();
      // Fewer rows may have pulled the scroll position up. When staying, the user may have scrolled meanwhile.
      const wanted = move === 'stay' ? before + page.first - first : page.first;
      this.viewport?.scrollBy(wanted - this.viewport.range().first);
      if (move !== 'stay' && page.selectedIndex >= 0) this.viewport?.show(page.selectedIndex);
      this.scrolled();
    }
    this.isLoading = false;
  }

  private ask(
    range: ReturnType<Viewport['range']>,
    anchor: string,
    bringSelectedIntoView: boolean,
  ): Promise<Page | undefined> {
    const { host, view } = this.store;
    return host
      .page({ ...range, shape: shapeOf(view), anchor, selected: view.selected, bringSelectedIntoView })
      .catch(unanswered);
  }
}
