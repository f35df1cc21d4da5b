import { firstPassOf, promptTokensOf, type Usage } from '../apis/outcome';
import type { SinceLastReply } from './description';
import type { Exchange } from './exchange';
import type { History } from './history';

/** What one row of a session file tells the next request. */
export interface Note extends Partial<
  Pick<History, 'ask' | 'compacted' | 'resultsCleared' | 'edited' | 'hasGap' | 'settings'>
> {
  /** When the row was written, if it is something that a request is sent for: the user's words, or a tool's result. */
  inputAt?: number;
  /** The agent waits for the user from here on, as after an interruption, so no reply is under way. */
  waits?: boolean;
  /** The request that the row is a reply to. */
  request?: Exchange;
  /** In place of `request`, the usage of a reply that a fork copied from its parent. */
  copiedUsage?: Usage;
}

/** What a row goes on from. */
export type Parent =
  | { kind: 'none' }
  | { kind: 'row-before' }
  /** A compaction goes on from the latest rows of its conversation. The one that it names can be far older. */
  | { kind: 'latest'; id: string | undefined }
  /** Where the file lacks that row, the row before stands in. Unless `mayBeUnwritten`, something is then lost. */
  | { kind: 'named'; id: string; mayBeUnwritten?: boolean };

export const ROW_BEFORE: Parent = { kind: 'row-before' };

export interface LinkedRow {
  readonly id: string | undefined;
  readonly note: Note;
  readonly parent: Parent;
  /** The one before it in the file, of the same conversation. */
  readonly before: LinkedRow | undefined;
}

/**
 * The rows of a session file, which tell what happened between two requests. A row can be written before its parent,
 * so parents are looked up only when a request needs them.
 */
export class RowTree {
  private readonly byId = new Map<string, LinkedRow>();
  /** Rows that are not yet in `byId`. The next lookup indexes them, and a file that records its requests makes none. */
  private unindexed: LinkedRow[] = [];
  private readonly lastOfConversation = new Map<string | null, LinkedRow | undefined>();
  private newestConversation = '';

  /** A `conversation` of null is one that cannot be told from others, so that the order of its rows says nothing. */
  add(note: Note, id?: string, parent = ROW_BEFORE, conversation: string | null = ''): LinkedRow {
    const row = { id, note, parent, before: this.lastOfConversation.get(conversation) };
    this.unindexed.push(row);
    if (conversation !== null) this.lastOfConversation.set((this.newestConversation = conversation), row);
    return row;
  }

  /** Takes back a row and all after it, in a file of one conversation. */
  rewindTo(id: string | undefined): void {
    const row = this.rowNamed(id);
    if (row) this.lastOfConversation.set('', row.before);
  }

  /** Undefined if nothing has happened that bears on the cache. */
  sinceLastReply(): SinceLastReply | undefined {
    let latest: Note | undefined;
    let compacted = false;
    for (let row = this.lastOfConversation.get(this.newestConversation); row && !row.note.request; row = row.before) {
      const { note } = row;
      if (note.waits || note.inputAt !== undefined) latest ??= note;
      if (note.compacted) compacted = true;
    }
    const sentAt = latest?.waits ? undefined : latest?.inputAt;
    return compacted || sentAt !== undefined ? { sentAt, compacted } : undefined;
  }

  /** The history and the start of the request whose reply begins in this row, which was written at `repliedAt`. */
  leadingTo(reply: LinkedRow, repliedAt: number | undefined): Pick<Exchange, 'history' | 'time' | 'inheritedTokens'> {
    const history: History = { previousLine: undefined, ask: undefined, compacted: false };
    const visited = new Set([reply]);
    let inputAt: number | undefined;
    let previous: Exchange | undefined;
    let copied: Usage | undefined;
    let followsFile = false;
    for (let row: LinkedRow | undefined = reply; row && !previous;) {
      const { parent, before }: LinkedRow = row;
      const named: LinkedRow | undefined = 'id' in parent ? this.rowNamed(parent.id) : undefined;
      followsFile ||= parent.kind === 'latest';
      if (parent.kind === 'named' && !named && !parent.mayBeUnwritten) history.hasGap = true;
      row = parent.kind === 'none' ? undefined : followsFile ? (before ?? named) : (named ?? before);
      while (row && visited.has(row)) row = row.before;
      if (!row) break;
      visited.add(row);

      const { note } = row;
      inputAt ??= note.inputAt;
      history.ask ??= note.ask;
      if (note.compacted) history.compacted = true;
      if (note.resultsCleared) history.resultsCleared = true;
      if (note.edited) history.edited = true;
      if (note.hasGap) history.hasGap = true;
      if (note.settings) history.settings = { ...note.settings, ...history.settings };
      // A compaction since the copied reply has replaced what that was sent.
      if (!history.compacted && !history.resultsCleared) copied ??= note.copiedUsage;
      if (!note.request?.failed) previous = note.request;
    }

    history.previousLine = previous?.span.line;
    const inherited = previous?.history?.settings;
    if (inherited) history.settings = history.settings ? { ...inherited, ...history.settings } : inherited;
    // Words that the user typed ahead bear the time of typing, which can be before the previous request.
    const isInOrder = inputAt !== undefined && inputAt >= (previous?.time ?? -Infinity);
    // The counts of a server-tool loop add up several passes, so they are not the size of a prompt.
    const inheritedTokens =
      copied && copied.passes !== 'not-itemised' ? promptTokensOf(firstPassOf(copied)) : undefined;
    return { history, time: isInOrder ? inputAt : repliedAt, inheritedTokens };
  }

  private rowNamed(id: string | undefined): LinkedRow | undefined {
    if (id === undefined) return undefined;
    for (const row of this.unindexed) if (row.id !== undefined) this.byId.set(row.id, row);
    this.unindexed = [];
    return this.byId.get(id);
  }
}
