/** As in media/tree.css. The header is as high as a row. */
export const ROW_HEIGHT = 22;

/** The tree's scroll box, measured in rows. */
export class Viewport {
  constructor(private readonly element: HTMLElement) {}

  /** The rows on screen. */
  range(): { first: number; count: number } {
    const { scrollTop, clientHeight } = this.element;
    return { first: Math.floor(scrollTop / ROW_HEIGHT), count: Math.max(1, Math.floor(clientHeight / ROW_HEIGHT) - 1) };
  }

  scrollBy(rows: number): void {
    this.element.scrollBy(0, rows * ROW_HEIGHT);
  }

  /** Scrolls just far enough to show the whole row. */
  show(index: number): void {
    const { element } = this;
    const [atBottom, atTop] = [(index + 2) * ROW_HEIGHT - element.clientHeight, index * ROW_HEIGHT];
    element.scrollTop = Math.min(atTop, Math.max(atBottom, element.scrollTop));
  }

  /** Whether any part of a row is on screen. Pass `height` to ask about the box before it was resized. */
  shows(index: number, height = this.element.clientHeight): boolean {
    const top = index * ROW_HEIGHT - this.element.scrollTop;
    return top > -ROW_HEIGHT && top + ROW_HEIGHT < height;
  }
}
