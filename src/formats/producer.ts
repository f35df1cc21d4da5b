import { join } from 'node:path';
import type { Envelope } from '../log/file-kind';
import type { ParsedLine } from '../log/line-parser';
import type { Store } from '../log/store-source';
import type { JsonObject } from '../util/json';
import type { Format } from './exchange';
import { logsUnder } from './folders';

/** Where to look for a user's logs. */
export interface Surroundings {
  home: string;
  env: Record<string, string | undefined>;
  workspaces: string[];
}

/** Gives the records within a record that only carries them, and undefined for any other record. */
export type Wrapper = (record: JsonObject) => ParsedLine[] | undefined;

/** A program that writes logs: how to read them, and where they and the files that belong to them are. */
export interface Producer {
  readonly name: string;
  readonly formats: readonly Format[];
  /** A store among them stands for each of its sessions. */
  usualLogs(where: Surroundings): string[];
  readonly unwrap?: Wrapper;
  readonly envelopes?: readonly Envelope[];
  readonly store?: Store;
  /** The name of the log in a folder whose other files belong to it. The folder can be opened in its place. */
  readonly indexName?: string;
  /** Matches the start of a log that it writes as one JSON object, which tells that from other `.json` files. */
  readonly documentStart?: RegExp;
  /** The name by which a log's sub-agents know it, and the name that a sub-agent's log gives for its parent. */
  readonly family?: { nameOf(path: string): string | undefined; parentNameOf(path: string): string | undefined };
  /** The logs that go with one that the user has named. */
  subAgentLogsOf?(path: string): string[];
  /** The files that add to the logs in a folder, and that can change while those do not. */
  companionsIn?(folder: string): string[];
  /** Matches the names of its logs that do not end as logs usually do. */
  readonly oddLogNames?: RegExp;
  /** Matches the names of its other files that do. */
  readonly otherFiles?: RegExp;
  /** The folder in which it keeps its logs, within the one in which the agent ran. */
  readonly folderInProject?: string;
}

/** The path in an environment variable. A leading `~` is expanded, as only a shell would have. Empty counts as unset. */
export function pathIn({ env, home }: Surroundings, variable: string): string | undefined {
  return env[variable]?.replace(/^~(?=$|[/\\])/, () => home) || undefined;
}

export function folderOf(where: Surroundings, variable: string, inHome: string): string {
  return pathIn(where, variable) ?? join(where.home, inHome);
}

/** For a tool that records in the folder in which it is run. */
export function inProjects(folder: string, depth: number): Pick<Producer, 'folderInProject' | 'usualLogs'> {
  return {
    folderInProject: folder,
    usualLogs: ({ home, workspaces }) => [...workspaces, home].flatMap((root) => logsUnder(join(root, folder), depth)),
  };
}
