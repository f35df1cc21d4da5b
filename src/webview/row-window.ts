import type { Page } from '../present/view/protocol';
import type { Row } from '../present/view/rows';
import { shapeOf, type ViewState } from '../present/view/state';
import { type Host, ignoreFailure } from './host';
import type { Viewport } from './viewport';

/** The part of the store that the rows need. */
interface Owner {
  readonly host: Host;
  readonly view: ViewState;
  remember(change: Partial<ViewState>): void;
  draw(): void;
}

/**
 * How to scroll once the rows have been fetched. 'stay' keeps the same row at the top. 'to-selected' brings the
 * selected row into view. 'reset' starts from the top, and then does the same.
 */
type Move = 'stay' | 'reset' | 'to-selected';

/** When fewer rows than this are loaded beyond an edge of the screen, more are fetched. */
const MIN_SPARE_ROWS = 8;

/**
 * Holds the rows on screen and a few beyond, and fetches others as the tree scrolls or changes. Only one fetch runs at
 * a time. Calls to `refresh` during it are merged into one more.
 */
export class RowWindow {
  page: Page | undefined;
  viewport: Viewport | undefined;
  /** True until the user scrolls with the wheel. */
  isUntouched = true;
  private pendingMove: Move | undefined;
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

  /** Asks for one row, wherever it is, without scrolling. */
  async fetch(index: number): Promise<Row | undefined> {
    const page = await this.ask({ first: index, count: 1 }, '', false);
    return page?.rows[index - page.start];
  }

  /** Asked afresh, since the log may have grown after the rows on screen were fetched. */
  async fetchLast(): Promise<Row | undefined> {
    const page = await this.ask({ first: Number.MAX_SAFE_INTEGER, count: 1 }, '', false);
    return page?.rows.at(-1);
  }

  refresh(move: Move = 'stay'): void {
    if (move !== 'stay' || !this.pendingMove) this.pendingMove = move;
    if (!this.isLoading) void this.load();
  }

  scrolled(): void {
    const { page, viewport, store } = this;
    if (!page || !viewport) return;
    const { first, count } = viewport.range();
    const top = this.at(first)?.id;
    if (top !== undefined && top !== store.view.top) store.remember({ top });
    const isCovered =
      this.at(Math.max(0, first - MIN_SPARE_ROWS)) && this.at(Math.min(page.total - 1, first + count + MIN_SPARE_ROWS));
    if (!isCovered && page.total > 0) this.refresh();
  }

  private async load(): Promise<void> {
    this.isLoading = true;
    for (let move = this.pendingMove; move && this.viewport; move = this.pendingMove) {
      this.pendingMove = undefined;
      const { first, count } = this.viewport.range();
      const page =
        move === 'reset'
          ? await this.ask({ first: 0, count }, '', true)
          : await this.ask({ first, count }, this.rowAtTop(first), move === 'to-selected');
      if (!page) break;
      this.showPage(page, move, first);
    }
    this.isLoading = false;
  }

  /** Before the first page has come, it is the row that was at the top when the view was last open. */
  private rowAtTop(index: number): string {
    return this.page ? (this.at(index)?.id ?? '') : this.store.view.top;
  }

  /** `firstWhenAsked` is where the tree was scrolled to when the page was asked for. */
  private showPage(page: Page, move: Move, firstWhenAsked: number): void {
    const { viewport } = this;
    this.page = page;
    // Measured before drawing, because a shorter tree pulls the scroll position up.
    const scrolledMeanwhile = (viewport?.range().first ?? 0) - firstWhenAsked;
    this.store.draw();
    const wanted = move === 'stay' ? page.first + scrolledMeanwhile : page.first;
    viewport?.scrollBy(wanted - viewport.range().first);
    if (move !== 'stay' && page.selectedIndex >= 0) viewport?.show(page.selectedIndex);
    this.scrolled();
  }

  private ask(
    range: ReturnType<Viewport['range']>,
    anchor: string,
    bringSelectedIntoView: boolean,
  ): Promise<Page | undefined> {
    const { host, view } = this.store;
    return host
      .page({ ...range, shape: shapeOf(view), anchor, selected: view.selected, bringSelectedIntoView })
      .catch(ignoreFailure);
  }
}
