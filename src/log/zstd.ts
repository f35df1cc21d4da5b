import { Decompress } from 'fzstd';
import { FileFault } from './faults';
import { Xxh64 } from './xxh64';

export const MAX_ZSTD_BLOCK_BYTES = 128 * 1024;

const FRAME_MAGIC = 0xfd2fb528;
/** A frame that holds no text, such as the sizes that `pzstd` notes. Its last four bits are free. */
const SKIPPED_MAGIC = 0x184d2a50;
const RUN_BLOCK = 1;

/** Yields how many bytes it needs next, and is resumed with them. */
type Parsing = Generator<number, void, Buffer>;

/**
 * Unpacks zstd piece by piece. Data that is cut off, or still being written, is read as far as it goes.
 * The library ignores checksums and does not tell where a frame ends, so the frames are followed here (RFC 8878).
 */
export class Unzstd {
  private readonly blocks: Buffer[] = [];
  private isInFrame = false;
  private waiting: Buffer = Buffer.alloc(0);
  private readonly parsing = this.frames();
  private needed = this.parsing.next().value as number;

  /** Whether the bytes so far stop short of a frame's end. */
  get isCut(): boolean {
    return this.isInFrame || this.waiting.length > 0;
  }

  /** Four bytes can unpack to 128 KB, so a caller gets to check the size after each block. */
  *unpack(bytes: Uint8Array): Generator<Buffer> {
    this.waiting = Buffer.concat([this.waiting, bytes]);
    while (this.waiting.length >= this.needed) {
      const piece = this.waiting.subarray(0, this.needed);
      this.waiting = this.waiting.subarray(this.needed);
      try {
        this.needed = this.parsing.next(piece).value as number;
      } catch {
        throw new FileFault('damaged-zstd');
      }
      yield* this.blocks.splice(0);
    }
  }

  private *frames(): Parsing {
    for (;;) {
      const magic = yield 4;
      this.isInFrame = true;
      if (magic.readUInt32LE() === FRAME_MAGIC) yield* this.frame(magic);
      else if (magic.readUInt32LE() >>> 4 !== SKIPPED_MAGIC >>> 4) throw new FileFault('damaged-zstd');
      else
        for (let left = (yield 4).readUInt32LE(); left > 0; left -= MAX_ZSTD_BLOCK_BYTES)
          yield Math.min(left, MAX_ZSTD_BLOCK_BYTES);
      this.isInFrame = false;
    }
  }

  private *frame(magic: Buffer): Parsing {
    const descriptor = yield 1;
    const flags = descriptor.readUInt8();
    const checksum = flags & 0b100 ? new Xxh64() : undefined;
    const stream = new Decompress((block) => {
      checksum?.update(block);
      this.blocks.push(Buffer.from(block));
    });
    let unsent = [magic, descriptor, yield restOfHeaderBytes(flags)];
    for (let isLast = false; !isLast; unsent = []) {
      const header = yield 3;
      const fields = header.readUIntLE(0, 3);
      isLast = (fields & 1) === 1;
      const content = yield ((fields >> 1) & 3) === RUN_BLOCK ? 1 : fields >> 3;
      const noted = isLast && checksum ? yield 4 : undefined;
      stream.push(Buffer.concat([...unsent, header, content, ...(noted ? [noted] : [])]), isLast);
      if (noted && noted.readUInt32LE() !== Number(BigInt.asUintN(32, checksum?.digest() ?? 0n)))
        throw new FileFault('damaged-zstd');
    }
  }
}

/** The window's size, a dictionary's id and the content's size, each as wide as the flags say. */
function restOfHeaderBytes(flags: number): number {
  const isOneSegment = (flags >> 5) & 1;
  return 1 - isOneSegment + ((1 << (flags & 3)) >> 1) + (flags >> 6 ? 1 << (flags >> 6) : isOneSegment);
}

/** The start of what `bytes` unpack to, and whether more was to come. */
export function unzstd(bytes: Uint8Array, maxLength: number): { text: Buffer; isCut: boolean } {
  const stream = new Unzstd();
  const blocks: Buffer[] = [];
  let length = 0;
  for (const block of stream.unpack(bytes)) {
    blocks.push(block);
    if ((length += block.length) >= maxLength) break;
  }
  return { text: Buffer.concat(blocks, Math.min(length, maxLength)), isCut: stream.isCut };
}
