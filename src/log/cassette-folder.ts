import { closeSync, createReadStream, openSync, readdirSync, readSync } from 'node:fs';
import { join, relative } from 'node:path';
import { CONVERSION_CHUNK_BYTES, toJsonLines } from './conversion';
import { fileFaultOf, type LostFile } from './faults';
import { type Envelope, envelopeOf, HEAD_BYTES } from './file-kind';
import { NEWLINE } from './scan';

export const NOT_SEARCHED = ['node_modules', '.git'];
const CASSETTE_NAME = /\.(ya?ml|har|json)$/i;

/** The recorded tests in a folder at any depth, which together are one log. */
export class CassetteFolder {
  readonly paths: string[] = [];
  /** It also holds a log in JSON Lines, which reading the cassettes alone would pass over. */
  hasOtherLogs = false;
  /** For each line put out, the file that it came from, with a fault if it stands for what could not be read. */
  readonly origins: LostFile[] = [];

  constructor(
    private readonly folder: string,
    private readonly envelopes: readonly Envelope[],
  ) {
    this.search(folder);
  }

  async *lines(): AsyncGenerator<Buffer> {
    for (const path of this.paths) {
      const origin = { name: relative(this.folder, path) };
      const input = createReadStream(path, { highWaterMark: CONVERSION_CHUNK_BYTES });
      let fault: LostFile['fault'];
      try {
        const { chunks, isCut } = await toJsonLines(input, this.envelopes);
        for await (const chunk of chunks) {
          for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) this.origins.push(origin);
          yield chunk;
        }
        if (isCut()) fault = 'cut-or-garbled';
      } catch (error) {
        fault = fileFaultOf(error);
        if (!fault) throw error;
      } finally {
        input.destroy();
      }
      if (!fault) continue;
      // It ends whatever was cut off, as a line that cannot be read.
      this.origins.push({ ...origin, fault });
      yield Buffer.from('\0\n');
    }
  }

  private search(folder: string): void {
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && !NOT_SEARCHED.includes(entry.name)) this.search(path);
      else if (entry.isFile() && CASSETTE_NAME.test(entry.name) && this.mayBeCassette(path)) this.paths.push(path);
      else this.hasOtherLogs ||= entry.name.endsWith('.jsonl');
    }
  }

  /** One that cannot be opened may be, and becomes a listed problem. */
  private mayBeCassette(path: string): boolean {
    const head = Buffer.alloc(HEAD_BYTES);
    try {
      const descriptor = openSync(path, 'r');
      readSync(descriptor, head);
      closeSync(descriptor);
    } catch {
      return true;
    }
    const envelope = envelopeOf(head, this.envelopes);
    return envelope !== undefined && !envelope.isOnlyForSize;
  }
}
