import { pipeline } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';
import { type FileKind, HEAD_BYTES, kindOf } from './file-kind';
import { RecordSplitter } from './record-splitter';
import { lengthOfByteOrderMark } from './scan';

export const CONVERSION_CHUNK_BYTES = 256 * 1024;

export interface Converted {
  chunks: AsyncIterable<Buffer>;
  wasCompressed: boolean;
  /** Where the records had to be put on lines of their own: the line on which each one started. */
  startLines: readonly number[] | undefined;
}

/** The bytes of a log in any layout that people have, as JSON Lines. */
export async function toJsonLines(input: AsyncIterable<Buffer>): Promise<Converted> {
  const outer = await withKind(input);
  const wasCompressed = outer.kind === 'gzip';
  const { kind, chunks } = wasCompressed ? await withKind(gunzipped(outer.chunks)) : outer;
  if (kind !== 'spread') return { chunks, wasCompressed, startLines: undefined };
  const splitter = new RecordSplitter();
  return { chunks: split(chunks, splitter), wasCompressed, startLines: splitter.startLines };
}

/** A pipe cannot be read twice, so the bytes that tell the kind are put back in front. */
async function withKind(input: AsyncIterable<Buffer>): Promise<{ kind: FileKind; chunks: AsyncIterable<Buffer> }> {
  const rest = input[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await rest.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* chunks(): AsyncGenerator<Buffer> {
    yield head.subarray(lengthOfByteOrderMark(head));
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return { kind: kindOf(head), chunks: chunks() };
}

/** A file that is cut off, or still being written, is read as far as it goes, as a plain one is. */
function gunzipped(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const gunzip = createGunzip({ finishFlush: constants.Z_SYNC_FLUSH, chunkSize: CONVERSION_CHUNK_BYTES });
  // An error reaches whoever reads the result.
  return pipeline(chunks, gunzip, () => undefined);
}

async function* split(chunks: AsyncIterable<Buffer>, splitter: RecordSplitter): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield splitter.split(chunk);
}
