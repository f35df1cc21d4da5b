import { realpathSync, statSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { type EntryAtStake, entryAtStakeIn, withoutCleared } from '../../assessment/entry-at-stake';
import { claudeCodeProducer } from '../../formats/claude-code';
import { codexProducer } from '../../formats/codex';
import { describeLog } from '../../formats/describe-log';
import type { Description } from '../../formats/description';
import { geminiCliProducer } from '../../formats/gemini-cli';
import { piProducer } from '../../formats/pi';
import type { Producer, Surroundings } from '../../formats/producer';
import { qwenCodeProducer } from '../../formats/qwen-code';
import { fileFaultOf } from '../../log/faults';
import { fileVersionOf } from '../../log/file-version';
import type { PriceList } from '../../providers/rates';
import { Log } from '../../reading/log';
import { HOUR } from '../../util/durations';

/** A session is current for this long after its last request, so that last night's still is in the morning. */
const CURRENT_FOR = 18 * HOUR;

/** The agents that are run in a workspace, and append to a file of each session. */
const AGENTS = [claudeCodeProducer, codexProducer, geminiCliProducer, piProducer, qwenCodeProducer];

interface Session {
  path: string;
  description: Description;
  requestTimes: number[];
  entry: EntryAtStake | undefined;
}

export type CurrentSession = Session & { entry: EntryAtStake };

interface Followed {
  log: Log;
  /** The version of the file that `session` is of. */
  version?: string;
  session?: Session;
}

/** Follows the sessions that agents have lately run in a workspace, or anywhere if no folder is open. */
export class CurrentSessions {
  private followed = new Map<string, Followed>();
  /** What a look at each recent file showed. One that did not name its folder yet gets another when it changes. */
  private readonly looks = new Map<string, { version: string; isOurs: boolean | undefined }>();
  private readonly folders: string[];

  constructor(
    private readonly where: Surroundings,
    private readonly prices: PriceList,
  ) {
    this.folders = where.workspaces.flatMap((folder) => [folder, orIfUnreadable(() => realpathSync(folder), folder)]);
  }

  /** Finds the sessions that have begun or been resumed. Of an old file it takes only the time of its last change. */
  search(now: number): void {
    const paths = AGENTS.flatMap((agent) =>
      agent.usualLogs(this.where).filter((path) => isRecent(path, now) && this.isOurs(path, agent)),
    );
    this.followed = new Map(paths.map((path) => [path, this.followed.get(path) ?? { log: new Log(path) }]));
  }

  /** Reads what has been appended to the sessions that were found. */
  read(now: number): CurrentSession[] {
    const sessions = [...this.followed].flatMap(([path, followed]) => {
      const version = fileVersionOf(path);
      if (version !== followed.version) this.catchUp(path, followed, version);
      return followed.session ?? [];
    });
    return withoutCleared(sessions).filter(
      (session): session is CurrentSession => session.entry !== undefined && now - session.entry.usedAt < CURRENT_FOR,
    );
  }

  private catchUp(path: string, followed: Followed, version: string): void {
    try {
      const reading = followed.log.readToEnd().readingWithoutPlan(this.prices, true);
      const { description, requests } = reading;
      const requestTimes = requests.flatMap(({ exchange }) => exchange.time ?? []);
      followed.session = description && { path, description, requestTimes, entry: entryAtStakeIn(reading) };
      followed.version = version;
    } catch (error) {
      const fault = fileFaultOf(error);
      if (!fault) throw error;
      // A file that was replaced or locked is read from its start next time. Any other has to change first.
      const mayPass = fault === 'changed' || fault === 'locked';
      followed.log.source.close();
      Object.assign(followed, { log: new Log(path), session: undefined, version: mayPass ? undefined : version });
    }
  }

  /** Nobody can go on with a sub-agent, so its entry is of no interest. */
  private isOurs(path: string, { family }: Producer): boolean {
    const known = this.looks.get(path);
    if (known?.isOurs !== undefined) return known.isOurs;
    const version = fileVersionOf(path);
    if (known && known.version === version) return false;

    const project = describeLog(path)?.project;
    const isHere =
      this.folders.length === 0 ||
      (project === undefined ? undefined : this.folders.some((folder) => isWithin(folder, project)));
    const isOurs = isHere && family?.parentNameOf(path) === undefined;
    this.looks.set(path, { version, isOurs });
    return isOurs === true;
  }
}

/** A packed file is one that its agent has put away. */
function isRecent(path: string, now: number): boolean {
  return path.endsWith('.jsonl') && now - orIfUnreadable(() => statSync(path).mtimeMs, 0) < CURRENT_FOR;
}

function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return isAbsolute(path) && !isAbsolute(way) && way.split(sep)[0] !== '..';
}

function orIfUnreadable<T>(read: () => T, otherwise: T): T {
  try {
    return read();
  } catch {
    return otherwise;
  }
}
