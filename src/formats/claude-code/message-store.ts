import { createHash, type Hash, hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { asArray, isObject, type Json, type JsonObject, sortedJson } from '../../log/json';
import type { Span } from '../../log/line-file';
import type { RecordFile } from '../../log/record-file';

/** The API's limit on a request, so that the messages of one always fit. */
const KEPT_MESSAGE_BYTES = 32 * 1024 * 1024;
/** Rows only have to last until the next request. */
const KEPT_ROWS = { max: 512, maxSize: 8 * 1024 * 1024 };

/** A message is the content of the first `count` of these rows. */
interface Place {
  rows: readonly Span[];
  count: number;
  size: number;
  /** Undefined for a message that is stored as such, with all its fields. */
  role?: string;
}

/** The rows of one assistant message, or the user rows since it began. Each start of them may be sent as a message. */
interface Run {
  rows: Span[];
  /** The JSON of the blocks so far. Most runs have one row, so it becomes a running hash only with the second. */
  sofar: string | Hash;
  size: number;
}

/**
 * Finds the messages that requests name by hash. Few are stored as such: most have to be put together
 * from the transcript's ordinary rows. Only their places are kept, and the text of the recently used.
 */
export class MessageStore {
  private readonly places = new Map<string, Place>();
  private readonly messages = new LRUCache<string, JsonObject>({ maxSize: KEPT_MESSAGE_BYTES });
  /** The `message` of the newest rows. A transcript that records no requests never needs them. */
  private newRows: LRUCache<Span, JsonObject> | undefined;
  /** Rows are hashed only when a request needs an unknown hash. */
  private unhashed: { run: Run; index: number; role: string }[] = [];
  private replyId: string | undefined;
  private runs: Record<'assistant' | 'user', Run> = { assistant: noRun(), user: noRun() };

  constructor(private readonly file: RecordFile) {}

  /** A message keeps its first place, where earlier requests have found it. */
  addBlob(messageHash: string, row: Span): void {
    this.addPlace(messageHash, { rows: [row], count: 1, size: row.length });
  }

  addAssistantRow(id: string | undefined, message: Json | undefined, row: Span): void {
    if (this.replyId !== id) this.runs = { assistant: noRun(), user: noRun() };
    this.replyId = id;
    this.addRow('assistant', message, row);
  }

  addUserRow(message: Json | undefined, row: Span): void {
    this.addRow('user', message, row);
  }

  /** Only rows before `line` count, so that a request is rebuilt the same way every time. */
  get(messageHash: string, line: number): JsonObject | undefined {
    if (!this.places.has(messageHash)) this.hashNewRows();
    const place = this.places.get(messageHash);
    if (!place || (place.rows[place.count - 1] as Span).line > line) return undefined;
    let message = this.messages.get(messageHash);
    if (!message) this.messages.set(messageHash, (message = this.assemble(place)), { size: place.size + 1 });
    return message;
  }

  private addRow(role: 'assistant' | 'user', message: Json | undefined, row: Span): void {
    const run = this.runs[role];
    this.unhashed.push({ run, index: run.rows.push(row) - 1, role });
    if (isObject(message)) this.newRows?.set(row, message, { size: row.length });
  }

  private addPlace(messageHash: string, place: Place): void {
    if (!this.places.has(messageHash)) this.places.set(messageHash, place);
  }

  /** Gives each start of a run its hash in one pass: sorted by key, a message's JSON begins with its content. */
  private hashNewRows(): void {
    this.newRows ??= new LRUCache(KEPT_ROWS);
    for (const { run, index, role } of this.unhashed) {
      const row = run.rows[index] as Span;
      const blocks = blocksOf(this.messageIn(row)).map(sortedJson).join(',');
      const [start, end] = ['{"content":[', `],"role":"${role}"}`];
      // A user row is also sent alone.
      if (index === 0 || role === 'user')
        this.addPlace(hash('sha256', start + blocks + end), { rows: [row], count: 1, size: blocks.length, role });
      const separator = run.size > 0 && blocks ? ',' : '';
      run.size += blocks.length;
      if (index === 0) run.sofar = start + blocks;
      else {
        if (typeof run.sofar === 'string') run.sofar = createHash('sha256').update(run.sofar);
        const joined = run.sofar
          .update(separator + blocks)
          .copy()
          .update(end)
          .digest('hex');
        this.addPlace(joined, { rows: run.rows, count: index + 1, size: run.size, role });
      }
    }
    this.unhashed = [];
  }

  private messageIn(row: Span): JsonObject {
    const message = this.newRows?.get(row) ?? this.file.recordAt(row).message;
    return isObject(message) ? message : {};
  }

  private assemble({ rows, count, role }: Place): JsonObject {
    const parts = rows.slice(0, count).map((row) => this.messageIn(row));
    const content = parts.flatMap(blocksOf);
    return role ? { role, content } : { ...parts[0], content };
  }
}

const noRun = (): Run => ({ rows: [], sofar: '', size: 0 });

function blocksOf({ content }: JsonObject): Json[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asArray(content);
}
