import type { Readable } from 'node:stream';
import zlib from 'node:zlib';
import { Decompress as ZstdStream } from 'fzstd';
import { MAX_LINE_BYTES } from '../log/faults';
import type { UnreadableBody } from '../log/recording-faults';

type Decompress = (bytes: Buffer, options: zlib.ZlibOptions) => Buffer;

/** With `finishFlush`, data that was cut short is decompressed as far as it goes, instead of throwing. */
function tolerant(decompress: Decompress, finishFlush: number): (bytes: Buffer) => Buffer {
  return (bytes) => decompress(bytes, { finishFlush, maxOutputLength: MAX_LINE_BYTES });
}

const { Z_SYNC_FLUSH, BROTLI_OPERATION_FLUSH } = zlib.constants;

/** Node has zstd only from version 22.15. */
function unzstd(bytes: Buffer): Buffer {
  const blocks: Uint8Array[] = [];
  let size = 0;
  new ZstdStream((block) => {
    size += block.length;
    if (size > MAX_LINE_BYTES) throw new RangeError();
    blocks.push(block);
  }).push(bytes, true);
  return Buffer.concat(blocks);
}

const DECOMPRESSORS = new Map([
  ['identity', (bytes: Buffer) => bytes],
  ['gzip', tolerant(zlib.gunzipSync, Z_SYNC_FLUSH)],
  ['x-gzip', tolerant(zlib.gunzipSync, Z_SYNC_FLUSH)],
  ['deflate', tolerant(zlib.inflateSync, Z_SYNC_FLUSH)],
  ['br', tolerant(zlib.brotliDecompressSync, BROTLI_OPERATION_FLUSH)],
  ['zstd', unzstd],
]);

/**
 * An `Accept-Encoding` without the compressions that the log could not undo. zstd goes too: `unzstd` cannot read a stream
 * that was cut short, and is slow on one of many small events.
 */
export function readableEncodings(accepted: string): string {
  const readable = accepted.split(',').filter((item) => {
    const name = item.replace(/;.*/, '').trim().toLowerCase();
    return name !== 'zstd' && DECOMPRESSORS.has(name);
  });
  return readable.join(',').trim() || 'identity';
}

export type BodyText = { kind: 'text'; text: string } | { kind: 'unreadable'; why: UnreadableBody };

/** The bytes of a body, kept for the log as they go by. */
export class BodyCopy {
  private chunks: Buffer[] = [];
  private size = 0;

  static of(stream: Readable): BodyCopy {
    const copy = new BodyCopy();
    stream.on('data', (chunk: Buffer) => copy.add(chunk));
    return copy;
  }

  add(chunk: Buffer): void {
    this.size += chunk.length;
    if (this.size > MAX_LINE_BYTES) this.chunks = [];
    else this.chunks.push(chunk);
  }

  /** As they were sent. Empty for a body that is too large. */
  bytes(): Buffer {
    return Buffer.concat(this.chunks);
  }

  text(contentEncoding = ''): BodyText {
    if (this.size > MAX_LINE_BYTES) return { kind: 'unreadable', why: 'too-large' };
    let bytes = this.bytes();
    for (const encoding of (contentEncoding.toLowerCase().match(/[^\s,]+/g) ?? []).toReversed()) {
      const decompress = DECOMPRESSORS.get(encoding);
      if (!decompress) return { kind: 'unreadable', why: 'cannot-decompress' };
      try {
        bytes = decompress(bytes);
      } catch (error) {
        return { kind: 'unreadable', why: error instanceof RangeError ? 'too-large' : 'cannot-decompress' };
      }
    }
    return { kind: 'text', text: new TextDecoder().decode(bytes) };
  }
}
