import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { asArray, dig, isObject, type Json, type JsonObject, sortedJson } from '../../log/json';
import type { Span } from '../../log/line-file';
import type { RecordFile } from '../../log/record-file';

const CACHED_BYTES = 24 * 1024 * 1024;

const bytesOf = (rows: readonly Span[]): number => rows.reduce((sum, row) => sum + row.length, 0);

/**
 * Finds the messages that requests name by hash. Few are stored as such: most have to be put together
 * from the transcript's ordinary rows. Only their places are kept, and the text of the recently used.
 */
export class MessageStore {
  private readonly rowsByHash = new Map<string, readonly Span[]>();
  private readonly recent = new LRUCache<string, JsonObject>({ maxSize: CACHED_BYTES });
  /** Groups of rows that may form a message. They are hashed only when a request needs an unknown hash. */
  private unhashed = new Set<Span[]>();
  private assistant: { id: string | undefined; rows: Span[] } | undefined;
  private userRows: Span[] = [];

  constructor(private readonly file: RecordFile) {}

  /** A message keeps its first place, where earlier requests have found it. */
  addBlob(messageHash: string, row: Span): void {
    if (!this.rowsByHash.has(messageHash)) this.rowsByHash.set(messageHash, [row]);
  }

  addAssistantRow(id: string | undefined, row: Span): void {
    if (!this.assistant || this.assistant.id !== id) {
      this.assistant = { id, rows: [] };
      this.userRows = [];
    }
    this.assistant.rows.push(row);
    this.unhashed.add(this.assistant.rows);
  }

  /** A user row is sent alone, or joined to those since the assistant's message began. */
  addUserRow(row: Span): void {
    this.userRows.push(row);
    this.unhashed.add([row]);
    if (this.userRows.length > 1) this.unhashed.add([...this.userRows]);
  }

  /** Only rows before `line` count, so that a request is rebuilt the same way every time. */
  get(messageHash: string, line: number): JsonObject | undefined {
    if (!this.rowsByHash.has(messageHash)) this.hashNewRows();
    const rows = this.rowsByHash.get(messageHash);
    if (!rows || (rows.at(-1)?.line ?? 0) > line) return undefined;
    return this.recent.get(messageHash) ?? this.keep(messageHash, rows, this.assemble(rows));
  }

  private hashNewRows(): void {
    for (const rows of this.unhashed) {
      const message = this.assemble(rows);
      const messageHash = hash('sha256', sortedJson(message));
      if (this.rowsByHash.has(messageHash)) continue;
      this.rowsByHash.set(messageHash, [...rows]);
      this.keep(messageHash, rows, message);
    }
    this.unhashed = new Set();
  }

  private keep(messageHash: string, rows: readonly Span[], message: JsonObject): JsonObject {
    this.recent.set(messageHash, message, { size: bytesOf(rows) });
    return message;
  }

  private assemble(rows: readonly Span[]): JsonObject {
    const records = rows.map((row) => this.file.recordAt(row));
    const [first] = records;
    const content = records.flatMap((record) => blocksOf(dig(record, 'message', 'content')));
    if (first?.type === 'api-request-blob' && isObject(first.message)) return { ...first.message, content };
    return { role: dig(first, 'message', 'role'), content };
  }
}

function blocksOf(content: Json | undefined): Json[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asArray(content);
}
