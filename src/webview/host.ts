import { type BirpcReturn, createBirpc } from 'birpc';
import type { ViewActions, ViewEvents, ViewQueries } from '../present/view/protocol';

declare function acquireVsCodeApi(): {
  postMessage(message: unknown): void;
  getState(): unknown;
  setState(state: unknown): void;
};

export const vscode = acquireVsCodeApi();

export type Host = BirpcReturn<ViewQueries & ViewActions, ViewEvents>;

export function connect(events: ViewEvents): Host {
  return createBirpc<ViewQueries & ViewActions, ViewEvents>(events, {
    post: (data) => vscode.postMessage(data),
    on: (listener) => addEventListener('message', ({ data }) => listener(data)),
    timeout: -1,
  });
}

/** A question fails when the worker has stopped, and the status then says so. */
export function unanswered(): undefined {
  return undefined;
}
