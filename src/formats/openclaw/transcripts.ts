import { basename, dirname, join } from 'node:path';
import type { Outcome } from '../../apis/outcome';
import type { JsonObject } from '../../util/json';
import { groupBy, remembered } from '../../util/maps';
import type { Records } from '../../log/record-source';
import { fileFaultOf, type LostFile } from '../../log/faults';
import { fileVersionOf } from '../../log/file-version';
import { placeOf, sessionPath } from '../../log/store-path';
import { sessionsIn } from '../../log/store-source';
import type { Exchange } from '../exchange';
import { pathsIn } from '../folders';
import { replyIn } from '../pi/reply';
import { Companion, pairByTime } from './companion';
import { openClawStore, storesUnder } from './store';

const TRANSCRIPT_NAME = /^(.+)\.jsonl(\.(reset|deleted)\..+)?$/;
/** A reply is stamped just before its request is logged. */
const MAX_LEAD_MS = 10_000;

export interface Reply extends Outcome {
  id: string | undefined;
  time: number;
}

function toReply(record: JsonObject): Reply | undefined {
  const reply = replyIn(record, 'joined');
  if (reply?.time === undefined) return undefined;
  return { id: reply.id, time: reply.time, usage: reply.usage, failed: reply.isError };
}

function sessionIdOf(path: string): string | undefined {
  return placeOf(path).session ?? TRANSCRIPT_NAME.exec(basename(path))?.[1];
}

export const agentsFolderBeside = (logFolder: string): string => join(logFolder, '..', 'agents');

/** With those of sessions that were reset or deleted. */
export function transcriptsUnder(agentsFolder: string): string[] {
  return pathsIn(agentsFolder)
    .flatMap((agent) => pathsIn(join(agent, 'sessions')))
    .filter((path) => sessionIdOf(path) !== undefined && !path.endsWith('.trajectory.jsonl'));
}

/** Usage per request from the transcripts in `../agents`: files up to 2026.7, and since then each agent's store. */
export class Transcripts {
  private byPath = new Map<string, Companion<Reply>>();
  private readonly listings = new Map<string, { version: string; paths: string[]; lost?: LostFile }>();

  constructor(private readonly log: Records) {}

  /** Files are found by listing the folders, so that an id from the log never becomes part of a path. */
  *catchUp(sessionIds: ReadonlySet<string>): Generator<void, boolean> {
    const folder = this.log.beside((path) => agentsFolderBeside(dirname(path)));
    const known = this.byPath;
    this.byPath = new Map();
    let changed = false;
    const stored = folder ? storesUnder(folder).flatMap((file) => this.sessionPathsIn(file)) : [];
    // A store that took over a transcript may have left its file behind.
    const storedIds = new Set(stored.map(sessionIdOf));
    const files = folder ? transcriptsUnder(folder).filter((path) => !storedIds.has(sessionIdOf(path))) : [];
    for (const path of [...files, ...stored]) {
      const sessionId = sessionIdOf(path);
      if (sessionId === undefined || !sessionIds.has(sessionId)) continue;
      const file = known.get(path) ?? new Companion(path, '"assistant"', toReply);
      this.byPath.set(path, file);
      changed = (yield* file.catchUp()) || changed;
    }
    return changed || [...known.keys()].some((path) => !this.byPath.has(path));
  }

  *outcomes(requests: readonly Exchange[]): Generator<[Exchange, Reply]> {
    if (this.byPath.size === 0) return;
    const filesBySession = groupBy(this.byPath, ([path]) => sessionIdOf(path));
    for (const [sessionId, session] of groupBy(requests, (request) => request.conversationId)) {
      const files = filesBySession.get(sessionId) ?? [];
      const replies = files.flatMap(([, file]) => file.rows).sort((a, b) => a.time - b.time);
      const times = session.map((request) => request.time ?? 0);
      const paired = pairByTime(times, replies, 'last-before');
      for (const [index, request] of session.entries()) {
        const reply = paired[index];
        if (reply && (request.time ?? 0) - reply.time <= MAX_LEAD_MS) yield [request, reply];
      }
    }
  }

  /** The files that may have held replies of these sessions, and could not be read. */
  lostFor(sessionIds: ReadonlyMap<string | undefined, unknown>): { file: LostFile; sessionId?: string }[] {
    const stores = [...this.listings.values()].flatMap(({ lost }) => (lost ? { file: lost } : []));
    const transcripts = [...this.byPath].flatMap(([path, { lost }]) => {
      const sessionId = sessionIdOf(path);
      return lost && sessionIds.has(sessionId) ? { file: lost, sessionId } : [];
    });
    return [...stores, ...transcripts];
  }

  /** A store that cannot be read now keeps the sessions that it had. */
  private sessionPathsIn(file: string): string[] {
    const listing = remembered(this.listings, file, () => ({ version: '', paths: [] }));
    const version = fileVersionOf(file);
    try {
      if (version !== listing.version)
        listing.paths = sessionsIn(file, [openClawStore]).map(({ id }) => sessionPath(file, id));
      listing.version = version;
      listing.lost = undefined;
    } catch (error) {
      const fault = fileFaultOf(error);
      if (!fault) throw error;
      listing.lost = { name: basename(file), fault };
    }
    return listing.paths;
  }
}
