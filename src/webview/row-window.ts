import type { Page } from '../present/view/protocol';
import type { Row } from '../present/view/rows';
import { shapeOf } from '../present/view/state';
import { unanswered } from './host';
import type { Store } from './store';

export interface Viewport {
  /** The rows on screen. */
  range(): { first: number; count: number };
  scrollBy(rows: number): void;
}

type Move = 'stay' | 'from-top' | 'to-selected';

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

  constructor(private readonly store: Store) {}

  at(index: number): Row | undefined {
    return this.page?.rows[index - this.page.start];
  }

  /** Also for a row far from the screen. */
  async fetch(index: number): Promise<Row | undefined> {
    if (this.at(index)) return this.at(index);
    const page = await this.ask({ first: index, count: 1 }, '', false);
    return page?.rows[index - page.start];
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
      const anchor = move === 'from-top' ? '' : this.page ? (this.at(first)?.id ?? '') : this.store.view.top;
      const page = await this.ask({ first: move === 'from-top' ? 0 : first, count }, anchor, move === 'to-selected');
      if (!page) break;
      this.page = page;
      this.store.draw();
      if (page.first !== first) this.viewport?.scrollBy(page.first - first);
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
