import { askOf } from '../apis/ask';

/** What tells one session from another in a list, and where it stands. */
export interface Description {
  agent: string;
  /** The name that the user or the agent gave it, or else its first words. Secrets are masked. */
  title: string | undefined;
  /** The folder in which the agent ran. */
  project: string | undefined;
  /** Whether its rows say that it is a sub-agent's. Undefined if the format does not tell. */
  isSubAgent?: boolean;
  /** Undefined if nothing has. */
  sinceLastReply?: SinceLastReply;
  /** When the user last cleared the conversation: this session's own, or the one that this session took over from. */
  clearedAt?: number;
  /** The agent has been seen to renew its entry by itself, shortly before it ran out. */
  keepsWarm?: boolean;
}

/** What has happened to a session since the latest reply in its file. */
export interface SinceLastReply {
  /** When a request started whose reply has not been written yet. */
  sentAt: number | undefined;
  compacted: boolean;
}

/** Where a title can come from, best first. */
const SOURCES = ['user', 'agent', 'first-words', 'first-command'] as const;

/** Picks a session's title from those that its rows offer. */
export class Titles {
  private readonly bySource: Partial<Record<(typeof SOURCES)[number], string>> = {};

  /** A later name replaces an earlier one. */
  name(source: 'user' | 'agent', name: string | undefined): void {
    this.bySource[source] = (name && askOf(name)) ?? this.bySource[source];
  }

  /** Agents write their own notes as the user too, mostly in tags. Of those, only a slash command says something. */
  noteUserWords(ask: string | undefined): void {
    if (ask === undefined) return;
    if (!/^<[\w-]+[ >]|^\[Request interrupted/.test(ask)) this.bySource['first-words'] ??= ask;
    else this.bySource['first-command'] ??= /<command-name>([^<]+)</.exec(ask)?.[1];
  }

  get best(): string | undefined {
    return SOURCES.map((source) => this.bySource[source]).find(Boolean);
  }
}
