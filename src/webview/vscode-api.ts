import { type BirpcReturn, createBirpc } from 'birpc';

declare function acquireVsCodeApi(): {
  postMessage(message: unknown): void;
  getState(): unknown;
  setState(state: unknown): void;
};

export const vscode = acquireVsCodeApi();

/** Returns the extension's functions, to be called from the page. The extension can call `events` in turn. */
export function connect<Remote extends object, Events extends object>(events: Events): BirpcReturn<Remote, Events> {
  return createBirpc<Remote, Events>(events, {
    post: (data) => vscode.postMessage(data),
    on: (listener) => addEventListener('message', ({ data }) => listener(data)),
    timeout: -1,
  });
}
