import {
  closeSync,
  createReadStream,
  existsSync,
  fstatSync,
  openSync,
  readSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import type { Readable } from 'node:stream';
import { CassetteFolder } from './cassette-folder';
import { CONVERSION_CHUNK_BYTES, type Converted, toJsonLines } from './conversion';
import { FileFault, isLocked, type LostFile } from './faults';
import { type Envelope, HEAD_BYTES, kindOf, needsConversion } from './file-kind';
import { PrivateCopy } from './private-copy';
import type { Numbering } from './record-source';

/** `/dev/stdin` cannot be opened where standard input is a socket, or on Windows. */
const STANDARD_INPUT = new Set(['-', '/dev/stdin']);

export function isSameVersion(a: Stats, b: Stats): boolean {
  return a.size === b.size && a.ctimeMs === b.ctimeMs && a.ino === b.ino;
}

/** Where a log's lines are read from: the file itself if it is JSON Lines, else a converted copy. */
export class LogBytes {
  /** The file at `path`, when `convert` last looked at it. Undefined for a pipe. */
  private original: Stats | undefined;
  private copy: PrivateCopy | undefined;
  /** For a folder: its cassettes, and their times when they were copied. */
  private folder: { cassettes: CassetteFolder; version: string } | undefined;
  private converted: Omit<Converted, 'chunks'> | undefined;

  constructor(
    readonly path: string,
    private readonly envelopes: readonly Envelope[] = [],
  ) {}

  /** Brings the copy up to date, if the file needs one. Throws FileFault('changed') unless the file has only grown. */
  async convert(): Promise<void> {
    const before = this.original;
    try {
      if (statSync(this.path).isDirectory()) return await this.convertFolder();
      const now = regularFileAt(this.path);
      if (before && isSameVersion(before, now)) return;
      if (this.copy || needsConversion(kindOf(this.read(0, HEAD_BYTES), this.envelopes))) {
        if (before && !this.copy) throw new FileFault('changed');
        await this.copyFrom(createReadStream(this.path, { highWaterMark: CONVERSION_CHUNK_BYTES }));
      }
      this.original = now;
    } catch (error) {
      // What has been read still holds, and the next call tries again.
      if (!before || !isLocked(error)) throw error;
    }
  }

  /** For a single reading, which may also be of standard input or of a pipe. */
  async convertOnce(): Promise<void> {
    if (STANDARD_INPUT.has(this.path)) await this.copyFrom(process.stdin);
    else if (statSync(this.path).isFIFO()) await this.copyFrom(createReadStream(this.path));
    else await this.convert();
  }

  /** Frees the copy. */
  close(): void {
    this.copy?.close();
  }

  get numbering(): Numbering {
    if (this.folder) return 'unpacked-records';
    if (!this.converted) return 'lines';
    const { startLines, wasCompressed } = this.converted;
    const counted = startLines ? 'records' : 'lines';
    return wasCompressed || !this.original ? `unpacked-${counted}` : counted;
  }

  /** Whether its compression or its array stops short of its end. */
  get isCut(): boolean {
    return this.converted?.isCut() ?? false;
  }

  /** Where a line that was read starts in the text that the user has. */
  lineInOriginal(line: number): number {
    return this.converted?.startLines?.[line - 1] ?? this.converted?.startLines?.at(-1) ?? line;
  }

  /** In a folder, the file that a line came from. */
  originOf(line: number): LostFile | undefined {
    return this.folder?.cassettes.origins[line - 1];
  }

  /** When the user's file was last written, in epoch milliseconds. */
  get modified(): number | undefined {
    return this.original?.mtimeMs;
  }

  /**
   * The path of something that belongs to the log, which `locate` derives from the log's own path, without `.gz` or `.zst`.
   * For a symbolic link it is beside the target, unless it exists only beside the link. A pipe has nothing beside it.
   */
  beside(locate: (logPath: string) => string): string | undefined {
    if (this.copy && !this.original) return undefined;
    const from = (logPath: string): string => locate(logPath.replace(/\.(gz|zst)$/i, ''));
    const [real, asGiven] = [from(realpathSync(this.path)), from(this.path)];
    if (!existsSync(asGiven)) return real;
    return existsSync(real) && realpathSync(real) !== realpathSync(asGiven) ? real : asGiven;
  }

  stat(): Stats {
    return this.copy ? fstatSync(this.copy.descriptor) : regularFileAt(this.path);
  }

  /** The user's file is open only while it is being read, so that its writer can rename or delete it. */
  open(): { descriptor: number; release: () => void } {
    if (this.copy) return { descriptor: this.copy.descriptor, release: () => undefined };
    const descriptor = openSync(this.path, 'r');
    return { descriptor, release: () => closeSync(descriptor) };
  }

  read(start: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    const { descriptor, release } = this.open();
    try {
      return bytes.subarray(0, readSync(descriptor, bytes, 0, length, start));
    } finally {
      release();
    }
  }

  /** Takes the log's bytes from a stream, in place of the file's. */
  async copyFrom(input: Readable): Promise<void> {
    try {
      const { chunks, ...converted } = await toJsonLines(input, this.envelopes);
      await (this.copy ??= new PrivateCopy()).growTo(chunks);
      this.converted = converted;
    } finally {
      input.destroy();
    }
  }

  private async convertFolder(): Promise<void> {
    const cassettes = new CassetteFolder(this.path, this.envelopes);
    if (cassettes.paths.length === 0 || cassettes.hasOtherLogs) throw new FileFault('folder');
    const version = cassettes.paths.map((path) => `${path} ${statSync(path).ctimeMs}`).join();
    if (version === this.folder?.version) return;
    await (this.copy ??= new PrivateCopy()).growTo(cassettes.lines());
    this.folder = { cassettes, version };
  }
}

function regularFileAt(path: string): Stats {
  const stats = statSync(path);
  if (!stats.isFile()) throw new FileFault(stats.isDirectory() ? 'folder' : 'not-a-file');
  return stats;
}
