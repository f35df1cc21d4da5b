import type { BirpcReturn } from 'birpc';
import type { ViewActions, ViewEvents, ViewQueries } from '../present/view/protocol';

/** The extension, as the log's view sees it. */
export type Host = BirpcReturn<ViewQueries & ViewActions, ViewEvents>;

/** A query fails only when the worker has stopped, and the extension then sends a status that says so. */
export function ignoreFailure(): undefined {
  return undefined;
}
