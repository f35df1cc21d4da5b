import type { Json } from '../util/json';
import type { Addition } from './history';

/** About 1,500 tokens, the most that an image costs on most models. */
export const MEDIA_SIZE = 5000;

/** Fields whose length says nothing of their tokens. */
const OPAQUE_FIELD = /signature$|^encrypted_content$/i;
const MEDIA_FIELD = /^(data|base64|image_url|url)$/;
const ENCODED = /^(data:|[\w+/=-]{256})/;

/** The UTF-8 bytes of the text in a part of a row, with a flat figure for an image. */
export function sizeOf(value: Json | undefined): number {
  if (typeof value === 'string') return Buffer.byteLength(value);
  if (typeof value !== 'object' || value === null) return 0;
  let size = 0;
  if (Array.isArray(value)) for (const item of value) size += sizeOf(item);
  else {
    for (const field in value) {
      const child = value[field];
      const isLong = typeof child === 'string' && child.length > 256;
      if (isLong && MEDIA_FIELD.test(field) && ENCODED.test(child)) size += MEDIA_SIZE;
      else if (!isLong || !OPAQUE_FIELD.test(field)) size += sizeOf(child);
    }
  }
  return size;
}

/** Collects what the rows of one conversation add to its context, from one request to the next. */
export class Additions {
  private list: Addition[] = [];
  /** The tool of each call that has no result yet. */
  private readonly openCalls = new Map<Json | undefined, string | undefined>();

  add(kind: Addition['kind'], size: number, tool?: string): void {
    const known = this.list.find((one) => one.kind === kind && one.tool === tool);
    if (known) known.size += size;
    else if (size > 0) this.list.push({ kind, tool, size });
  }

  noteCall(id: Json | undefined, tool: string | undefined): void {
    this.openCalls.set(id, tool);
  }

  /** Returns the tool that was called. */
  addResultOf(callId: Json | undefined, size: number): string | undefined {
    const tool = this.openCalls.get(callId);
    this.openCalls.delete(callId);
    this.add('result', size, tool);
    return tool;
  }

  /** What has been added since this was last called. */
  take(): Addition[] {
    // Every request keeps its list, and a copy has no spare capacity.
    const taken = this.list.slice();
    this.list = [];
    return taken;
  }

  /** For what was taken for a reply that turned out to be no request of this log. */
  putBack(taken: readonly Addition[]): void {
    for (const { kind, size, tool } of [...taken, ...this.take()]) this.add(kind, size, tool);
  }
}
