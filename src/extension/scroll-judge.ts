/** What an editor has on screen, as offsets into its text. */
export interface View {
  top: number;
  bottom: number;
}

/** One of these may be our own scrolling and one a layout's, so it takes three to be sure of the user. */
const STEPS_OF_A_USER = 3;

/**
 * Tells why a mark has left the screen, since VS Code reports a new layout and the user's scrolling alike. A layout
 * jumps, or pushes the mark out at the bottom. A user moves one way, in steps that are smaller than the screen.
 */
export class ScrollJudge {
  private last: View | undefined;
  private direction = 0;
  private steps = 0;

  constructor(private readonly mark: number) {}

  see(view: View): 'on-screen' | 'displaced' | 'scrolled-away' {
    const { last = view } = this;
    this.last = view;
    const direction = Math.sign(view.top - last.top);
    if (view.top > last.bottom || view.bottom < last.top) this.steps = 0;
    else if (direction !== 0) {
      this.steps = direction === this.direction ? this.steps + 1 : 1;
      this.direction = direction;
    }
    if (view.top <= this.mark && this.mark <= view.bottom) return 'on-screen';
    if (this.steps >= STEPS_OF_A_USER) return 'scrolled-away';
    this.steps = 0;
    return 'displaced';
  }
}
