import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { FileFault, MAX_LINE_BYTES, MAX_UNPACKED } from './faults';
import { type Envelope, envelopeOf, HEAD_BYTES, kindOf } from './file-kind';
import { RecordSplitter } from './record-splitter';
import { lengthOfByteOrderMark } from './scan';
import { yamlRecords } from './yaml-records';
import { Unzstd } from './zstd';

export const CONVERSION_CHUNK_BYTES = 256 * 1024;

export interface Converted {
  chunks: AsyncIterable<Buffer>;
  wasCompressed: boolean;
  /** Where the records had to be put on lines of their own: the line on which each one started. */
  startLines: readonly number[] | undefined;
  /** Once all chunks are out: whether the input stopped short of its end, which its last line need not show. */
  isCut: () => boolean;
}

/** The bytes of a log in any layout that people have, as JSON Lines. */
export async function toJsonLines(
  input: AsyncIterable<Buffer>,
  envelopes: readonly Envelope[] = [],
): Promise<Converted> {
  let text = await withHead(input);
  const packing = kindOf(text.head);
  const wasCompressed = packing === 'gzip' || packing === 'zstd';
  let isPackingCut = false;
  if (wasCompressed) {
    const unpack = packing === 'gzip' ? gunzipped : unzstded;
    text = await withHead(unpack(text.chunks, () => (isPackingCut = true)));
  }
  const encoding = kindOf(text.head);
  if (encoding.startsWith('utf-16')) text = await withHead(inUtf8(text.chunks, encoding));
  const unsplit = { chunks: text.chunks, wasCompressed, startLines: undefined, isCut: () => isPackingCut };
  if (kindOf(text.head, envelopes) !== 'spread') return unsplit;

  let envelope = envelopeOf(text.head, envelopes);
  if (envelope?.isYaml) {
    const startLines: number[] = [];
    return { ...unsplit, chunks: yamlRecords(text.chunks, envelope.field, startLines), startLines };
  }
  if (envelope?.isOnlyForSize) {
    text = await withHead(text.chunks, MAX_LINE_BYTES);
    if (text.head.includes('\n}')) envelope = undefined;
  }
  const splitter = new RecordSplitter(envelope?.field);
  const isCut = (): boolean => isPackingCut || splitter.isUnclosed;
  return { chunks: split(text.chunks, splitter), wasCompressed, startLines: splitter.startLines, isCut };
}

/** A pipe cannot be read twice, so the bytes that tell the kind are put back in front. */
async function withHead(
  input: AsyncIterable<Buffer>,
  wanted = HEAD_BYTES,
): Promise<{ head: Buffer; chunks: AsyncIterable<Buffer> }> {
  const rest = input[Symbol.asyncIterator]();
  const taken: Buffer[] = [];
  for (let length = 0; length < wanted;) {
    const next = await rest.next();
    if (next.done) break;
    taken.push(next.value);
    length += next.value.length;
  }
  const head = Buffer.concat(taken);
  async function* chunks(): AsyncGenerator<Buffer> {
    yield head.subarray(lengthOfByteOrderMark(head));
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return { head, chunks: chunks() };
}

/** A file that is cut off, or still being written, is read as far as it goes, as a plain one is. */
async function* gunzipped(chunks: AsyncIterable<Buffer>, noteCut: () => void): AsyncGenerator<Buffer> {
  const gunzip = createGunzip({ chunkSize: CONVERSION_CHUNK_BYTES });
  // A cut shows as an error at the end, which would take the last of the text with it unless that was out already.
  async function* flushed(): AsyncGenerator<Buffer> {
    yield* chunks;
    await new Promise<void>((resolve) => gunzip.flush(resolve));
  }
  let bytes = 0;
  try {
    for await (const chunk of pipeline(flushed(), gunzip, () => undefined) as AsyncIterable<Buffer>) {
      refuseBomb((bytes += chunk.length), gunzip.bytesWritten);
      yield chunk;
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'Z_BUF_ERROR') throw error;
    if (gunzip.readableLength > 0) yield gunzip.read() as Buffer;
    noteCut();
  }
}

async function* unzstded(chunks: AsyncIterable<Buffer>, noteCut: () => void): AsyncGenerator<Buffer> {
  const stream = new Unzstd();
  let [bytes, packedBytes] = [0, 0];
  for await (const chunk of chunks) {
    packedBytes += chunk.length;
    for (const block of stream.unpack(chunk)) {
      refuseBomb((bytes += block.length), packedBytes);
      yield block;
    }
  }
  if (bytes === 0 && stream.isCut) throw new FileFault('damaged-zstd');
  if (stream.isCut) noteCut();
}

function refuseBomb(bytes: number, packedBytes: number): void {
  const isBomb = bytes > MAX_UNPACKED.bytesAtAnyRatio && bytes > packedBytes * MAX_UNPACKED.ratio;
  if (isBomb || bytes > MAX_UNPACKED.bytes) throw new FileFault('unpacks-too-large');
}

async function* inUtf8(chunks: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

async function* split(chunks: AsyncIterable<Buffer>, splitter: RecordSplitter): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield splitter.split(chunk);
}
