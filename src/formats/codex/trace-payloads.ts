import { LRUCache } from 'lru-cache';
import { FileFault, MAX_LINE_BYTES } from '../../log/faults';
import { fileVersionOf } from '../../log/file-version';
import type { Records } from '../../log/record-source';
import { unzstd } from '../../log/zstd';
import { asArray, asString, dig, isObject, type Json, type JsonObject } from '../../util/json';
import { type Fetched, fromFileNamedIn, jsonIn, textOfFile } from '../beside';

/** Each payload in a shard starts with the length of its id in 2 bytes, and its own length in 8. */
const HEADER_BYTES = 10;

function payloadsIn(shard: Buffer): Map<Json | undefined, Buffer> {
  const payloads = new Map<Json | undefined, Buffer>();
  for (let at = 0; at + HEADER_BYTES <= shard.length;) {
    const start = at + HEADER_BYTES + shard.readUInt16LE(at);
    const end = start + Number(shard.readBigUInt64LE(at + 2));
    if (end <= shard.length) payloads.set(shard.toString('utf8', at + HEADER_BYTES, start), shard.subarray(start, end));
    at = end;
  }
  return payloads;
}

/** A shard that cannot be unpacked holds nothing, and is not tried again for each payload. */
function shardAt(path: string): ReturnType<typeof payloadsIn> {
  try {
    return payloadsIn(unzstd(textOfFile(path), MAX_LINE_BYTES).text);
  } catch (error) {
    if (error instanceof FileFault) return new Map();
    throw error;
  }
}

function fileOf(reference: Json | undefined): string | undefined {
  const number = dig(reference, 'shard');
  return typeof number === 'number'
    ? `payloads/${String(number).padStart(6, '0')}.zst`
    : asString(dig(reference, 'path'));
}

const garbled = (reference: Json | undefined): Fetched<never> => ({
  lost: { name: fileOf(reference) ?? '', fault: 'cut-or-garbled' },
});

/** The texts that a trace refers to. Older versions keep each in a file, and newer ones in zstd shards of 8 MB. */
export class TracePayloads {
  /** A request's images lie in shards of their own, and each later request needs them again. */
  private readonly shards = new LRUCache<string, { version: string; payloads: ReturnType<typeof payloadsIn> }>({
    max: 8,
  });

  constructor(private readonly trace: Records) {}

  at(reference: Json | undefined): Fetched<JsonObject> {
    const { value: text, lost } = this.textAt(reference);
    if (!text) return { lost };
    const value = jsonIn(text);
    return isObject(value) ? { value } : garbled(reference);
  }

  /** Images and long texts are `parts`, stored apart. The payload is then a list of the fragments between them. */
  private textAt(reference: Json | undefined): Fetched<Buffer> {
    const stored = fromFileNamedIn(this.trace, fileOf(reference), (path) =>
      typeof dig(reference, 'shard') === 'number'
        ? this.inShard(path, dig(reference, 'raw_payload_id'))
        : textOfFile(path),
    );
    const parts = asArray(dig(reference, 'parts'));
    if (!stored.value || parts.length === 0) return stored;
    const fragments = asArray(jsonIn(stored.value)).map((fragment) => Buffer.from(asString(fragment) ?? ''));
    if (fragments.length !== parts.length + 1) return garbled(reference);
    const pieces: Buffer[] = fragments.slice(0, 1);
    let length = 0;
    for (const [index, part] of parts.entries()) {
      const text = this.textAt(part);
      if (!text.value) return text;
      if ((length += text.value.length) > MAX_LINE_BYTES) return garbled(reference);
      pieces.push(text.value, fragments[index + 1] as Buffer);
    }
    return { value: Buffer.concat(pieces) };
  }

  private inShard(path: string, id: Json | undefined): Buffer {
    const version = fileVersionOf(path);
    let shard = this.shards.get(path);
    if (!shard?.payloads.has(id) && shard?.version !== version)
      this.shards.set(path, (shard = { version, payloads: shardAt(path) }));
    const text = shard.payloads.get(id);
    if (!text) throw new FileFault('cut-or-garbled');
    return text;
  }
}
