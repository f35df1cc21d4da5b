import { setImmediate } from 'node:timers/promises';
import { remembered } from '../../src/util/maps';
import { Store } from '../../src/webview/store';
import { TreeActions } from '../../src/webview/tree-actions';
import { ROW_HEIGHT, Viewport } from '../../src/webview/viewport';
import { Chat } from '../support/chat';
import { saved, sessionAt } from '../support/logs';

export const ROWS_ON_SCREEN = 10;

/** A scrolling element. As in a browser, it cannot scroll past its content, and its header takes one row. */
export class ScrollBox {
  clientHeight = (ROWS_ON_SCREEN + 1) * ROW_HEIGHT;
  #top = 0;

  constructor(public rows = 0) {}

  get scrollTop() {
    return this.#top;
  }

  set scrollTop(top) {
    this.#top = Math.max(0, Math.min(top, (this.rows + 1) * ROW_HEIGHT - this.clientHeight));
  }

  scrollBy(_, pixels) {
    this.scrollTop += pixels;
  }
}

/** One turn of 100 requests, of which the 60th is a break. Its rows are t1, r1 to r60, r60.why, and r61 to r100. */
export function longTurn() {
  const chat = new Chat().ask().send('miss');
  for (let number = 2; number <= 100; number++) chat.callTool('ok').send(number === 60 ? 'miss' : 'hit');
  return chat;
}

/** Tests on the same log share its session. A test that appends to a log needs one that no other test uses. */
const opened = new Map();

async function open(log) {
  const path = saved(log);
  return { path, session: await sessionAt(path) };
}

/** The log view's logic on a real session, with stand-ins for the browser and for VS Code. */
export class View {
  box = new ScrollBox();
  /** The calls that went to the extension or the worker, as `[name, ...arguments]`. */
  calls = [];
  /** While set, the worker's answers fail. */
  isWorkerGone = false;
  #unanswered = new Set();

  static async on(log, { stored = undefined, status = undefined } = {}) {
    const { path, session } = await remembered(opened, log, () => open(log));
    const view = new View(path, session, stored, status);
    await view.store.start();
    return view.settled();
  }

  constructor(
    readonly path,
    readonly session,
    public stored,
    status,
  ) {
    const functions = {
      ...session,
      ready: () => ({ log: path, status: status ?? session.status(), translations: {} }),
      selected() {},
      monthlyChanged() {},
      openBreak() {},
    };
    const host = new Proxy({}, { get: (_, name) => this.#remote(name, functions[name]) });
    const connect = (events) => {
      this.events = events;
      return host;
    };
    const storage = { getState: () => this.stored, setState: (state) => (this.stored = state) };
    this.store = new Store(connect, storage, () => this.#draw());
    this.store.rows.viewport = new Viewport(this.box);
    this.actions = new TreeActions(this.store);
  }

  /** As over a message port, the answer comes in a later task. */
  #remote(name, answer) {
    return (...args) => {
      this.calls.push([name, ...args]);
      const call = setImmediate().then(() => {
        this.#unanswered.delete(call);
        if (this.isWorkerGone && name in this.session) throw new Error('The worker has stopped');
        return answer(...args);
      });
      this.#unanswered.add(call);
      return call;
    };
  }

  #draw() {
    this.box.rows = this.store.rows.page?.total ?? 0;
    this.box.scrollBy(0, 0);
  }

  /** Waits until every call has been answered, and no answer has led to another. */
  async settled() {
    do await setImmediate();
    while (this.#unanswered.size > 0);
    return this;
  }

  /** Returns whether the tree took the last key. A key is a name, or the fields of its event. */
  async press(...keys) {
    let isTaken = false;
    for (const key of keys) {
      isTaken = false;
      this.actions.pressed({ ...(typeof key === 'string' ? { key } : key), preventDefault: () => (isTaken = true) });
      await this.settled();
    }
    return isTaken;
  }

  scrollTo(index) {
    this.box.scrollTop = index * ROW_HEIGHT;
    this.store.rows.scrolled();
    return this.settled();
  }

  /** Tells the view of the session's latest status. */
  announce(change = {}) {
    this.events.statusChanged({ ...this.session.status(), ...change });
    return this.settled();
  }

  callsTo(wanted) {
    return this.calls.filter(([name]) => name === wanted).map(([, ...args]) => args);
  }

  get selected() {
    return this.store.view.selected;
  }

  /** The ids of the rows on screen. A row that is not loaded shows as undefined. */
  get onScreen() {
    const { rows } = this.store;
    const { first, count } = rows.viewport.range();
    return Array.from({ length: Math.min(count, rows.page.total - first) }, (_, at) => rows.at(first + at)?.id);
  }
}
